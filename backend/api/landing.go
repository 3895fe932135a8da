package api

import "time"

// LandingState says where an agent stands in the landing queue.
type LandingState string

// The states of a landing.
const (
	LandingQueued    LandingState = "queued"
	LandingChecking  LandingState = "checking"
	LandingLanded    LandingState = "landed"
	LandingSentBack  LandingState = "sent_back"
	LandingRefused   LandingState = "refused" // for a reason that the agent cannot mend
	LandingCancelled LandingState = "cancelled"
	LandingUndone    LandingState = "undone"
)

// Pending reports whether the landing is still in the queue.
func (s LandingState) Pending() bool { return s == LandingQueued || s == LandingChecking }

// LandMethod says which commits a landing adds to the base branch.
type LandMethod string

// The methods of landing.
const (
	LandMerge  LandMethod = "merge"  // the agent's commits, and a merge commit
	LandSquash LandMethod = "squash" // one commit
	LandRebase LandMethod = "rebase" // the agent's commits, made again on the tip
)

// LandingSummary is what an agent's row shows of its latest landing. One that is cancelled or undone leaves none.
type LandingSummary struct {
	ID     string       `json:"id"`
	State  LandingState `json:"state" enum:"queued,checking,landed,sent_back,refused"`
	Detail string       `json:"detail,omitempty" doc:"A few words on what is happening, or how it ended."`
}

// Land asks for agents to be landed, one after another.
type Land struct {
	Agents    []string   `json:"agents" minItems:"1" maxItems:"200" doc:"IDs or prefixes, in the order in which they are to land."`
	Method    LandMethod `json:"method,omitempty" enum:"merge,squash,rebase" doc:"By default, the landMethod setting."`
	Message   string     `json:"message,omitempty" doc:"For the commit of a squash, or of uncommitted work. By default, the agent's title. It goes with one agent only."`
	SkipHooks bool       `json:"skipHooks,omitempty" doc:"Run none of the repository's commit hooks. The checks still run."`
}

// Landing is one agent's way through the landing queue.
type Landing struct {
	ID        string        `json:"id"`
	Agent     string        `json:"agent"`
	Title     string        `json:"title" doc:"The agent's, when it joined the queue."`
	Method    LandMethod    `json:"method" enum:"merge,squash,rebase"`
	Message   string        `json:"message,omitempty"`
	SkipHooks bool          `json:"skipHooks,omitempty"`
	State     LandingState  `json:"state" enum:"queued,checking,landed,sent_back,refused,cancelled,undone"`
	Detail    string        `json:"detail,omitempty" doc:"A few words on what is happening, or how it ended."`
	Roots     []LandingRoot `json:"roots" doc:"One for each of its repositories."`
	Checks    []Check       `json:"checks,omitempty" doc:"Those that ran on the combined tree."`
	Error     *Error        `json:"error,omitempty" doc:"Why it was sent back or refused. A check's output has its own route."`
	Warnings  []string      `json:"warnings,omitempty"`
	Operation *Operation    `json:"operation,omitempty" doc:"What moved the base branches. Absent if there was nothing new to land."`
	CreatedAt time.Time     `json:"createdAt"`
	EndedAt   *time.Time    `json:"endedAt,omitempty"`
}

// LandingRoot is a base branch that a landing is bound for.
type LandingRoot struct {
	Root   string `json:"root"`
	Branch string `json:"branch"`
	From   string `json:"from,omitempty" doc:"The commit that the branch was at, if the landing moved it."`
	To     string `json:"to,omitempty" doc:"The commit that it moved to."`
}

// LandingList holds landings in the order in which they joined the queue.
type LandingList struct {
	Landings []Landing `json:"landings"`
	Cursor   int64     `json:"cursor" doc:"Resume the event stream after this."`
}
