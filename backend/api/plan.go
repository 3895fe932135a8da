package api

// MaxPlanSteps is the most steps that a plan may have.
const MaxPlanSteps = 200

// PlanSpec is a plan as it is written: in a file, by an agent or in the editor.
type PlanSpec struct {
	Steps       []StepSpec `json:"steps"`
	Shared      []string   `json:"shared,omitempty" doc:"Paths that any step may change, such as lockfiles."`
	DeferChecks bool       `json:"deferChecks,omitempty" doc:"Run the checks once, after the last step."`
}

// StepSpec is one step as it is written. With several roots, a path starts with its root's folder name.
type StepSpec struct {
	ID       string   `json:"id"`
	Title    string   `json:"title,omitempty" doc:"By default, the start of the prompt."`
	Prompt   string   `json:"prompt"`
	Owns     []string `json:"owns,omitempty" doc:"Patterns for the paths that it may change."`
	After    []string `json:"after,omitempty" doc:"The steps that must be merged before it starts."`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Harness  string   `json:"harness,omitempty" doc:"By default, the parent's."`
	Model    string   `json:"model,omitempty"`
	Approval bool     `json:"approval,omitempty" doc:"Its result waits for the user before it is merged."`
}

// PlanState says how far a plan has come.
type PlanState string

// The states of a plan.
const (
	PlanDraft    PlanState = "draft" // nothing starts until it is started
	PlanRunning  PlanState = "running"
	PlanChecking PlanState = "checking" // the deferred checks
	PlanDone     PlanState = "done"
	PlanFailed   PlanState = "failed" // nothing more can run without the user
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

// Step is a step of a plan, and what has become of it.
type Step struct {
	StepSpec
	State   StepState `json:"state" enum:"waiting,working,checking,merging,held,merged,failed,skipped"`
	Agent   string    `json:"agent,omitempty" doc:"Its subagent, once that has started."`
	Hold    string    `json:"hold,omitempty" enum:"ownership,approval,conflict,checks" doc:"Why it is held, or was sent back."`
	Detail  string    `json:"detail,omitempty" doc:"One sentence on why it is held, failed or was sent back."`
	Outside []string  `json:"outside,omitempty" doc:"The paths that it changed and does not own."`
	Files   int       `json:"files" doc:"How many files its result changes."`
}

// Plan is an agent's graph of steps, which the daemon schedules.
type Plan struct {
	Agent       string    `json:"agent" doc:"The parent."`
	Revision    int       `json:"revision" doc:"Rises with each edit."`
	State       PlanState `json:"state" enum:"draft,running,checking,done,failed,stopped"`
	Detail      string    `json:"detail,omitempty"`
	Steps       []Step    `json:"steps"`
	Shared      []string  `json:"shared,omitempty"`
	DeferChecks bool      `json:"deferChecks,omitempty"`
}

// PlanSummary is what an agent's row shows of its plan.
type PlanSummary struct {
	State    PlanState `json:"state" enum:"draft,running,checking,done,failed,stopped"`
	Steps    int       `json:"steps"`
	Finished int       `json:"finished" doc:"Merged or skipped."`
}
