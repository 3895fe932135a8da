package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

func errNoPlan(parent api.Agent) error {
	return api.Errorf(api.CodeNotFound, "The agent %q has no plan. Ask it for one with `spinney multitask --resume %s PROMPT`.", parent.Title, parent.ID)
}

func errUnderWay(parent api.Agent) error {
	return api.Errorf(api.CodeRefused, "The agent's plan is not finished. Edit it, or stop it with `spinney plan stop %s`.", parent.ID)
}

func (s *Scheduler) read(ctx context.Context, id string) (parent api.Agent, r record, err error) {
	err = s.opts.Store.Read(ctx, func(tx *store.Tx) error {
		if parent, err = tx.Agent(id); err == nil {
			r, _, err = loadRecord(ctx, tx, parent.ID)
		}
		return err
	})
	return parent, r, err
}

// Get returns an agent's plan. It fails with api.CodeNotFound if there is none.
func (s *Scheduler) Get(ctx context.Context, id string) (api.Plan, error) {
	parent, r, err := s.read(ctx, id)
	if err == nil && !r.exists() {
		err = errNoPlan(parent)
	}
	return r.Plan, err
}

func (s *Scheduler) checkHarness(ctx context.Context, name, model string, permissions api.Permissions) error {
	if s.opts.Harnesses.InTerminal(name) {
		return api.Errorf(api.CodeInvalid, "The harness %q is a command in a terminal, which can take no part in a plan. Choose another.", name)
	}
	return s.opts.Harnesses.CheckChoices(ctx, name, harness.Choices{Model: model, Permissions: permissions})
}

// mayLead refuses an agent that no step could be started under, or merged into.
func mayLead(parent api.Agent) error {
	switch {
	case parent.Terminal:
		return api.Errorf(api.CodeRefused, "The agent is a command in a terminal, which cannot have subagents. Start another with `spinney multitask`.")
	case parent.Subagent != nil && parent.Subagent.Depth >= api.MaxSubagentDepth:
		return api.Errorf(api.CodeRefused, "Subagents are limited to %d levels, so this one cannot have a plan. Do the work without one.", api.MaxSubagentDepth)
	case parent.Discarded != nil:
		return api.Errorf(api.CodeRefused, "The agent's worktree was discarded. Restore it in the window, or run `spinney restore %s`.", parent.ID)
	}
	return nil
}

func (s *Scheduler) validationOfSave(ctx context.Context, parent api.Agent, r record, request api.SavePlan) *validation {
	v := s.validationFor(ctx, parent, request.Plan)
	if request.Revision != 0 {
		v.before = r.Plan
	}
	return v
}

// Validate lists the problems for which Save would refuse a plan.
func (s *Scheduler) Validate(ctx context.Context, id string, request api.SavePlan) (api.PlanProblems, error) {
	parent, r, err := s.read(ctx, id)
	if err != nil {
		return api.PlanProblems{}, err
	}
	problems, err := s.validationOfSave(ctx, parent, r, request).run(ctx)
	return api.PlanProblems{Problems: problems}, err
}

// Save edits an agent's plan, or gives it a new one. Steps that are under way or merged stay as they are.
func (s *Scheduler) Save(ctx context.Context, id string, request api.SavePlan) (api.Plan, error) {
	return s.change(ctx, id, func(e *edit) error {
		switch err := mayLead(e.parent); {
		case err != nil:
			return err
		case request.Revision == 0 && e.active():
			return errUnderWay(e.parent)
		case request.Revision != 0 && request.Revision != e.Revision:
			return api.Errorf(api.CodeChangedMeanwhile, "The plan was changed while you edited it, so nothing was saved. Read it again, and repeat your edit.")
		}
		if err := s.validationOfSave(ctx, e.parent, e.record, request).refuse(ctx); err != nil {
			return err
		}
		if request.Revision == 0 {
			e.replace(request.Plan)
		} else {
			e.revise(request.Plan)
		}
		if request.Start && !e.active() && e.State != api.PlanDone {
			return e.begin(ctx)
		}
		return nil
	})
}

// replace makes a draft in place of any plan that there was.
func (e *edit) replace(spec api.PlanSpec) {
	e.dropUnfinished()
	e.record = newRecord(e.parent.ID, spec, e.Revision+1)
}

func (e *edit) dropUnfinished() {
	for _, step := range e.Steps {
		if !step.State.Finished() {
			e.drop(step.Agent)
		}
	}
}

func (e *edit) revise(spec api.PlanSpec) {
	e.Revision++
	e.drop(e.adopt(spec)...)
	e.reopen()
}

// reopen runs a plan that was done, if it has work again.
func (e *edit) reopen() {
	if e.State == api.PlanDone && e.finished() < len(e.Steps) {
		e.State = api.PlanRunning
	}
}

// begin lets a plan run. Its parent leaves plan or ask mode, in which its subagents could change nothing.
func (e *edit) begin(ctx context.Context) error {
	if err := mayLead(e.parent); err != nil {
		return err
	}
	e.State, e.Closing = api.PlanRunning, closing{Recheck: true}
	return e.s.putToWork(ctx, e.parent)
}

