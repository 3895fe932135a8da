package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) bestOfCommands() []*cobra.Command {
	candidates := inv.command("candidates ID", "Set a candidate beside the others for its task", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			contest, err := c.BestOf(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.printCandidates(contest)
		})
	compare := inv.command("compare ID ID", "Print the patch from one candidate's files to another's", cobra.ExactArgs(2), inv.compare)
	pick := inv.agentOperationCommand("pick ID", "Keep a candidate, and discard the others", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentOperation, error) {
			return c.Pick(ctx, args[0])
		})
	return []*cobra.Command{inv.bestOfCommand(), candidates, compare, pick}
}

func (inv *invocation) bestOfCommand() *cobra.Command {
	var opts *runOptions
	var dryRun bool
	check := func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0, len(args) == 1 && !dryRun:
			return errors.New("give the candidates, with commas between, and then the prompt in quotes")
		case cmd.Flags().Changed("harness"), cmd.Flags().Changed("model"):
			return errors.New("each candidate names its own harness and model, as HARNESS:MODEL; leave out --harness and --model")
		}
		return opts.checkStart(cmd, args[1:])
	}
	cmd := inv.command("best-of-n A,B,C [flags] PROMPT", "Give one task to several agents, and wait for them and their checks", check,
		func(ctx context.Context, c *client.Client, args []string) error {
			names := strings.Split(args[0], ",")
			estimate, err := estimateBestOf(ctx, c, names, opts)
			if err != nil {
				return err
			}
			if dryRun {
				return inv.result(estimate, func() { inv.printf("%s\n", describeEstimate(estimate)) })
			}
			inv.note("%s", describeEstimate(estimate))
			return inv.bestOf(ctx, c, names, opts)
		})
	cmd.Long = "Give one task to several agents, each in its own worktree, and wait for them and their checks.\n" +
		"Each of A,B,C is HARNESS, HARNESS:MODEL or a model alias, with @HOST after it to run on that host.\n" +
		"Nothing is merged: keep one with `spinney pick`."
	cmd.Example = `  spinney best-of-n claude:sonnet,codex "Cache product search"
  spinney best-of-n claude,claude@box,codex@cloud "Cache product search"`
	opts = addWorktreeFlags(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what it would cost, and start nothing")
	cmd.Flags().Lookup("harness").Hidden, cmd.Flags().Lookup("model").Hidden = true, true
	return cmd
}

// estimateBestOf fails if a candidate cannot start, so that a slip in a name comes before any question about trust.
func estimateBestOf(ctx context.Context, c *client.Client, names []string, opts *runOptions) (api.BestOfEstimate, error) {
	request := api.EstimateBestOf{Candidates: names, Host: opts.host}
	if opts.budget.usd != nil {
		request.Budget = &api.Budget{USD: *opts.budget.usd}
	}
	estimate, err := c.EstimateBestOf(ctx, request)
	if err != nil {
		return estimate, err
	}
	return estimate, estimate.Refusal()
}

func describeEstimate(estimate api.BestOfEstimate) string {
	text := fmt.Sprintf("%d candidates cost about %[1]d× as much as one agent.", estimate.Multiple)
	if typical := estimate.TypicalUSD; typical != nil {
		text += fmt.Sprintf(" Going by your recent agents, that is about $%.2f.", *typical)
	}
	if estimate.BudgetUSD > 0 {
		text += fmt.Sprintf(" Their budgets come to $%.2f.", estimate.BudgetUSD)
	}
	return text
}

func (inv *invocation) bestOf(ctx context.Context, c *client.Client, names []string, opts *runOptions) error {
	message, err := inv.readMessage(opts)
	if err != nil {
		return err
	}
	task, err := inv.startRequest(ctx, c, opts, message)
	if err != nil {
		return err
	}
	contest, err := c.StartBestOf(ctx, api.StartBestOf{Candidates: names, Task: task})
	if err != nil {
		return err
	}
	for _, candidate := range contest.Candidates { // with --detach too, they must no longer need this machine
		if _, err := inv.awaitArrival(ctx, c, api.AgentState{Agent: candidate.Agent, Cursor: contest.Cursor}); err != nil {
			return err
		}
	}
	if contest, err = c.BestOf(ctx, contest.Candidates[0].Agent.ID); err != nil {
		return err
	}
	if opts.detach {
		return inv.printCandidates(contest)
	}
	first := contest.Candidates[0].Agent.ID
	waitErr := inv.awaitCandidates(ctx, c, contest)
	if waitErr == nil {
		waitErr = inv.awaitCandidateChecks(ctx, c, first)
	}
	if now, err := c.BestOf(context.WithoutCancel(ctx), first); err == nil {
		contest = now
	} else if waitErr == nil {
		waitErr = err
	}
	if err := inv.printCandidates(contest); err != nil {
		return err
	}
	if errors.Is(waitErr, context.Canceled) {
		return exitError{exitFailed, fmt.Sprintf("The candidates keep working. See them with `spinney candidates %s`.", first)}
	} else if waitErr != nil {
		return waitErr
	}
	return outcomeOfCandidates(contest)
}

