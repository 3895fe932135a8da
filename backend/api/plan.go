package api

import (
	"cmp"
	"slices"
)

// MaxPlanSteps is the most steps that a plan may have.
const MaxPlanSteps = 200

// PlanSpec is a plan as it is written: in a file, by an agent or in the editor.
type PlanSpec struct {
	Steps       []StepSpec `json:"steps"`
	Shared      []string   `json:"shared,omitempty" doc:"Paths that any step may change, such as lockfiles."`
	DeferChecks bool       `json:"deferChecks,omitempty" doc:"Run the checks once, after the last step."`
}

// Hosts lists the hosts that its steps name.
func (p PlanSpec) Hosts() (names []string) {
	for _, step := range p.Steps {
		if step.Host != "" && !slices.Contains(names, step.Host) {
			names = append(names, step.Host)
		}
	}
	return names
}

// StepSpec is one step as it is written. With several roots, a path starts with its root's folder name.
type StepSpec struct {
	ID       string   `json:"id"`
	Title    string   `json:"title,omitempty" doc:"By default, its ID."`
	Prompt   string   `json:"prompt"`
	Owns     []string `json:"owns,omitempty" doc:"Patterns for the paths that it may change. With none, it may change whatever no step that can run beside it owns."`
	After    []string `json:"after,omitempty" doc:"The steps that must be merged before it starts."`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Harness  string   `json:"harness,omitempty" doc:"By default, the parent's."`
	Model    string   `json:"model,omitempty"`
	Host     string   `json:"host,omitempty" doc:"local, cloud or a host's name. By default, the parent's."`
	Approval bool     `json:"approval,omitempty" doc:"Its result waits for the user before it is merged."`
}

// Name is the step's title, or else its ID.
func (s StepSpec) Name() string { return cmp.Or(s.Title, s.ID) }

// PlanState says how far a plan has come.
type PlanState string

// The states of a plan.
const (
	PlanDraft    PlanState = "draft" // nothing starts until it is started
	PlanRunning  PlanState = "running"
	PlanChecking PlanState = "checking" // the deferred checks
	PlanDone     PlanState = "done"
	PlanHeld     PlanState = "held"   // nothing more can run until the user answers a held step
	PlanFailed   PlanState = "failed" // nothing more can run, and a step or the deferred checks failed
	PlanStopped  PlanState = "stopped"
)

// StepState says how far a step has come.
type StepState string

// The states of a step.
const (
	StepIsWaiting  StepState = "waiting" // for the steps that it follows
	StepIsWorking  StepState = "working"
	StepIsChecking StepState = "checking"
	StepIsMerging  StepState = "merging"
	StepIsHeld     StepState = "held" // for the user: see its hold
	StepIsMerged   StepState = "merged"
	StepIsFailed   StepState = "failed"
	StepIsSkipped  StepState = "skipped"
)

// Finished reports whether the steps that follow may start.
func (s StepState) Finished() bool { return s == StepIsMerged || s == StepIsSkipped }

// StepHold says why a step's result was not merged.
type StepHold string

// The reasons for a hold.
const (
	HoldOwnership StepHold = "ownership"
	HoldApproval  StepHold = "approval"
	HoldConflict  StepHold = "conflict"
	HoldChecks    StepHold = "checks"
)

// Step is a step of a plan, and what has become of it.
type Step struct {
	StepSpec
	State    StepState `json:"state" enum:"waiting,working,checking,merging,held,merged,failed,skipped"`
	Agent    string    `json:"agent,omitempty" doc:"Its subagent, once that has started."`
	Hold     StepHold  `json:"hold,omitempty" enum:"ownership,approval,conflict,checks" doc:"Why it is held, or was sent back."`
	Detail   string    `json:"detail,omitempty" doc:"One sentence on why it is held, failed or was sent back."`
	Outside  []string  `json:"outside,omitempty" doc:"The paths that it changed and does not own."`
	Allowed  []string  `json:"allowed,omitempty" doc:"The paths that the user has allowed it to change as well."`
	NeedsYou bool      `json:"needsYou,omitempty" doc:"It is working, and its subagent waits for the user."`
	Checked  bool      `json:"checked,omitempty" doc:"The project's checks passed on its result, combined with the parent's files."`
	Files    int       `json:"files" doc:"How many files its result changes."`
}

