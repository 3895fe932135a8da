package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type multitaskOptions struct {
	*runOptions
	file          string
	draft, queued bool
}

func (inv *invocation) multitaskCommand() *cobra.Command {
	opts := &multitaskOptions{}
	cmd := inv.command("multitask [flags] PROMPT | --plan FILE", "Split work across subagents, and wait until it is merged and checked",
		opts.check,
		func(ctx context.Context, c *client.Client, _ []string) error {
			state, err := inv.multitask(ctx, c, opts)
			if err == nil && !opts.resumes() {
				state, err = inv.awaitArrival(ctx, c, state)
			}
			if err != nil {
				return err
			}
			if state.Agent.MoveError != nil && !opts.resumes() {
				return cmp.Or(inv.printAgent(state.Agent), arrivalOutcome(state.Agent))
			}
			defer inv.answerSSH(ctx, c)() // for the steps' hosts
			return inv.followPlan(ctx, c, state, opts.detach)
		})
	cmd.Long = cmd.Short + ".\nWith a PROMPT, the agent writes the plan. The results are merged into its worktree."
	cmd.Example = `  spinney multitask "Move auth to JWT in the API and the web app"
  spinney multitask --plan plan.json`
	opts.runOptions = addWorktreeFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.file, "plan", "", "run the plan in this `file`; \"-\" is stdin")
	flags.BoolVar(&opts.draft, "draft", false, "leave the plan for you to review and start")
	flags.StringVar(&opts.resume, "resume", "", "give the work to the agent with this `ID`")
	flags.BoolVar(&opts.queued, "queued", false, "with --resume, run its queued messages in parallel")
	return cmd
}

func (opts *multitaskOptions) check(cmd *cobra.Command, args []string) error {
	changed, hasFile := cmd.Flags().Changed, opts.file != ""
	switch {
	case changed("resume") && opts.resume == "":
		return errors.New("--resume needs an agent's ID")
	case opts.queued && (!opts.resumes() || hasFile || opts.draft || len(args) > 0):
		return errors.New("--queued goes with --resume ID, and with no prompt, --plan or --draft")
	case len(args) == 0 && !hasFile && !opts.queued:
		return errors.New("give a prompt, or a plan with --plan FILE")
	case hasFile && len(args) > 0 && (opts.resumes() || opts.file == "-" && args[0] == "-"):
		return errors.New("give a prompt or --plan FILE, not both")
	case changed("image") && (hasFile || opts.queued):
		return errors.New("--image goes with a prompt that the agent plans from")
	}
	for _, flag := range []string{"workspace", "worktree", "worktree-base", "with-changes", "skip-worktree-setup", "title", "trust"} {
		if changed(flag) && opts.resumes() {
			return fmt.Errorf("--%s is for a new agent, so it cannot go with --resume", flag)
		}
	}
	return opts.checkStart(cmd, args)
}

func (inv *invocation) multitask(ctx context.Context, c *client.Client, opts *multitaskOptions) (state api.AgentState, err error) {
	var message api.SendMessage
	var spec *api.PlanSpec
	if opts.prompt != nil {
		message, err = inv.readMessage(opts.runOptions)
	}
	if err == nil && opts.file != "" {
		spec, err = inv.readPlan(opts.file)
	}
	if err == nil && opts.resumes() {
		err = opts.adjust(ctx, c, opts.resume)
	}
	switch {
	case err != nil:
		return state, err
	case opts.queued:
		return c.MultitaskQueue(ctx, opts.resume, api.MultitaskQueue{})
	case opts.resumes() && spec == nil:
		return c.Multitask(ctx, opts.resume, api.Multitask{Text: message.Text, Attachments: message.Attachments, Draft: opts.draft})
	case opts.resumes():
		if _, err := c.SavePlan(ctx, opts.resume, api.SavePlan{Plan: *spec, Start: !opts.draft}); err != nil {
			return state, err
		}
		return c.Agent(ctx, opts.resume)
	}
	request, err := inv.startRequest(ctx, c, opts.runOptions, message)
	if err != nil {
		return state, err
	}
	return c.StartMultitask(ctx, api.StartMultitask{Agent: request, Plan: spec, Draft: opts.draft})
}

