package plan

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// record is all that is stored of a plan. Its state is empty if the agent has none.
type record struct {
	api.Plan
	// Progress is by step ID.
	Progress map[string]*progress `json:"progress,omitempty"`
	// Proposed means that the parent wrote the plan, and gets a turn to report on it.
	Proposed bool    `json:"proposed,omitempty"`
	Closing  closing `json:"closing"`
	// Departing means that its parent was started for another host, and has not been seen to arrive.
	Departing bool `json:"departing,omitempty"`
}

// progress is what the scheduler remembers of a step beyond what is shown. Turns are those of its subagent.
type progress struct {
	// SentBack counts the turns that it has had to fix each kind of fault.
	SentBack map[api.StepHold]int `json:"sentBack,omitempty"`
	// JudgedTurn left it held or failed. A later turn puts it back to work.
	JudgedTurn int `json:"judgedTurn,omitempty"`
	// The user's word holds for the result of one turn.
	ApprovedTurn int `json:"approvedTurn,omitempty"`
	WaivedTurn   int `json:"waivedTurn,omitempty"`
	// Unapproved means that it is held only because the commands of the checks wait for approval.
	Unapproved bool `json:"unapproved,omitempty"`
	// ToldUnapproved keeps the parent from hearing of that at each new look.
	ToldUnapproved bool `json:"toldUnapproved,omitempty"`
	// Overtaken counts the times in a row that files changed between its checks and its merge.
	Overtaken int `json:"overtaken,omitempty"`
	// Recheck means that the user has retried it, so a check that failed runs again even on the same files.
	Recheck bool `json:"recheck,omitempty"`
	// Message is the user's, for a retry.
	Message string `json:"message,omitempty"`
	// Queued means that it was a queued message, which takes the parent's conversation for granted.
	Queued bool `json:"queued,omitempty"`
	// Merge is the operation that merged it.
	Merge string `json:"merge,omitempty"`
}

// closing is the progress of the checks on the whole result. Its turn is the parent's.
type closing struct {
	SentBack       bool `json:"sentBack,omitempty"`
	JudgedTurn     int  `json:"judgedTurn,omitempty"`
	Unapproved     bool `json:"unapproved,omitempty"`
	ToldUnapproved bool `json:"toldUnapproved,omitempty"`
	Recheck        bool `json:"recheck,omitempty"`
	// Problem is why they did not pass.
	Problem string `json:"problem,omitempty"`
}

func newRecord(parentID string, spec api.PlanSpec, revision int) record {
	r := record{Plan: api.Plan{Agent: parentID, Revision: revision, State: api.PlanDraft}}
	r.adopt(spec)
	return r
}

func loadRecord(ctx context.Context, tx *store.Tx, parentID string) (r record, doc string, err error) {
	if doc, err = tx.PlanDoc(ctx, parentID); errors.Is(err, sql.ErrNoRows) {
		return r, "", nil
	} else if err != nil {
		return r, "", err
	}
	if err := json.Unmarshal([]byte(doc), &r); err != nil {
		return r, "", fmt.Errorf("a stored plan is damaged: %w", err)
	}
	return r, doc, nil
}

func (r *record) exists() bool { return r.State != "" }

// active reports whether the plan has started, and is neither done nor stopped.
func (r *record) active() bool {
	return slices.Contains([]api.PlanState{api.PlanRunning, api.PlanChecking, api.PlanHeld, api.PlanFailed}, r.State)
}

func (r *record) progressOf(step *api.Step) *progress {
	if r.Progress == nil {
		r.Progress = map[string]*progress{}
	}
	if r.Progress[step.ID] == nil {
		r.Progress[step.ID] = &progress{}
	}
	return r.Progress[step.ID]
}

func findStep(plan api.Plan, id string) *api.Step {
	if i := placeOf(plan, id); i >= 0 {
		return &plan.Steps[i]
	}
	return nil
}

func placeOf(plan api.Plan, id string) int {
	return slices.IndexFunc(plan.Steps, func(step api.Step) bool { return step.ID == id })
}

func isUnderWay(step api.Step) bool { return step.State == api.StepIsWorking || isAtGate(step) }

func isAtGate(step api.Step) bool {
	return step.State == api.StepIsChecking || step.State == api.StepIsMerging
}

