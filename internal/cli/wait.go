package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) waitCommand() *cobra.Command {
	var timeout time.Duration
	var cmd *cobra.Command
	cmd = inv.command("wait ID", "Wait until an agent finishes or needs you", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			state, err := c.Agent(ctx, args[0])
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("timeout") {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			state, err = c.Wait(ctx, state, nil)
			return inv.conclude(state.Agent, err)
		})
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s")
	return cmd
}

// follow shows a turn as it happens, and on a terminal asks for its approvals.
func (inv *invocation) follow(ctx context.Context, c *client.Client, state api.AgentState, detach bool) error {
	if detach {
		return inv.printAgent(state.Agent)
	}
	printer := &conversationPrinter{inv: inv, live: true}
	show := printer.event
	if inv.json {
		show = nil
	} else {
		// A fast harness may have spoken before the request returned.
		err := printer.history(ctx, c, state.Agent.ID, state.Agent.Turns)
		if err != nil {
			return inv.conclude(state.Agent, err)
		}
	}
	for {
		var err error
		state, err = c.Wait(ctx, state, show)
		printer.endLine()
		if err != nil || state.Agent.Status != api.StatusNeedsYou || !inv.askForApproval(ctx, c, &state) {
			if printer.printed {
				inv.printf("\n")
			}
			return inv.conclude(state.Agent, err)
		}
	}
}

// askForApproval reports whether the oldest approval was answered, here or meanwhile elsewhere.
func (inv *invocation) askForApproval(ctx context.Context, c *client.Client, state *api.AgentState) bool {
	if !inv.mayAsk() {
		return false
	}
	open, err := c.Approvals(ctx, state.Agent.ID)
	if err != nil {
		return false
	}
	if len(open.Items) > 0 && !inv.settleApproval(ctx, c, state.Agent.ID, open) {
		return false
	}
	// The events that follow say what it is now.
	state.Agent.Status = api.StatusWorking
	return true
}

func (inv *invocation) settleApproval(ctx context.Context, c *client.Client, id string, open api.ItemList) bool {
	request := open.Items[0]
	asking, done := context.WithCancel(ctx)
	defer done()
	go func() {
		defer done()
		for event, err := range c.Events(asking, client.EventQuery{After: open.Cursor, Agent: id, Follow: true}) {
			if err != nil || (event.Item != nil && event.Item.Number == request.Number) {
				return
			}
		}
	}()
	inv.note("%s", describeRequest(request))
	yes, answered := inv.ask(asking, "Approve?")
	if !answered {
		inv.note("")
		return asking.Err() != nil && ctx.Err() == nil
	}
	decision := api.DecisionDenied
	if yes {
		decision = api.DecisionApproved
	}
	if _, err := c.Answer(ctx, id, request.Number, decision); err != nil {
		inv.note("%v", err)
	}
	return true
}

// conclude prints the agent, however the wait for it ended.
func (inv *invocation) conclude(agent api.Agent, waitErr error) error {
	if err := inv.printAgent(agent); err != nil {
		return err
	}
	switch {
	case waitErr == nil:
		return outcomeOf(agent)
	case errors.Is(waitErr, context.DeadlineExceeded):
		return exitError{exitFailed, fmt.Sprintf("Timed out; the agent is still %s.", agent.Status)}
	case errors.Is(waitErr, context.Canceled):
		return exitError{exitFailed, fmt.Sprintf("The agent keeps working. Stop it with `spinney stop %s`.", agent.ID)}
	default:
		return waitErr
	}
}
