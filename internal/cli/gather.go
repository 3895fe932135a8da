package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) gatherCommands() []*cobra.Command {
	var dryRun, detach bool
	merge := inv.command("merge ID", "Merge a subagent's changes into its parent's files, uncommitted", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			if dryRun {
				return inv.previewMerge(ctx, c, args[0])
			}
			return inv.merge(ctx, c, args[0])
		})
	merge.Flags().BoolVar(&dryRun, "dry-run", false, "list the files and show the conflicts, and change nothing")
	catchUp := inv.command("catch-up ID", "Bring a parent's newer files into its subagent, which resolves any conflicts", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.catchUp(ctx, c, args[0], detach)
		})
	catchUp.Flags().BoolVar(&detach, "detach", false, "do not wait for the turn that resolves conflicts")
	return []*cobra.Command{merge, catchUp}
}

func (inv *invocation) merge(ctx context.Context, c *client.Client, id string) error {
	result, err := c.Merge(ctx, id)
	if err != nil {
		return err
	}
	inv.notes(result.Warnings...)
	return inv.result(result, func() {
		if result.Operation == nil {
			inv.printf("Nothing new to merge.\n")
			return
		}
		inv.printOperation(*result.Operation)
	})
}

func (inv *invocation) previewMerge(ctx context.Context, c *client.Client, id string) error {
	preview, err := c.PreviewMerge(ctx, id)
	if err != nil {
		return err
	}
	inv.notes(preview.Warnings...)
	severalRoots := slices.ContainsFunc(preview.Files, func(file api.FileChange) bool { return file.Root != preview.Files[0].Root })
	err = inv.result(preview, func() {
		if len(preview.Files)+len(preview.Unresolved) == 0 {
			inv.printf("Nothing new to merge.\n")
		}
		inv.printChanges(preview.Files, severalRoots, func(api.FileChange) string { return "" })
		for _, conflict := range preview.Conflicts {
			inv.printConflictBetween("parent", "subagent", conflict, severalRoots)
		}
		for _, file := range preview.Unresolved {
			inv.printf("Still to resolve: %s\n", nameInRoot(file.Root, file.Path, severalRoots))
		}
	})
	if err == nil && len(preview.Conflicts)+len(preview.Unresolved) > 0 {
		return exitError{exitRefused, fmt.Sprintf("Hand the conflicts to the subagent with `spinney catch-up %s`.", id)}
	}
	return err
}

func (inv *invocation) catchUp(ctx context.Context, c *client.Client, id string, detach bool) error {
	result, err := c.CatchUp(ctx, id)
	if err != nil {
		return err
	}
	switch {
	case inv.json:
	case result.Operation != nil:
		inv.printOperation(*result.Operation)
	case len(result.Conflicts) == 0:
		inv.printf("It already has its parent's files.\n")
	}
	var outcome error
	if len(result.Conflicts) > 0 {
		inv.note("The subagent is resolving the conflicts in %s.", lexical.Count(len(result.Conflicts), "file"))
		if !detach {
			if result.Agent, err = waitQuietly(ctx, c, result.Agent.ID); err != nil {
				return err
			}
			outcome = outcomeOf(result.Agent)
		}
	}
	return errors.Join(inv.result(result, func() {}), outcome)
}
