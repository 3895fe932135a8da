package plan

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// maxForeignBytes leaves room for the largest plan, with all that can be said of its steps.
const maxForeignBytes = 8 * api.MaxPromptBytes

// Hosts reaches the subagents that run on another host than their parent.
type Hosts interface {
	// Place returns the host that a name stands for, or "" for the parent's own. An agent may choose only what the user has allowed it.
	Place(ctx context.Context, parent api.Agent, name string, byAgent bool) (string, error)
	// Stop stops a subagent wherever it is. With resumable, it does not count as given up.
	Stop(ctx context.Context, id string, resumable bool) error
}

// RequireHere refuses to change the plan or the subagents of an agent that this daemon does not run now.
func RequireHere(a api.Agent) error {
	switch {
	case a.Moving != nil:
		return api.Errorf(api.CodeBusy, "The agent %q is moving to another host, so nothing was changed. Try again once it has arrived.", a.Title)
	case a.Host != api.HostLocal:
		return api.Errorf(api.CodeBusy, "The agent %q has just moved to another host, so nothing was changed. Try again.", a.Title)
	}
	return nil
}

// Freeze returns once nothing more is done for the plan of an agent that has begun to move.
func (s *Scheduler) Freeze(_ context.Context, parent api.Agent) error {
	if parent.Plan == nil {
		return nil
	}
	r := s.runOf(parent.ID)
	r.editing.Lock() // after which each pass sees that it is moving
	open := r.gate
	if open != nil {
		open.abandon()
	}
	r.editing.Unlock()
	if open != nil {
		<-open.ended
	}
	return nil
}

// stayedBehind reports whether a plan that was started for another host has not got there, and so must not run here unasked.
func (r *record) stayedBehind(parent api.Agent) bool {
	departing := r.Departing
	r.Departing = false
	return departing && parent.Epoch == 1
}

// hasBeenAway reports whether a parent has come back from another host, which may have written anything in its plan.
func hasBeenAway(parent api.Agent) bool { return parent.Epoch > 1 && agent.TermsOf(parent) == nil }

// outOfReach reports whether a step's result is on a host that cannot be heard now.
func (p *pass) outOfReach(step api.Step) bool {
	remote := p.children[step.ID].Remote
	return remote != nil && remote.Link == api.LinkUnreachable
}

// isPassing reports whether an error is over once a host is back, or an agent has finished moving.
func isPassing(err error) bool {
	return api.HasCode(err, api.CodeBusy) || api.HasCode(err, api.CodeHostUnreachable)
}

// checkChoices judges a step's host, harness and model. Whether another host has the harness is found out there.
func (s *Scheduler) checkChoices(ctx context.Context, parent api.Agent, harness string, step api.StepSpec, byAgent bool) error {
	host, err := s.opts.Hosts.Place(ctx, parent, step.Host, byAgent)
	if err != nil || step.Harness == "" && step.Model == "" {
		return err
	}
	err = s.checkHarness(ctx, harness, step.Model, parent.Permissions)
	if host != "" || parent.Host != api.HostLocal {
		return agent.OnAnyHost(err)
	}
	return err
}

// HostProblems judges the hosts of a plan that the user wrote for an agent on another host, whose daemon does not know them.
func HostProblems(spec api.PlanSpec, check func(host string) error) []api.PlanProblem {
	v := validation{problems: []api.PlanProblem{}}
	for _, step := range spec.Steps {
		if err := check(step.Host); err != nil {
			v.add([]string{step.ID}, "Step %q cannot start. %s", step.ID, api.AsError(err).Message)
		}
	}
	return v.problems
}

// Check refuses a plan from another daemon that this package would not have written.
func Check(plan api.Plan) error {
	doc, _ := json.Marshal(plan) // it came as JSON
	sound := len(doc) <= maxForeignBytes && len(plan.Steps) <= api.MaxPlanSteps &&
		slices.Contains([]api.PlanState{api.PlanDraft, api.PlanRunning, api.PlanChecking, api.PlanDone, api.PlanHeld, api.PlanFailed, api.PlanStopped}, plan.State)
	for _, step := range plan.Steps {
		_, mendable := chances[step.Hold]
		sound = sound && (step.Agent == "" || agent.IsID(step.Agent)) && (mendable || step.Hold == "" || step.Hold == api.HoldApproval) &&
			(isUnderWay(step) || step.State.Finished() || slices.Contains([]api.StepState{api.StepIsWaiting, api.StepIsHeld, api.StepIsFailed}, step.State))
	}
	if sound {
		v := validation{spec: plan.Spec()}
		v.checkIDs()
		sound = len(v.problems) == 0 && len(newGraph(v.spec.Steps).cycles()) == 0
	}
	if !sound {
		return api.Errorf(api.CodeHostFailed, "The agent's host sent a plan that is not valid. Check that it runs the same version of Spinney.")
	}
	return nil
}

// Keep stores the plan of an agent on another host, only so that it can be read while that is out of reach. With no state, there is none.
func Keep(ctx context.Context, tx *store.Tx, plan api.Plan) error {
	if plan.State == "" {
		return tx.DeletePlan(ctx, plan.Agent)
	}
	doc, _ := json.Marshal(plan) // it came as JSON
	return tx.UpsertPlan(ctx, db.UpsertPlanParams{AgentID: plan.Agent, Doc: string(doc)})
}
