package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) discardCommand() *cobra.Command {
	return inv.agentOperationCommand("discard ID", "Save and remove an agent's worktrees", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Discard(ctx, args[0])
		})
}

func (inv *invocation) restoreCommand() *cobra.Command {
	return inv.agentOperationCommand("restore ID", "Bring a discarded agent's worktrees back", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Restore(ctx, args[0])
		})
}

func (inv *invocation) gcCommand() *cobra.Command {
	return inv.command("gc", "Clean up worktrees, trash and snapshots now", cobra.NoArgs, func(ctx context.Context, c *client.Client, _ []string) error {
		result, err := c.Cleanup(ctx)
		if err != nil {
			return err
		}
		inv.notes(result.Warnings...)
		return inv.result(result, func() { inv.printf("Removed the worktrees of %s.\n", count(len(result.Discarded), "agent")) })
	})
}
