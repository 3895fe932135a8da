package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

const waysOn = `There are three ways on:
  spinney resolve %[1]s                          ask the agent to resolve the conflicts
  spinney apply %[1]s --yours PATH --agent PATH  pick a side for each file
  spinney apply %[1]s --markers                  write conflict markers, and settle them yourself`

type applyOptions struct {
	yours, agent    []string
	markers, dryRun bool
}

func (inv *invocation) applyCommand() *cobra.Command {
	var opts applyOptions
	args := cobra.MatchAll(cobra.MinimumNArgs(1), func(_ *cobra.Command, args []string) error {
		if opts.dryRun && (len(args) > 1 || len(opts.yours)+len(opts.agent) > 0 || opts.markers) {
			return errors.New("--dry-run shows the whole apply, and takes no paths, sides or --markers")
		}
		return nil
	})
	cmd := inv.command("apply ID [PATH...]", "Merge an agent's changes, or only those files, into the main checkout, uncommitted", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			if opts.dryRun {
				return inv.previewApply(ctx, c, args[0])
			}
			return inv.apply(ctx, c, args[0], opts.request(args[1:]))
		})
	cmd.Flags().StringArrayVar(&opts.yours, "yours", nil, "your side wins the conflicts in this `file` or folder; repeat for several")
	cmd.Flags().StringArrayVar(&opts.agent, "agent", nil, "the agent's side wins the conflicts in this `file` or folder; repeat for several")
	cmd.Flags().BoolVar(&opts.markers, "markers", false, "write conflict markers into the text files that have no side")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "list the files and show the conflicts, and change nothing")
	return cmd
}

func (opts applyOptions) request(paths []string) api.Apply {
	request := api.Apply{Markers: opts.markers}
	for _, path := range paths {
		request.Files = append(request.Files, api.FileRef{Path: pathForDaemon(path)})
	}
	for _, path := range opts.yours {
		request.Sides = append(request.Sides, api.SideChoice{Path: pathForDaemon(path), Side: api.SideYours})
	}
	for _, path := range opts.agent {
		request.Sides = append(request.Sides, api.SideChoice{Path: pathForDaemon(path), Side: api.SideAgent})
	}
	return request
}

// pathForDaemon leaves a path as Spinney lists them, from the top of the repository, unless it plainly starts elsewhere.
func pathForDaemon(path string) string {
	switch first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); {
	case first != "." && first != ".." && !filepath.IsAbs(path):
		return path
	case filepath.Base(path) == "." || filepath.Base(path) == "..":
		return realPath(path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)) // the file itself may be a link
}

func (inv *invocation) apply(ctx context.Context, c *client.Client, id string, request api.Apply) error {
	result, err := c.Apply(ctx, id, request)
	if api.HasCode(err, api.CodeConflict) {
		return exitError{exitRefused, fmt.Sprintf("spinney: %s\n%s", describeError(api.AsError(err)), adviseOnConflict(ctx, c, id))}
	} else if err != nil {
		return err
	}
	inv.notes(result.Warnings...)
	if result.Remaining > 0 {
		inv.note("The worktree still holds %s that your checkout does not.", lexical.Count(result.Remaining, "change"))
	}
	return inv.result(result, func() {
		if result.Operation == nil {
			inv.printf("Nothing new to apply.\n")
			return
		}
		inv.printOperation(*result.Operation)
	})
}

// adviseOnConflict tells conflicts that the agent was already handed by the preview, which only those make fail.
func adviseOnConflict(ctx context.Context, c *client.Client, id string) string {
	if _, err := c.PreviewApply(ctx, id); api.HasCode(err, api.CodeConflict) {
		return fmt.Sprintf("Ask again with `spinney resolve %s`. To pick sides or use markers instead, first rewind the agent to before you asked.", id)
	}
	return fmt.Sprintf(waysOn+"\nSee the clashing lines with `spinney apply %[1]s --dry-run`.", id)
}

func (inv *invocation) previewApply(ctx context.Context, c *client.Client, id string) error {
	preview, err := c.PreviewApply(ctx, id)
	if err != nil {
		return err
	}
	inv.notes(preview.Warnings...)
	err = inv.result(preview, func() {
		if len(preview.Files) == 0 {
			inv.printf("Nothing new to apply.\n")
		}
		severalRoots := len(preview.Ranges) > 1
		inv.printChanges(preview.Files, severalRoots, func(api.FileChange) string { return "" })
		for _, conflict := range preview.Conflicts {
			inv.printConflict(conflict, severalRoots)
		}
	})
	if err == nil && len(preview.Conflicts) > 0 {
		return exitError{exitRefused, fmt.Sprintf(waysOn, id)}
	}
	return err
}

func (inv *invocation) printConflict(conflict api.Conflict, severalRoots bool) {
	inv.printConflictBetween("yours", "agent", conflict, severalRoots)
}

func (inv *invocation) printConflictBetween(yours, agent string, conflict api.Conflict, severalRoots bool) {
	width := max(len(yours), len(agent))
	inv.printf("\nConflict in %s: %s\n", nameInRoot(conflict.Root, conflict.Path, severalRoots), conflict.Reason)
	for _, hunk := range conflict.Hunks {
		inv.printf("  At line %d:\n", hunk.Line)
		for _, part := range [][2]string{{"", hunk.Before}, {yours, hunk.Yours}, {agent, hunk.Agent}, {"", hunk.After}} {
			if part[0] != "" && part[1] == "" {
				inv.printf("  %-*s   (no lines)\n", width, part[0])
			}
			for line := range strings.Lines(part[1]) {
				inv.printf("  %-*s | %s\n", width, part[0], strings.TrimRight(line, "\r\n"))
			}
		}
	}
	if conflict.MoreHunks > 0 {
		inv.printf("  Too long to show: %s.\n", lexical.Count(conflict.MoreHunks, "more place"))
	}
}