func (s *Scheduler) putToWork(ctx context.Context, parent api.Agent) (err error) {
	if parent.Mode != "" || parent.Archived || parent.Settled {
		_, err = s.opts.Agents.Update(ctx, parent.ID, api.UpdateAgent{Mode: new(api.ModeAgent), Archived: new(false), Settled: new(false)})
	}
	return err
}

// Start starts a draft or carries on a stopped plan. In any plan it retries the steps that failed, or else the checks on the whole result.
func (s *Scheduler) Start(ctx context.Context, id string) (api.Plan, error) {
	return s.change(ctx, id, func(e *edit) error {
		switch e.State {
		case "":
			return errNoPlan(e.parent)
		case api.PlanDone:
			return api.Errorf(api.CodeRefused, "The plan is done, so there is nothing to start. Add a step to it, or make a new one.")
		case api.PlanDraft: // its harnesses or the agent's permissions may have changed
			if err := s.validationFor(ctx, e.parent, e.Spec()).refuse(ctx); err != nil {
				return err
			}
		}
		return e.resume(ctx)
	})
}

func (e *edit) resume(ctx context.Context) error {
	for i := range e.Steps {
		if step := &e.Steps[i]; step.State == api.StepIsFailed {
			e.retry(step)
		}
	}
	return e.begin(ctx)
}

// Stop stops a plan, the subagents of its steps and the checks that it runs, and returns once they have. What was merged stays.
func (s *Scheduler) Stop(ctx context.Context, id string) (api.Plan, error) {
	var open *gate
	stopped, err := s.change(ctx, id, func(e *edit) error {
		if !e.exists() {
			return errNoPlan(e.parent)
		}
		if !e.active() {
			return nil
		}
		open = e.run.gate
		for _, step := range e.Steps {
			if isUnderWay(step) {
				e.dismissed = append(e.dismissed, dismissal{agent: step.Agent})
			}
		}
		return e.halt(ctx)
	})
	if err != nil || open == nil {
		return stopped, err
	}
	<-open.ended // or it could yet start them
	return stopped, s.opts.Checks.Stop(context.WithoutCancel(ctx), cmp.Or(open.agent, stopped.Agent))
}

func (e *edit) halt(ctx context.Context) error {
	if !e.active() {
		return nil
	}
	e.State, e.Detail = api.PlanStopped, ""
	for i := range e.Steps {
		if step := &e.Steps[i]; isUnderWay(*step) || step.State == api.StepIsWaiting {
			moveTo(step, api.StepIsWaiting)
		}
	}
	return e.tell(ctx, "The plan was stopped.", "What was merged stays in your files.")
}

// Delete removes a plan, unless its steps are under way. What was merged stays.
func (s *Scheduler) Delete(ctx context.Context, id string) (api.AgentState, error) {
	_, err := s.change(ctx, id, func(e *edit) error {
		if e.State == api.PlanRunning || e.State == api.PlanChecking {
			return errUnderWay(e.parent)
		}
		e.dropUnfinished()
		e.record = record{}
		return nil
	})
	if err != nil {
		return api.AgentState{}, err
	}
	return s.opts.Agents.Get(ctx, id)
}

// parentStopped comes before the parent's subagents are stopped, so their steps do not count as failed.
func (s *Scheduler) parentStopped(ctx context.Context, parent api.Agent) error {
	if parent.Plan == nil {
		return nil
	}
	_, err := s.changeAnywhere(ctx, parent.ID, func(e *edit) error {
		if !agent.RunsHere(e.parent) { // the stop follows it, and its plan is halted there
			return nil
		}
		return e.halt(ctx)
	})
	return err
}

func (s *Scheduler) parentContinued(ctx context.Context, parent api.Agent) (resumed bool, err error) {
	if parent.Plan == nil || !agent.RunsHere(parent) {
		return false, nil
	}
	_, err = s.change(ctx, parent.ID, func(e *edit) error {
		if resumed = e.State == api.PlanStopped || e.State == api.PlanFailed; resumed {
			return e.resume(ctx)
		}
		return nil
	})
	return resumed, err
}

// mergeUndone keeps a step from showing as merged once its work is out of the parent's files.
func (s *Scheduler) mergeUndone(ctx context.Context, op api.Operation) error {
	state, err := s.opts.Agents.Get(ctx, op.Agent)
	child := state.Agent
	if err != nil || !child.IsStep() || child.Parent == nil {
		return err
	}
	_, err = s.changeAnywhere(ctx, *child.Parent, func(e *edit) error {
		i := slices.IndexFunc(e.Steps, func(step api.Step) bool { return step.Agent == child.ID && step.State == api.StepIsMerged })
		if i < 0 || !agent.RunsHere(e.parent) {
			return nil
		}
		// A crash may have kept the merge from the record. Any other operation is a catch-up.
		if merge := e.progressOf(&e.Steps[i]).Merge; merge != "" && merge != op.ID {
			return nil
		}
		if e.State == api.PlanDone {
			e.State = api.PlanRunning
		}
		p := pass{edit: e, children: map[string]api.Agent{e.Steps[i].ID: child}}
		return p.fail(ctx, &e.Steps[i], "Its merge was undone. Retry it to merge it again, or skip it.")
	})
	return err
}