// awaitCandidates returns once none is busy. On a terminal, it asks for each approval as it comes.
func (inv *invocation) awaitCandidates(ctx context.Context, c *client.Client, contest api.BestOf) error {
	agents := make([]api.Agent, len(contest.Candidates))
	// see reports whether any candidate is still busy.
	see := func(state api.AgentState) bool {
		at := state.Agent.Candidate.Number - 1
		if state.Agent.Status == api.StatusNeedsYou && inv.mayAsk() {
			inv.note("%s needs you.", nameCandidate(state.Agent))
			inv.askForApproval(ctx, c, &state)
		} else if !state.Agent.Status.Busy() && state.Agent.Status != agents[at].Status {
			inv.note("%s: %s", nameCandidate(state.Agent), state.Agent.Status)
		}
		agents[at] = state.Agent
		return slices.ContainsFunc(agents, func(a api.Agent) bool { return a.Status.Busy() })
	}
	busy := false
	for _, candidate := range contest.Candidates {
		busy = see(api.AgentState{Agent: candidate.Agent, Cursor: contest.Cursor})
	}
	if !busy {
		return nil
	}
	for event, err := range c.Events(ctx, client.EventQuery{After: contest.Cursor, Follow: true}) {
		if err != nil {
			return err
		}
		if a := event.Agent; a == nil || a.Candidate == nil || a.Candidate.Group != contest.Group {
			continue
		}
		state := api.AgentState{Agent: *event.Agent, Cursor: event.Cursor}
		if state.Agent.Status == api.StatusNeedsYou { // the event may have waited behind another candidate's question
			if state, err = c.Agent(ctx, state.Agent.ID); err != nil {
				return err
			}
		}
		if !see(state) {
			break
		}
	}
	return nil
}

// awaitCandidateChecks queues the checks of all that finished before it waits for any, so that they run side by side.
func (inv *invocation) awaitCandidateChecks(ctx context.Context, c *client.Client, id string) error {
	contest, err := c.BestOf(ctx, id)
	if err != nil {
		return err
	}
	for _, wait := range []bool{false, true} {
		for _, candidate := range contest.Candidates {
			if a := candidate.Agent; a.Status == api.StatusDone && a.Discarded == nil {
				if _, err := c.RunChecks(ctx, a.ID, api.RunChecks{Wait: wait}); ctx.Err() != nil {
					return ctx.Err()
				} else if err != nil && wait {
					inv.note("The checks of %s did not run. %v", nameCandidate(a), err)
				}
			}
		}
	}
	return nil
}

// outcomeOfCandidates gives the advice for each that did not finish. One that needs you sets the status.
func outcomeOfCandidates(contest api.BestOf) error {
	var all exitError
	for _, candidate := range contest.Candidates {
		if candidate.Agent.Discarded != nil { // another was picked meanwhile
			continue
		}
		if one, ok := errors.AsType[exitError](waitOutcome(candidate.Agent, nil)); ok {
			all.status = max(all.status, one.status)
			all.message = strings.TrimSpace(fmt.Sprintf("%s\n%s:\n%s", all.message, nameCandidate(candidate.Agent), indent(one.message, "  ")))
		}
	}
	if all.status == exitDone {
		return nil
	}
	return all
}

func (inv *invocation) compare(ctx context.Context, c *client.Client, args []string) error {
	changes, err := c.CompareCandidates(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	if inv.json {
		return inv.result(changes, nil)
	}
	for _, skipped := range changes.Skipped {
		inv.note("Left out %s: %s", nameInRoot(skipped.Root, skipped.Path, len(changes.Ranges) > 1), skipped.Reason)
	}
	if len(changes.Files) == 0 {
		inv.note("Their files are the same.")
	} else if changes.Parent != "" {
		inv.note("This patch spans several repositories, so its paths start at %s.", oneLine(changes.Parent))
	}
	// A pipe or a file gets the exact bytes. A terminal must not be driven by them.
	var shown strings.Builder
	to := inv.stdout
	if inv.stdoutIsTerminal {
		to = &shown
	}
	for _, compared := range changes.Ranges {
		if err := c.ComparisonPatch(ctx, args[0], compared, changes.Parent != "", to); err != nil {
			return err
		}
	}
	inv.printf("%s", shown.String())
	return nil
}
