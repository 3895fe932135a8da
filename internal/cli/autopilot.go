package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type autopilotOptions struct {
	request            api.StartAutopilot
	budget             budgetFlags
	stop, once, detach bool
}

// startFlags are those that only a start takes.
var startFlags = []string{"rounds", "note", "budget", "budget-tokens", "budget-turns", "budget-minutes"}

func (inv *invocation) autopilotCommand() *cobra.Command {
	opts := &autopilotOptions{}
	cmd := inv.command("autopilot ID", "Fix an agent's CI, review comments and conflicts until its pull request can be merged",
		cobra.MatchAll(cobra.ExactArgs(1), opts.check),
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.autopilot(ctx, c, args[0], opts)
		})
	cmd.Long = cmd.Short + ".\nIt pushes and opens the pull request first if need be, and never merges. If it is on already, this only waits for it,\nunless you give new limits or a note."
	cmd.Example = `  spinney autopilot a7k2 --rounds 5 --budget 3
  spinney autopilot a7k2 --stop`
	flags := cmd.Flags()
	flags.IntVar(&opts.request.MaxRounds, "rounds", 0, "stop after this many `rounds`; by default, the autopilotMaxRounds setting")
	opts.budget.add(flags, "budget", "budget-")
	flags.StringVar(&opts.request.Note, "note", "", "give the agent this `text` in each round")
	flags.BoolVar(&opts.stop, "stop", false, "turn it off")
	flags.BoolVar(&opts.once, "once", false, "only give the agent what is wrong now, as one turn; push nothing")
	flags.BoolVar(&opts.detach, "detach", false, "return as soon as it has started")
	return cmd
}

func (opts *autopilotOptions) check(cmd *cobra.Command, _ []string) error {
	changed := cmd.Flags().Changed
	if i := slices.IndexFunc(startFlags, changed); i >= 0 && (opts.stop || opts.once) {
		return fmt.Errorf("--%s is for starting autopilot, so it cannot go with --stop or --once", startFlags[i])
	}
	switch rounds := opts.request.MaxRounds; {
	case opts.stop && opts.once:
		return errors.New("give --stop or --once, not both")
	case changed("rounds") && (rounds < 1 || rounds > 100):
		return errors.New("--rounds takes a number from 1 to 100")
	}
	return nil
}

func (inv *invocation) autopilot(ctx context.Context, c *client.Client, id string, opts *autopilotOptions) (err error) {
	var state api.AgentState
	if opts.budget.given() {
		opts.request.Budget = opts.budget.over(api.Budget{})
	}
	switch {
	case opts.once:
		if state, err = c.FixPullRequest(ctx, id, api.RootRef{}); err != nil {
			return err
		}
		return inv.follow(ctx, c, state, opts.detach)
	case opts.stop:
		state, err = c.StopAutopilot(ctx, id)
	default:
		if state, err = c.Agent(ctx, id); err == nil && (!state.Agent.Autopilot.On() || opts.request != api.StartAutopilot{}) {
			state, err = c.StartAutopilot(ctx, id, opts.request)
		}
	}
	if err != nil {
		return err
	}
	return inv.followAutopilot(ctx, c, state, opts.detach || opts.stop)
}

// followAutopilot tells of each step until the pull requests are ready or it stops, and on a terminal asks for the agent's approvals.
func (inv *invocation) followAutopilot(ctx context.Context, c *client.Client, state api.AgentState, detach bool) error {
	if detach {
		return inv.printAgent(state.Agent)
	}
	var said string
	goesOn := func() bool {
		pilot := state.Agent.Autopilot
		if !pilot.Working() {
			return false
		}
		if line := describeAutopilot(*pilot); line != said {
			said = line
			inv.note("%s", line)
		}
		if state.Agent.Status != api.StatusNeedsYou || state.Agent.Pause != nil { // at a budget, it is about to stop
			return true
		}
		return inv.askForApproval(ctx, c, &state)
	}
	var err error
	if goesOn() {
		for event, failed := range c.Events(ctx, client.EventQuery{After: state.Cursor, Agent: state.Agent.ID, Follow: true}) {
			if err = failed; err != nil {
				break
			}
			if state.Cursor = event.Cursor; event.Agent != nil {
				if state.Agent = *event.Agent; !goesOn() {
					break
				}
			}
		}
	}
	if err := inv.printAgent(state.Agent); err != nil {
		return err
	}
	return autopilotOutcome(state.Agent, errors.Join(err, ctx.Err()))
}

func describeAutopilot(pilot api.Autopilot) string {
	line := pilot.Detail
	if pilot.State == api.AutopilotFixing && pilot.Rounds > 0 {
		line = fmt.Sprintf("Round %d of %d. %s", pilot.Rounds, pilot.MaxRounds, line)
	}
	if pilot.On() && pilot.Error != nil {
		line += " " + pilot.Error.Message
	}
	return oneLine(line)
}

func autopilotOutcome(agent api.Agent, waitErr error) error {
	pilot := agent.Autopilot
	unmerged := func(link api.PullRequestLink) bool { return link.State != api.PullRequestMerged }
	switch {
	case pilot.Working() && errors.Is(waitErr, context.Canceled):
		return exitError{exitFailed, fmt.Sprintf("Autopilot keeps going. Stop it with `spinney autopilot %s --stop`.", agent.ID)}
	case pilot.Working() && waitErr != nil:
		return waitErr
	case pilot.Working(): // it goes on once the agent has its answer
		return waitOutcome(agent, nil)
	case pilot.On(), len(agent.PullRequests) > 0 && !slices.ContainsFunc(agent.PullRequests, unmerged):
		return nil
	case pilot.Error == nil:
		return exitError{exitFailed, "Autopilot stopped. " + oneLine(pilot.Detail)}
	case exitStatusOf(pilot.Error.Code) == exitNeedsYou:
		return exitError{exitNeedsYou, "Autopilot stopped. " + describeError(pilot.Error)}
	default:
		return exitError{exitFailed, "Autopilot stopped. " + describeError(pilot.Error)}
	}
}
