package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) diffCommand() *cobra.Command {
	var scope string
	args := cobra.MatchAll(cobra.ExactArgs(1), func(*cobra.Command, []string) error {
		if !slices.Contains([]api.Scope{api.ScopeAll, api.ScopeTurn, api.ScopeUncommitted}, api.Scope(scope)) {
			return fmt.Errorf("--scope must be all, turn or uncommitted, not %q", scope)
		}
		return nil
	})
	cmd := inv.command("diff ID", "Print an agent's changes as a patch that git apply accepts", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.diff(ctx, c, args[0], api.Scope(scope))
		})
	cmd.Flags().StringVar(&scope, "scope", string(api.ScopeAll), "which `changes`: all, turn or uncommitted")
	return cmd
}

func (inv *invocation) diff(ctx context.Context, c *client.Client, id string, scope api.Scope) error {
	changes, err := c.Changes(ctx, id, scope)
	if err != nil {
		return err
	}
	if inv.json {
		return inv.result(changes, nil)
	}
	for _, skipped := range changes.Skipped {
		inv.note("Left out %s: %s", oneLine(skipped.Path), skipped.Reason)
	}
	// A pipe or a file gets the exact bytes. A terminal must not be driven by them.
	var shown strings.Builder
	to := inv.stdout
	if inv.stdoutIsTerminal {
		to = &shown
	}
	for _, compared := range changes.Ranges {
		if err := c.Patch(ctx, id, compared, to); err != nil {
			return err
		}
	}
	inv.printf("%s", shown.String())
	return nil
}

func (inv *invocation) commitCommand() *cobra.Command {
	var message string
	cmd := inv.command("commit ID -m MESSAGE", "Commit an agent's changes on its branch", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			result, err := c.Commit(ctx, args[0], message)
			if err != nil {
				return err
			}
			for _, commit := range result.Commits {
				inv.notes(commit.Output, commit.Warning)
			}
			return inv.result(result, func() {
				for _, commit := range result.Commits {
					inv.printf("Committed %s as %.10s on %s\n", count(commit.Files, "file"), commit.Commit, describeBranch(commit.Branch))
				}
			})
		})
	cmd.Flags().StringVarP(&message, "message", "m", "", "the commit `message`")
	_ = cmd.MarkFlagRequired("message") // it exists
	return cmd
}
