package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

func waitQuietly(ctx context.Context, c *client.Client, id string) (api.Agent, error) {
	state, err := c.Agent(ctx, id)
	if err == nil {
		state, err = c.Wait(ctx, state, nil)
	}
	return state.Agent, err
}

// follow shows a turn as it happens, and on a terminal asks for its approvals.
func (inv *invocation) follow(ctx context.Context, c *client.Client, state api.AgentState, detach bool) error {
	if detach {
		return inv.printAgent(state.Agent)
	}
	inv.noteUndelivered(state.Agent)
	printer := &conversationPrinter{inv: inv, live: true}
	show := printer.event
	if inv.json {
		show = inv.setupProgress()
	} else if state.Agent.LastStatus == "" && (state.Agent.Pause == nil || len(state.Agent.Queue) == 0) { // otherwise the message is held, and the last turn is old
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

// noteUndelivered says why nothing is about to be printed.
func (inv *invocation) noteUndelivered(agent api.Agent) {
	switch {
	case !slices.ContainsFunc(agent.Queue, func(message api.Message) bool { return message.Undelivered }):
	case agent.Moving != nil:
		inv.note("The message waits until the agent has moved to %s. It is delivered even if you press Ctrl-C.", agent.Moving.To)
	case agent.Remote != nil && agent.Remote.Error != nil:
		inv.note("%s\nThe message waits for %s. It is delivered even if you press Ctrl-C.", agent.Remote.Error.Message, agent.Host)
	case agent.Remote != nil:
		inv.note("The message waits for %s. It is delivered even if you press Ctrl-C.", agent.Host)
	}
}

// askForApproval reports whether the setup, question or oldest approval was answered, here or meanwhile elsewhere.
func (inv *invocation) askForApproval(ctx context.Context, c *client.Client, state *api.AgentState) bool {
	if !inv.mayAsk() || state.Agent.Pause != nil || state.Agent.Overseeing || awaitsInTerminal(state.Agent) {
		return false
	}
	if state.Agent.Asking {
		if !inv.settleQuestion(ctx, c, state.Agent.ID) {
			return false
		}
	} else if heldBySetup(state.Agent) {
		if !inv.settleSetup(ctx, c, *state) {
			return false
		}
	} else if open, err := c.Approvals(ctx, state.Agent.ID); err != nil || (len(open.Items) > 0 && !inv.settleApproval(ctx, c, state.Agent.ID, open)) {
		return false
	}
	// The events that follow say what it is now.
	state.Agent.Status = api.StatusWorking
	return true
}

func (inv *invocation) settleApproval(ctx context.Context, c *client.Client, id string, open api.ItemList) bool {
	request := open.Items[0]
	asking, done := until(ctx, c, id, open.Cursor, func(event api.Event) bool { return event.Item != nil && event.Item.Number == request.Number })
	defer done()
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

// until returns a context that ends when one of an agent's events after a cursor meets a condition.
func until(ctx context.Context, c *client.Client, id string, after int64, met func(api.Event) bool) (context.Context, context.CancelFunc) {
	ctx, done := context.WithCancel(ctx)
	go func() {
		defer done()
		for event, err := range c.Events(ctx, client.EventQuery{After: after, Agent: id, Follow: true}) {
			if err != nil || met(event) {
				return
			}
		}
	}()
	return ctx, done
}

// conclude prints the agent, however the wait for it ended.
func (inv *invocation) conclude(agent api.Agent, waitErr error) error {
	if err := inv.printAgent(agent); err != nil {
		return err
	}
	return waitOutcome(agent, waitErr)
}

func waitOutcome(agent api.Agent, waitErr error) error {
	switch {
	case waitErr == nil && awaitsInTerminal(agent):
		return exitError{exitNeedsYou, fmt.Sprintf("%s\nAnswer it in its terminal: `spinney terminal %s`.", agent.Activity, agent.ID)}
	case waitErr == nil && agent.Overseeing:
		return overseersOutcome(agent)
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
