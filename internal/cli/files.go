package cli

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

// A column may follow the line, as compilers print it.
var pathAndLine = regexp.MustCompile(`(?s)^(.+?):(\d{1,9})(?::\d+)?:?$`)

func (inv *invocation) fileCommands() []*cobra.Command {
	var request api.OpenInIDE
	cmd := inv.command("ide ID [PATH[:LINE]]", "Open an agent's checkout in your IDE, at a file and line", cobra.RangeArgs(1, 2),
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) > 1 {
				if err := aimAt(ctx, c, args[0], args[1], &request); err != nil {
					return err
				}
			}
			opened, err := c.OpenInIDE(ctx, args[0], request)
			if err != nil {
				return err
			}
			return inv.result(opened, func() { inv.note("Opened in %s.", opened.Label) })
		})
	cmd.Flags().StringVar(&request.IDE, "with", "", "the `name` of an IDE, such as vscode, cursor, zed or goland (default: the setting ide)")
	return []*cobra.Command{cmd}
}

// aimAt takes a path that is absolute, or counts from the folder in which the agent starts.
func aimAt(ctx context.Context, c *client.Client, id, given string, request *api.OpenInIDE) error {
	if parts := pathAndLine.FindStringSubmatch(given); parts != nil {
		given = parts[1]
		request.Line, _ = strconv.Atoi(parts[2]) // the pattern bounds it
	}
	list, err := c.FileRoots(ctx, id)
	if err != nil {
		return err
	}
	path := given
	if first := list.Roots[0]; !filepath.IsAbs(path) {
		path = filepath.Join(first.Top, first.Folder, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	for _, root := range list.Roots {
		if lexical.Within(filepath.Join(root.Top, root.Folder), path) {
			request.Root = root.Root
			request.Path, _ = lexical.Below(root.Top, path)
			return nil
		}
	}
	return api.Errorf(api.CodeInvalid, "%s is not in the agent's checkouts. Give a path from %s.", given, filepath.Join(list.Roots[0].Top, list.Roots[0].Folder))
}
