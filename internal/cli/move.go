package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) moveCommand() *cobra.Command {
	var request api.Move
	cmd := inv.command("move ID --to worktree", "Move an agent from the main checkout into a worktree", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			done, err := c.Move(ctx, args[0], request)
			if err != nil {
				if state, errAgent := c.Agent(ctx, args[0]); errAgent == nil && inv.json {
					_ = inv.printAgent(state.Agent) // the refusal matters more
				}
				return err
			}
			inv.notes(done.Operation.Warnings...)
			if !inv.json {
				inv.printOperation(*done.Operation)
			}
			return inv.printAgent(done.Agent)
		})
	flags := cmd.Flags()
	flags.StringVar(&request.To, "to", "", "where to: `worktree`")
	flags.StringVar(&request.WorktreeName, "name", "", "the `name` of the worktree and its branch (default: from the title)")
	flags.BoolVar(&request.SkipSetup, "skip-worktree-setup", false, "run none of the repository's setup commands")
	_ = cmd.MarkFlagRequired("to") // it exists
	return cmd
}
