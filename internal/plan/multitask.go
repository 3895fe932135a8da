package plan

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// StartParent starts an agent, in a worktree, with a plan or with the task of proposing one. A plan with a fault starts nothing.
func (s *Scheduler) StartParent(ctx context.Context, request api.StartMultitask) (api.AgentState, error) {
	start := request.Agent
	future, err := s.futureParent(ctx, start)
	if err != nil {
		return api.AgentState{}, err
	}
	draft := request.Draft || start.Mode == api.ModePlan
	if start.Checkout = api.CheckoutWorktree; start.Mode == api.ModePlan {
		start.Mode = ""
	}
	if request.Plan == nil {
		return s.opts.Start(ctx, start, agent.Birth{
			Briefing: multitaskPrompt + "\n" + describeRoots(layoutOf(future.Checkouts)),
			Write:    func(tx *store.Tx, a api.Agent) error { return ask(ctx, tx, a.ID, draft) },
		})
	}
	if err := s.validationFor(ctx, future, *request.Plan).refuse(ctx); err != nil {
		return api.AgentState{}, err
	}
	r := newRecord(api.NewID(), *request.Plan, 1)
	if !draft {
		r.State, r.Departing = api.PlanRunning, future.Host != api.HostLocal
	}
	start.SubagentHosts = slices.Concat(start.SubagentHosts, request.Plan.Hosts())
	if strings.TrimSpace(start.Prompt) == "" {
		names := make([]string, len(r.Steps))
		for i, step := range r.Steps {
			names[i] = step.Name()
		}
		start.Prompt = "Plan: " + inWords(names, 5)
	}
	doc := r.encode()
	state, err := s.opts.Start(ctx, start, agent.Birth{
		ID: r.Agent, NoTurn: true, Prepare: r.shownOn,
		Write: func(tx *store.Tx, _ api.Agent) error { return put(ctx, tx, r.Agent, doc, true) },
	})
	if err == nil {
		s.wake(s.runOf(r.Agent))
	}
	return state, err
}

// futureParent is as much of an agent as a plan is judged against, before that is made.
func (s *Scheduler) futureParent(ctx context.Context, start api.StartAgent) (parent api.Agent, err error) {
	switch {
	case start.Checkout == api.CheckoutMain:
		return parent, api.Errorf(api.CodeInvalid, "A new agent with a plan always has a worktree. Leave out the main checkout.")
	case start.Mode == api.ModeAsk:
		return parent, api.Errorf(api.CodeInvalid, "An agent in ask mode only answers, so it cannot run a plan. Choose another mode, or read-only permissions.")
	}
	current, err := s.opts.Settings()
	if err != nil {
		return parent, err
	}
	place, err := workspace.Trusted(ctx, s.opts.Store, start.Workspace)
	if err != nil {
		return parent, err
	}
	host, err := s.opts.Hosts.Place(ctx, api.Agent{Host: api.HostLocal}, start.Host, false)
	if err != nil {
		return parent, err
	}
	parent = api.Agent{Host: cmp.Or(host, api.HostLocal), Harness: cmp.Or(start.Harness, current.DefaultHarness), Permissions: cmp.Or(start.Permissions, api.PermissionsEdits)}
	for _, root := range place.Roots {
		parent.Checkouts = append(parent.Checkouts, api.Checkout{Root: root, Path: root, NotIsolated: slices.Contains(place.NotIsolated, root)})
	}
	return parent, s.checkChoices(ctx, parent, parent.Harness, api.StepSpec{Harness: parent.Harness, Model: start.Model}, false)
}

// ask notes that the user wants a plan, which decides what becomes of the agent's next proposal.
func ask(ctx context.Context, tx *store.Tx, parentID string, draft bool) error {
	return tx.UpsertPlanRequest(ctx, db.UpsertPlanRequestParams{AgentID: parentID, Draft: draft})
}

// askable returns an agent that can be asked for a plan.
func (s *Scheduler) askable(ctx context.Context, id string, draft bool) (api.Agent, error) {
	parent, r, err := s.read(ctx, id)
	if err == nil && draft && r.active() {
		err = errUnderWay(parent)
	}
	return parent, cmp.Or(err, mayLead(parent), RequireHere(parent))
}

func (s *Scheduler) askFor(ctx context.Context, parent api.Agent, message api.SendMessage, draft bool, writes ...agent.WithMessage) (api.AgentState, error) {
	if err := s.putToWork(ctx, parent); err != nil {
		return api.AgentState{}, err
	}
	return s.opts.Agents.SendTyped(ctx, parent.ID, message, append(writes, func(tx *store.Tx, _ string) error { return ask(ctx, tx, parent.ID, draft) })...)
}