// followPlan is follow that also asks about the steps' tool calls, and waits for the others when one is held.
func (inv *invocation) followPlan(ctx context.Context, c *client.Client, state api.AgentState, detach bool) error {
	if detach {
		return inv.printAgent(state.Agent)
	}
	printer := &conversationPrinter{inv: inv, live: true}
	show := printer.event
	if inv.json {
		show = inv.setupProgress()
	} else if state.Agent.InTurn() { // otherwise the last turn is old
		if err := printer.history(ctx, c, state.Agent.ID, state.Agent.Turns); err != nil {
			return inv.conclude(state.Agent, err)
		}
	}
	parent, err := inv.awaitPlan(ctx, c, state, show, printer.endLine)
	if printer.endLine(); printer.printed {
		inv.printf("\n")
	}
	if err != nil || parent.Plan == nil || !parent.Overseeing {
		if err == nil && parent.Plan == nil && parent.Status == api.StatusDone {
			inv.note("The agent ended its turn without proposing a plan.")
		}
		return inv.conclude(parent, err)
	}
	plan, err := c.Plan(ctx, parent.ID)
	if err = errors.Join(err, inv.printAgent(parent)); err != nil {
		return err
	}
	return planOutcome(parent, plan)
}

func (inv *invocation) awaitPlan(ctx context.Context, c *client.Client, state api.AgentState, show func(api.Event), beforeAsking func()) (api.Agent, error) {
	goesOn := func() bool {
		if state.Agent.Status.Busy() {
			return true
		}
		beforeAsking()
		return state.Agent.Status == api.StatusNeedsYou && inv.attendToPlan(ctx, c, &state)
	}
	if !goesOn() {
		return state.Agent, nil
	}
	for event, err := range c.Events(ctx, client.EventQuery{After: state.Cursor, Follow: true}) {
		if err != nil {
			return state.Agent, err
		}
		own := event.AgentID == state.Agent.ID
		if state.Cursor = event.Cursor; own {
			show(event)
		}
		if own && event.Agent != nil {
			state.Agent = *event.Agent
		}
		if a := event.Agent; a != nil && (own || a.Parent != nil && *a.Parent == state.Agent.ID && a.Status == api.StatusNeedsYou) && !goesOn() {
			break
		}
	}
	return state.Agent, nil
}

// attendToPlan reports whether work goes on under a parent that needs the user.
func (inv *invocation) attendToPlan(ctx context.Context, c *client.Client, state *api.AgentState) bool {
	parent := state.Agent
	if !parent.Overseeing {
		return inv.askForApproval(ctx, c, state)
	}
	if parent.Plan == nil || parent.Plan.State != api.PlanRunning ||
		slices.ContainsFunc(parent.Outstanding, func(work api.Outstanding) bool { return work.NeedsYou && work.Source != "plan" }) {
		return false
	}
	plan, err := c.Plan(ctx, parent.ID)
	for _, step := range plan.Steps {
		if !step.NeedsYou {
			continue
		}
		child, err := c.Agent(ctx, step.Agent)
		if err != nil {
			return false
		} else if child.Agent.Status != api.StatusNeedsYou {
			continue
		}
		if inv.note("Step %s: %s", step.ID, oneLine(child.Agent.Activity)); !inv.askForApproval(ctx, c, &child) {
			return false
		}
	}
	return err == nil
}

// planOutcome says what keeps a plan from being done, and which command mends that.
func planOutcome(parent api.Agent, plan api.Plan) error {
	advice := adviseOnPlan(plan)
	switch {
	case advice == "":
		return outcomeOf(parent)
	case parent.Status == api.StatusNeedsYou:
		return exitError{exitNeedsYou, advice}
	}
	return exitError{exitFailed, advice}
}
