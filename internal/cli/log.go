package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) logCommand() *cobra.Command {
	var follow bool
	cmd := inv.command("log ID", "Print an agent's conversation", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.log(ctx, c, args[0], follow)
		})
	cmd.Long = "Print an agent's whole conversation, a reply still being written included. With --json, print its events, one a line."
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until its turns are over")
	return cmd
}

func (inv *invocation) log(ctx context.Context, c *client.Client, id string, follow bool) error {
	state, err := c.Agent(ctx, id)
	if err != nil {
		return err
	}
	follow = follow && goesOn(state.Agent)
	query := client.EventQuery{Agent: state.Agent.ID, Follow: follow}
	show := func(event api.Event) error { return inv.encoder().Encode(event) }

	if !inv.json {
		printer := &conversationPrinter{inv: inv, whole: true, live: follow}
		defer printer.endLine()
		if err := printer.history(ctx, c, state.Agent.ID, 0); err != nil || !follow {
			return err
		}
		query.After, show = state.Cursor, func(event api.Event) error { printer.event(event); return nil }
	}
	for event, err := range c.Events(ctx, query) {
		if errors.Is(err, context.Canceled) {
			return nil // Ctrl-C is how following is ended early
		} else if err != nil {
			return err
		}
		if err := show(event); err != nil {
			return err
		}
		if follow && event.Cursor > state.Cursor && event.Agent != nil && !goesOn(*event.Agent) {
			break
		}
	}
	return nil
}

// goesOn reports whether an agent is in a turn, or is set to continue.
func goesOn(agent api.Agent) bool { return agent.InTurn() || agent.Status.Busy() }
