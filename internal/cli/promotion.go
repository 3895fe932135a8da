package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) promoteCommand() *cobra.Command {
	return inv.agentOperationCommand("promote ID", "Park your work, and bring an agent into the main checkout", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Promote(ctx, args[0])
		})
}

func (inv *invocation) demoteCommand() *cobra.Command {
	var request api.Demote
	cmd := inv.agentOperationCommand("demote ID", "Return a promoted agent to its worktree, and restore your work", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			done, err := c.Demote(ctx, args[0], request)
			if api.HasCode(err, api.CodeBranchSwitched) {
				err = exitError{exitRefused, fmt.Sprintf("spinney: %s\nTo go ahead, run `spinney demote %s --force`.", err, args[0])}
			}
			return done, err
		})
	cmd.Flags().BoolVar(&request.Force, "force", false, "go ahead although you have switched branch")
	return cmd
}
