package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// outstandingSource is a plan's name among the work that keeps an agent from being done.
const outstandingSource = "plan"

// edit is a plan that has been read under its run's lock, to be changed.
type edit struct {
	record
	s      *Scheduler
	run    *run
	parent api.Agent
	// shown is the stored plan that the parent's summary was last written with.
	shown string
	// dismissed subagents are stopped once the lock is released, as stopping one calls back into the scheduler.
	dismissed []dismissal
}

type dismissal struct {
	agent   string
	forGood bool
}

// change runs fn on a plan, and stores the result unless fn fails.
func (s *Scheduler) change(ctx context.Context, id string, fn func(*edit) error) (api.Plan, error) {
	return s.changeAnywhere(ctx, id, func(e *edit) error {
		if err := RequireHere(e.parent); err != nil {
			return err
		}
		return fn(e)
	})
}

// changeAnywhere is change for a caller that sees for itself whether the parent runs here.
func (s *Scheduler) changeAnywhere(ctx context.Context, id string, fn func(*edit) error) (api.Plan, error) {
	state, err := s.opts.Agents.Get(ctx, id)
	if err != nil {
		return api.Plan{}, err
	}
	r := s.runOf(state.Agent.ID)
	defer s.wake(r)
	e, err := s.locked(ctx, r, fn)
	if err != nil {
		return api.Plan{}, err
	}
	for _, d := range e.dismissed {
		s.dismiss(context.WithoutCancel(ctx), d)
	}
	return e.Plan, nil
}

func (s *Scheduler) locked(ctx context.Context, r *run, fn func(*edit) error) (*edit, error) {
	r.editing.Lock()
	defer r.editing.Unlock()
	e := &edit{s: s, run: r}
	err := s.opts.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if e.parent, err = tx.Agent(r.parentID); err == nil {
			e.record, e.shown, err = loadRecord(ctx, tx, r.parentID)
		}
		return err
	})
	if err == nil {
		err = fn(e)
	}
	if err == nil && agent.RunsHere(e.parent) {
		err = e.publish(ctx)
	}
	if err == nil && r.gate != nil && !e.stillWants(r.gate) {
		r.gate.abandon()
	}
	return e, err
}

func (s *Scheduler) dismiss(ctx context.Context, d dismissal) {
	err := s.opts.Hosts.Stop(ctx, d.agent, !d.forGood)
	if err == nil && d.forGood {
		err = s.setAside(ctx, d.agent)
	}
	if err != nil {
		slog.Error("cannot stop a step's subagent", "agent", d.agent, "error", err)
	}
}

// setAside marks a subagent whose work the plan no longer needs.
func (s *Scheduler) setAside(ctx context.Context, id string) error {
	if state, err := s.opts.Agents.Get(ctx, id); err != nil || agent.IsAway(state.Agent) {
		return err
	}
	_, err := s.opts.Agents.Update(ctx, id, api.UpdateAgent{Settled: new(true), Unread: new(false)})
	return err
}

func (e *edit) drop(agents ...string) {
	for _, id := range agents {
		if id != "" {
			e.dismissed = append(e.dismissed, dismissal{agent: id, forGood: true})
		}
	}
}

// encode returns the plan as it is to be stored.
func (r *record) encode() string {
	if !r.exists() {
		return ""
	}
	r.sumUp()
	doc, _ := json.Marshal(r) // it holds nothing that JSON cannot
	return string(doc)
}

func put(ctx context.Context, tx *store.Tx, parentID, doc string, live bool) (err error) {
	if doc == "" {
		err = tx.DeletePlan(ctx, parentID)
	} else {
		err = tx.UpsertPlan(ctx, db.UpsertPlanParams{AgentID: parentID, Live: live, Doc: doc})
	}
	if err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventPlanUpdated, AgentID: parentID})
}

// write stores the plan in another's transaction. It stays live, so that a restart would still put the parent's summary right.
func (e *edit) write(ctx context.Context) func(*store.Tx) error {
	doc := e.encode()
	return func(tx *store.Tx) error { return put(ctx, tx, e.parent.ID, doc, true) }
}

// send gives an agent a message, in one transaction with the plan.
func (e *edit) send(ctx context.Context, id, text string) (api.AgentState, error) {
	write := e.write(ctx)
	return e.s.opts.Agents.Send(ctx, id, api.SendMessage{Text: api.Clip(text, api.MaxPromptBytes)}, func(tx *store.Tx, _ string) error { return write(tx) })
}

// tell reports to the parent, in one transaction with the plan.
func (e *edit) tell(ctx context.Context, notice, more string) error {
	return e.s.opts.Agents.Tell(ctx, e.parent.ID, notice, notice+"\n"+more, e.write(ctx))
}

// publish stores the plan with what its parent shows of it, if either has changed.
func (e *edit) publish(ctx context.Context, writes ...func(*store.Tx) error) error {
	doc, live := e.encode(), e.active()
	show := e.shownOn
	if would := e.parent; doc == e.shown && len(writes) == 0 {
		if show(&would); reflect.DeepEqual(would, e.parent) {
			return nil
		}
	}
	state, err := e.s.opts.Agents.Amend(ctx, e.parent.ID, func(a *api.Agent) error { show(a); return nil },
		append(writes, func(tx *store.Tx) error { return put(ctx, tx, e.parent.ID, doc, live) })...)
	if err == nil {
		e.parent, e.shown = state.Agent, doc
	}
	return err
}

// shownOn writes the plan's summary on its parent, which is then not done before the plan is.
func (r *record) shownOn(parent *api.Agent) {
	parent.Plan = nil
	if r.exists() {
		parent.Plan = &api.PlanSummary{State: r.State, Steps: len(r.Steps), Finished: r.finished(), Skipped: len(r.stepsThatAre(api.StepIsSkipped))}
		for _, step := range r.Steps {
			if step.State == api.StepIsHeld && step.Agent != "" {
				parent.Plan.Held = append(parent.Plan.Held, step.Agent)
			}
		}
	}
	if work := r.outstanding(); !slices.Contains(parent.Outstanding, work) {
		agent.SetOutstanding(parent, work)
	}
}

func (r *record) outstanding() api.Outstanding {
	work := api.Outstanding{Source: outstandingSource}
	switch r.State {
	case api.PlanDraft:
		work.Summary, work.NeedsYou = "Has a plan for you to review and start", true
	case api.PlanRunning:
		work.Summary = fmt.Sprintf("%d of %s done", r.finished(), lexical.Count(len(r.Steps), "step"))
		if waiting := slices.DeleteFunc(slices.Clone(r.Steps), func(step api.Step) bool { return step.State != api.StepIsHeld && !step.NeedsYou }); len(waiting) > 0 {
			work.Summary, work.NeedsYou = describeSteps(waiting, "needs you", "need you"), true
		}
	case api.PlanChecking:
		work.Summary = "Checking the plan's result"
	case api.PlanHeld:
		work.Summary, work.NeedsYou = r.Detail, true
	case api.PlanFailed:
		work.Summary, work.Failed = r.Detail, true
	case api.PlanStopped:
		work.Summary, work.Stopped = "Its plan was stopped", true
	}
	return work
}
