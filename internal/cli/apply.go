package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) applyCommand() *cobra.Command {
	return inv.command("apply ID", "Merge an agent's changes into the main checkout, uncommitted", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			result, err := c.Apply(ctx, args[0], api.Apply{})
			if api.HasCode(err, api.CodeConflict) {
				return exitError{exitRefused, fmt.Sprintf("spinney: %s\nAsk the agent to resolve it with `spinney resolve %s`.", describeError(api.AsError(err)), args[0])}
			} else if err != nil {
				return err
			}
			inv.notes(result.Warnings...)
			return inv.result(result, func() {
				if result.Operation == nil {
					inv.printf("Nothing new to apply.\n")
					return
				}
				inv.printOperation(*result.Operation)
			})
		})
}