// Multitask asks an agent to split a request across subagents. While it has a plan running, the steps are added to that.
func (s *Scheduler) Multitask(ctx context.Context, id string, request api.Multitask) (api.AgentState, error) {
	if strings.TrimSpace(request.Text) == "" {
		return api.AgentState{}, api.Errorf(api.CodeInvalid, "The request is empty. Say what the subagents should do.")
	}
	parent, err := s.askable(ctx, id, request.Draft)
	if err != nil {
		return api.AgentState{}, err
	}
	how := multitaskPrompt + "\n" + describeRoots(layoutOf(parent.Checkouts))
	message := api.SendMessage{Text: request.Text, Attachments: request.Attachments}
	if parent.InTurn() || parent.Pause != nil { // a note goes with the next prompt, which may be another than this
		message.Text = how + "\n" + message.Text
		return s.askFor(ctx, parent, message, request.Draft)
	}
	return s.askFor(ctx, parent, message, request.Draft, func(tx *store.Tx, _ string) error {
		return tx.AddNote(ctx, db.AddNoteParams{AgentID: parent.ID, Text: how})
	})
}

// BuildInParallel asks an agent to turn the plan that it wrote in prose into a draft. A turn that waits for a verdict on that plan ends.
func (s *Scheduler) BuildInParallel(ctx context.Context, id string, request api.BuildInParallel) (api.AgentState, error) {
	parent, err := s.askable(ctx, id, true)
	if err != nil {
		return api.AgentState{}, err
	}
	written, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (*api.Question, error) { return writtenPlan(tx, parent.ID, request.Question) })
	if err != nil {
		return api.AgentState{}, err
	}
	text := buildPrompt + "\n" + describeRoots(layoutOf(parent.Checkouts))
	if written != nil { // a harness whose turn is cut short may not have kept it
		text += "\nYour plan was:\n" + lexical.Quoted(api.Clip(written.Plan, api.MaxPromptBytes/4))
	}
	if written != nil && written.State == api.QuestionOpen {
		// Accepting it would have the agent build it alone, and rejecting it would have it write another.
		if _, err := s.opts.Agents.Suspend(ctx, parent.ID); err != nil {
			return api.AgentState{}, err
		}
	}
	return s.askFor(ctx, parent, api.SendMessage{Text: strings.TrimSpace(text)}, true)
}

// writtenPlan finds the question that proposes a plan. With no number it is the open one, if there is one.
func writtenPlan(tx *store.Tx, agentID string, number int) (*api.Question, error) {
	items, err := tx.UnsettledItems(agentID)
	if number != 0 {
		items, err = tx.Items(agentID, number, number)
	}
	for _, item := range items {
		if item.Question != nil && item.Question.Plan != "" {
			return item.Question, nil
		}
	}
	if err == nil && number != 0 {
		err = api.Errorf(api.CodeInvalid, "Item %d of the conversation does not propose a plan. Leave out the number to use the latest.", number)
	}
	return nil, err
}

// Propose takes a plan from the agent itself, and returns the answer for its model. The plan starts only if the user asked
// for that. An agent can add steps to a plan that runs, but change none, so it cannot lift what holds them.
func (s *Scheduler) Propose(ctx context.Context, id string, spec api.PlanSpec) (answer string, err error) {
	_, err = s.changeAnywhere(ctx, id, func(e *edit) error { // a move waits for this tool call
		draft, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (bool, error) { return tx.PlanRequestIsForDraft(ctx, e.parent.ID) })
		asked := !errors.Is(err, sql.ErrNoRows)
		if asked && err != nil {
			return err
		}
		if answer, err = e.takeProposal(ctx, spec, asked, draft); err != nil {
			return err
		}
		e.Proposed = true
		return e.publish(ctx, func(tx *store.Tx) error { return tx.DeletePlanRequest(ctx, e.parent.ID) })
	})
	return answer, err
}

func (e *edit) takeProposal(ctx context.Context, spec api.PlanSpec, asked, draft bool) (string, error) {
	if e.State == api.PlanStopped && !asked {
		return "", api.Errorf(api.CodeRefused, "The user has stopped your plan. Ask them whether to carry it on or replace it.")
	}
	adding := e.active() && len(spec.Steps) > 0
	if e.active() {
		spec = api.PlanSpec{Steps: slices.Concat(e.Spec().Steps, spec.Steps), Shared: e.Shared, DeferChecks: e.DeferChecks}
	}
	v := e.s.validationFor(ctx, e.parent, spec)
	if v.mustOwn = true; e.active() {
		v.before = e.Plan
	}
	if err := cmp.Or(mayLead(e.parent), v.refuse(ctx)); err != nil {
		return "", err
	}
	const endTurn = " End your turn now: nothing is merged while you work, and you get another turn when the plan is done."
	switch {
	case adding:
		e.revise(spec)
		return "The steps were added to your running plan, which keeps its own shared and deferChecks." + endTurn, nil
	case e.active():
		return "", api.Errorf(api.CodeInvalid, "There are no steps to add to your running plan.")
	}
	// Starting would lift a plan or ask mode that the user has set since they asked.
	if e.replace(spec); !asked || draft || e.parent.Mode != "" {
		return fmt.Sprintf("The plan of %s is saved as a draft, for the user to review and start. End your turn now.", lexical.Count(len(e.Steps), "step")), nil
	}
	return fmt.Sprintf("The plan of %s has started.", lexical.Count(len(e.Steps), "step")) + endTurn, e.begin(ctx)
}
