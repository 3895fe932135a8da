package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) reviewCommands() []*cobra.Command {
	return []*cobra.Command{inv.commentCommand(), inv.revertCommand(), inv.updateCommand()}
}

func (inv *invocation) revertCommand() *cobra.Command {
	var choice choiceFlags
	args := cobra.MatchAll(cobra.MinimumNArgs(2), choice.check)
	cmd := inv.agentOperationCommand("revert ID PATH...", "Take files, or hunks of one, back out of an agent's changes", args,
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			files, ranges, err := choice.resolve(ctx, c, args[0], args[1:])
			if err != nil {
				return api.AgentOperation{}, err
			}
			return c.Revert(ctx, args[0], api.Revert{Files: files, Ranges: ranges})
		})
	choice.addScope(cmd)
	choice.add(cmd)
	return cmd
}

func (inv *invocation) updateCommand() *cobra.Command {
	var request api.UpdateFromBase
	var dryRun, detach bool
	args := cobra.MatchAll(cobra.ExactArgs(1), func(*cobra.Command, []string) error {
		if detach && !request.Resolve {
			return errors.New("--detach goes only with --resolve")
		}
		return nil
	})
	cmd := inv.command("update ID", "Merge the base branch into an agent's branch", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			if dryRun {
				return inv.previewUpdate(ctx, c, args[0])
			}
			return inv.updateFromBase(ctx, c, args[0], request, detach)
		})
	cmd.Flags().BoolVar(&request.Resolve, "resolve", false, "hand any conflicts to the agent, and wait for its turn")
	cmd.Flags().BoolVar(&detach, "detach", false, "do not wait for that turn")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the commits and show the conflicts, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "resolve")
	return cmd
}

const handConflictsOver = "Hand the conflicts to the agent with `spinney update %s --resolve`."

func (inv *invocation) updateFromBase(ctx context.Context, c *client.Client, id string, request api.UpdateFromBase, detach bool) error {
	result, err := c.UpdateFromBase(ctx, id, request)
	if api.HasCode(err, api.CodeConflict) && !request.Resolve {
		return exitError{exitRefused, fmt.Sprintf("spinney: %s\n"+handConflictsOver, describeError(api.AsError(err)), id)}
	} else if err != nil {
		return err
	}
	inv.notes(result.Warnings...)
	if result.Operation == nil {
		return inv.result(result, func() { inv.printf("Already up to date.\n") })
	}
	inv.notes(result.Operation.Warnings...)
	if !inv.json {
		inv.printOperation(*result.Operation)
	}
	var outcome error
	if len(result.Conflicts) > 0 {
		inv.note("The agent is resolving the conflicts in %s.", lexical.Count(len(result.Conflicts), "file"))
		if !detach {
			if result.Agent, err = waitQuietly(ctx, c, result.Agent.ID); err != nil {
				return err
			}
			outcome = outcomeOf(result.Agent)
		}
	}
	return errors.Join(inv.result(result, func() {}), outcome)
}

func (inv *invocation) previewUpdate(ctx context.Context, c *client.Client, id string) error {
	preview, err := c.PreviewUpdate(ctx, id)
	if err != nil {
		return err
	}
	severalRoots := len(preview.Roots) > 1
	err = inv.result(preview, func() {
		for _, root := range preview.Roots {
			switch branch := nameInRoot(root.Root, root.BaseBranch, severalRoots); {
			case root.Skipped != "":
				inv.note("%s", root.Skipped)
			case root.Behind == 0:
				inv.printf("Up to date with %s.\n", branch)
			default:
				inv.printf("%s behind %s:\n", lexical.Count(root.Behind, "commit"), branch)
			}
			for _, commit := range root.Commits {
				inv.printf("  %.10s %s\n", commit.Commit, oneLine(commit.Subject))
			}
			if more := root.Behind - len(root.Commits); more > 0 {
				inv.printf("  and %d more\n", more)
			}
		}
		for _, conflict := range preview.Conflicts {
			inv.printConflict(conflict, severalRoots)
		}
	})
	if err == nil && len(preview.Conflicts) > 0 {
		return exitError{exitRefused, fmt.Sprintf(handConflictsOver, id)}
	}
	return err
}
