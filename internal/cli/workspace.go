package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

const trustMeaning = "Trusting a repository lets its git hooks, git filters and agent configuration run programs as you, and approves its checks."

func (inv *invocation) trustCommand() *cobra.Command {
	cmd := inv.command("trust [PATH...]", "Let agents run in a repository or a workspace", cobra.ArbitraryArgs,
		func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			stopAnswering := inv.answerSSH(ctx, c)
			workspace, err := addWorkspace(ctx, c, args, true)
			if stopAnswering(); err != nil {
				return err
			}
			inv.notes(workspace.Warnings...)
			if err := inv.approveCommands(ctx, c, workspace); err != nil {
				return err
			}
			return inv.result(workspace, func() { inv.printf("Trusted %s\n", listRoots(workspace)) })
		})
	cmd.Long = "Add a folder, several folders or a .code-workspace file as a workspace, and let agents run in it.\n" + foldersOnHosts + "\n" + trustMeaning
	return cmd
}

func (inv *invocation) askForTrust(ctx context.Context, c *client.Client, workspace api.Workspace) error {
	roots := listRoots(workspace)
	if inv.mayAsk() {
		defined, err := c.WorkspaceChecks(ctx, workspace.ID)
		if err != nil {
			return err
		}
		for _, project := range defined.Projects {
			inv.noteProposal(project)
		}
	}
	if yes, _ := inv.ask(ctx, fmt.Sprintf("%s\nTrust %s?", trustMeaning, roots)); !yes {
		if len(workspace.Roots) > 1 {
			return api.Errorf(api.CodeUntrusted, "The workspace of %s is not trusted, so nothing may run there. Add --trust.", roots)
		}
		return api.Errorf(api.CodeUntrusted, "%s is not trusted, so nothing may run there. Add --trust, or run `spinney trust` in it.", roots)
	}
	_, err := c.TrustWorkspace(ctx, workspace.ID)
	return err
}

func (inv *invocation) workspaceCommand() *cobra.Command {
	return parent("workspace", "Add, list or forget workspaces",
		inv.addWorkspaceCommand(),
		inv.command("list", "List the workspaces", cobra.NoArgs, inv.listWorkspaces),
		inv.command("remove ID", "Forget a workspace and its trust; no file is touched", cobra.ExactArgs(1), inv.removeWorkspace))
}

func (inv *invocation) addWorkspaceCommand() *cobra.Command {
	var name string
	cmd := inv.command("add PATH...", "Save a workspace of folders, or of a .code-workspace file", cobra.MinimumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			request, err := workspaceRequest(args)
			if err != nil {
				return err
			}
			request.Name = name
			defer inv.answerSSH(ctx, c)()
			workspace, err := c.AddWorkspace(ctx, request)
			if err != nil {
				return err
			}
			inv.notes(workspace.Warnings...)
			return inv.result(workspace, func() { inv.printf("Saved %s: %s\n", oneLine(workspace.Name), listRoots(workspace)) })
		})
	cmd.Long = cmd.Short + ".\n" + foldersOnHosts
	cmd.Flags().StringVar(&name, "name", "", "the workspace's `name` (default: from the file or the folders)")
	return cmd
}

const foldersOnHosts = "A folder on an SSH host is written HOST:/PATH or HOST:~/PATH."

// onHost leaves a single letter to Windows, where it is a drive.
var onHost = regexp.MustCompile(`^(\w[\w.-]+):([/~].*)$`)

// workspaceRequest names the folders of a command line, which are all here or all on one host.
func workspaceRequest(paths []string) (request api.AddWorkspace, err error) {
	for i, path := range paths {
		host := ""
		if match := onHost.FindStringSubmatch(path); match != nil {
			host, path = match[1], match[2]
		} else if path, err = filepath.Abs(path); err != nil {
			return request, err
		}
		if i > 0 && host != request.Host {
			return request, api.Errorf(api.CodeInvalid, "A workspace's folders are all on one machine. %s", foldersOnHosts)
		}
		request.Host, request.Roots = host, append(request.Roots, path)
	}
	return request, nil
}

func listRoots(workspace api.Workspace) string {
	roots := slices.Clone(workspace.Roots)
	for i, root := range roots {
		if workspace.Host != "" {
			roots[i] = workspace.Host + ":" + root
		}
		if slices.Contains(workspace.NotIsolated, root) {
			roots[i] += " (not isolated)"
		}
	}
	return oneLine(strings.Join(roots, ", "))
}

func (inv *invocation) listWorkspaces(ctx context.Context, c *client.Client, _ []string) error {
	list, err := c.Workspaces(ctx)
	if err != nil {
		return err
	}
	return inv.result(list.Workspaces, func() {
		rows := [][]string{{"ID", "TRUSTED", "NAME", "ROOTS"}}
		for _, workspace := range list.Workspaces {
			rows = append(rows, []string{workspace.ID, map[bool]string{true: "yes", false: "no"}[workspace.Trusted], workspace.Name, listRoots(workspace)})
		}
		inv.table(rows)
	})
}

func (inv *invocation) removeWorkspace(ctx context.Context, c *client.Client, args []string) error {
	list, err := c.Workspaces(ctx)
	if err != nil {
		return err
	}
	found := slices.DeleteFunc(list.Workspaces, func(w api.Workspace) bool { return args[0] == "" || !strings.HasPrefix(w.ID, args[0]) })
	if len(found) != 1 {
		return api.Errorf(api.CodeInvalid, "%q starts the ID of %s. `spinney workspace list` shows them.", args[0], lexical.Count(len(found), "workspace"))
	}
	if err := c.RemoveWorkspace(ctx, found[0].ID); err != nil {
		return err
	}
	found[0].Trusted = false
	return inv.result(found[0], func() { inv.printf("Forgot %s\n", listRoots(found[0])) })
}