// Plan is an agent's graph of steps, which the daemon schedules.
type Plan struct {
	Agent       string    `json:"agent" doc:"The parent."`
	Revision    int       `json:"revision" doc:"Rises with each edit."`
	State       PlanState `json:"state" enum:"draft,running,checking,done,held,failed,stopped"`
	Detail      string    `json:"detail,omitempty"`
	Steps       []Step    `json:"steps"`
	Shared      []string  `json:"shared,omitempty"`
	DeferChecks bool      `json:"deferChecks,omitempty"`
}

// PlanSummary is what an agent's row shows of its plan.
type PlanSummary struct {
	State    PlanState `json:"state" enum:"draft,running,checking,done,held,failed,stopped"`
	Steps    int       `json:"steps"`
	Finished int       `json:"finished" doc:"Merged or skipped."`
	Skipped  int       `json:"skipped,omitempty"`
	Held     []string  `json:"held,omitempty" doc:"The subagents whose steps are held for the user."`
}

// Spec returns the plan as it would be written.
func (p Plan) Spec() PlanSpec {
	spec := PlanSpec{Steps: make([]StepSpec, len(p.Steps)), Shared: p.Shared, DeferChecks: p.DeferChecks}
	for i, step := range p.Steps {
		spec.Steps[i] = step.StepSpec
	}
	return spec
}

// PlanProblem is one reason why a plan cannot start.
type PlanProblem struct {
	Steps   []string `json:"steps" doc:"The IDs of the steps that it is about. Empty if it is about the whole plan."`
	Message string   `json:"message"`
}

// PlanProblems is empty for a plan that can start.
type PlanProblems struct {
	Problems []PlanProblem `json:"problems"`
}

// SavePlan edits an agent's plan, or gives it a new one.
type SavePlan struct {
	Plan     PlanSpec `json:"plan"`
	Revision int      `json:"revision,omitempty" doc:"The revision that was edited. Absent for a new plan, which replaces a draft or one that is done or stopped."`
	Start    bool     `json:"start,omitempty" doc:"Start it too. Otherwise a new plan is a draft."`
}

// StepAction is what the user does about a step.
type StepAction string

// The actions on a step.
const (
	StepRetry   StepAction = "retry"
	StepSkip    StepAction = "skip"
	StepApprove StepAction = "approve"
	StepAllow   StepAction = "allow"
)

// AnswerStep retries, skips or approves a step, or allows it paths that it does not own.
type AnswerStep struct {
	Action  StepAction `json:"action" enum:"retry,skip,approve,allow"`
	Paths   []string   `json:"paths,omitempty" doc:"For allow: some of the step's outside paths. By default, all of them."`
	Message string     `json:"message,omitempty" doc:"For retry: what to tell its subagent."`
	Fresh   bool       `json:"fresh,omitempty" doc:"For retry: start a new subagent from the parent's present files."`
}

// StartMultitask asks for a new agent, in a worktree, whose work is split across subagents.
type StartMultitask struct {
	Agent StartAgent `json:"agent" doc:"With a plan, its prompt may be empty."`
	Plan  *PlanSpec  `json:"plan,omitempty" doc:"By default, the agent is asked to propose one."`
	Draft bool       `json:"draft,omitempty" doc:"The plan waits for the user to start it."`
}

// Multitask asks an agent to split a request across subagents.
type Multitask struct {
	Text        string   `json:"text"`
	Attachments []Upload `json:"attachments,omitempty"`
	Draft       bool     `json:"draft,omitempty" doc:"The plan waits for the user to start it."`
}

// MultitaskQueue turns queued messages into steps that start at once.
type MultitaskQueue struct {
	Messages []string `json:"messages,omitempty" doc:"Their IDs. By default, all that have no attachments and are not steering."`
}

// BuildInParallel asks an agent to turn the plan that it wrote in prose into a draft.
type BuildInParallel struct {
	Question int `json:"question,omitempty" doc:"The item that proposes the plan. By default, the open one, or else the plan is taken from the conversation."`
}
