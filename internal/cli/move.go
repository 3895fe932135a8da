package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) moveCommand() *cobra.Command {
	var request api.Move
	cmd := inv.agentOperationCommand("move ID --to worktree", "Move an agent from the main checkout into a worktree", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Move(ctx, args[0], request)
		})
	cmd.Flags().StringVar(&request.To, "to", "", "where to: `worktree`")
	_ = cmd.MarkFlagRequired("to") // it exists
	return cmd
}