func isEditable(step api.Step) bool { return !isUnderWay(step) && step.State != api.StepIsMerged }

// sameWork reports whether a subagent that was started for one would also serve the other.
func sameWork(a, b api.StepSpec) bool {
	return a.Prompt == b.Prompt && a.Harness == b.Harness && a.Model == b.Model && a.Host == b.Host && sameSet(a.After, b.After)
}

func sameLimits(a, b api.StepSpec) bool {
	return a.ReadOnly == b.ReadOnly && a.Approval == b.Approval && sameSet(a.Owns, b.Owns)
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// moveTo puts a step in a state that has nothing to explain.
func moveTo(step *api.Step, state api.StepState) {
	step.State, step.Hold, step.Detail, step.Outside, step.NeedsYou = state, "", "", nil, false
}

// forget makes a step as it was before it started.
func (r *record) forget(step *api.Step) {
	*step = api.Step{StepSpec: step.StepSpec, State: api.StepIsWaiting, Allowed: step.Allowed}
	p := r.progressOf(step)
	*p = progress{Queued: p.Queued}
}

// adopt takes a valid spec, and keeps what has become of the steps that stay. It returns the subagents that have no step any more.
func (r *record) adopt(spec api.PlanSpec) (dropped []string) {
	before := r.Plan
	rulesChanged := !sameSet(r.Shared, spec.Shared) || r.DeferChecks != spec.DeferChecks
	r.Steps, r.Shared, r.DeferChecks = make([]api.Step, len(spec.Steps)), spec.Shared, spec.DeferChecks
	for i, written := range spec.Steps {
		step := &r.Steps[i]
		*step = api.Step{StepSpec: written, State: api.StepIsWaiting}
		was := findStep(before, written.ID)
		if was == nil {
			continue
		}
		*step = *was
		step.StepSpec = written
		if !sameWork(was.StepSpec, written) {
			if r.forget(step); was.State == api.StepIsSkipped {
				step.State = was.State
			}
		} else if was.State == api.StepIsHeld && (rulesChanged || !sameLimits(was.StepSpec, written)) {
			moveTo(step, api.StepIsWaiting)
		}
	}
	for _, was := range before.Steps {
		now := findStep(r.Plan, was.ID)
		if now == nil {
			delete(r.Progress, was.ID)
		}
		if was.Agent != "" && (now == nil || now.Agent == "") {
			dropped = append(dropped, was.Agent)
		}
	}
	return dropped
}

// ready lists the places of the waiting steps that nothing holds back. Skipping a step does not free its dependants from the steps before it.
func (r *record) ready() (places []int) {
	order := newGraph(r.Spec().Steps)
	for i, step := range r.Steps {
		free := step.State == api.StepIsWaiting
		for j, follows := range order.follows[i] {
			free = free && (!follows || r.Steps[j].State.Finished())
		}
		if free {
			places = append(places, i)
		}
	}
	return places
}

func (r *record) stepsThatAre(state api.StepState) []api.Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(step api.Step) bool { return step.State != state })
}

func (r *record) finished() int {
	return len(r.stepsThatAre(api.StepIsMerged)) + len(r.stepsThatAre(api.StepIsSkipped))
}

// sumUp derives the state of an active plan from its steps. Only its closing makes it done.
func (r *record) sumUp() {
	if !r.active() {
		return
	}
	if r.finished() < len(r.Steps) {
		r.Closing = closing{}
	}
	held, failed := r.stepsThatAre(api.StepIsHeld), r.stepsThatAre(api.StepIsFailed)
	switch {
	case slices.ContainsFunc(r.Steps, isUnderWay) || len(r.ready()) > 0:
		r.State, r.Detail = api.PlanRunning, ""
	case len(held) > 0:
		r.State, r.Detail = api.PlanHeld, describeSteps(held, "needs you", "need you")
	case len(failed) > 0:
		r.State, r.Detail = api.PlanFailed, describeSteps(failed, "failed", "failed")
	case r.Closing.Unapproved:
		r.State, r.Detail = api.PlanHeld, r.Closing.Problem
	case r.Closing.Problem != "":
		r.State, r.Detail = api.PlanFailed, r.Closing.Problem
	default:
		r.State, r.Detail = api.PlanChecking, ""
	}
}
