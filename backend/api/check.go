package api

import (
	"fmt"
	"slices"
	"time"
)

// CheckState says how far a check has come.
type CheckState string

// The states of a check.
const (
	CheckUnapproved CheckState = "unapproved" // its command has not been approved, so it did not run
	CheckQueued     CheckState = "queued"
	CheckRunning    CheckState = "running"
	CheckPassed     CheckState = "passed"
	CheckFailed     CheckState = "failed"
	CheckTimedOut   CheckState = "timed_out"
	CheckStopped    CheckState = "stopped" // before it gave a result
)

// Pending reports whether a result will come without the user.
func (s CheckState) Pending() bool { return s == CheckQueued || s == CheckRunning }

// Check is a project's command that Spinney itself ran on one exact tree.
type Check struct {
	ID         string     `json:"id" doc:"Names this run, and its output. Empty if it was never queued."`
	Name       string     `json:"name"`
	Root       string     `json:"root"`
	Command    string     `json:"command"`
	State      CheckState `json:"state" enum:"unapproved,queued,running,passed,failed,timed_out,stopped"`
	Passed     bool       `json:"passed" doc:"It passed, and is not stale."`
	Stale      bool       `json:"stale,omitempty" doc:"The files have changed since it ran."`
	Tree       string     `json:"tree" doc:"The git tree of its root that it ran on."`
	Trees      []string   `json:"trees,omitempty" doc:"The same for each of the agent's roots, in their order. A change to any makes it stale."`
	Note       string     `json:"note,omitempty" doc:"Why it was stopped, or what else to know of its result."`
	Writes     []string   `json:"writes,omitempty" doc:"Files that git does not ignore and that the checks write at every run. They do not make it stale."`
	ExitCode   *int       `json:"exitCode,omitempty"`
	StartedAt  *time.Time `json:"startedAt,omitempty"`
	DurationMS int64      `json:"durationMs,omitempty"`
}

// Failed reports whether it ran and did not pass, on whichever files.
func (c Check) Failed() bool { return c.State == CheckFailed || c.State == CheckTimedOut }

// Outcome says in a few words how it stands, such as "failed with exit code 1".
func (c Check) Outcome() string {
	switch {
	case c.State == CheckFailed && c.ExitCode != nil:
		return fmt.Sprint("failed with exit code ", *c.ExitCode)
	case c.State == CheckTimedOut:
		return "timed out"
	case c.State == CheckUnapproved:
		return "not approved"
	default:
		return string(c.State)
	}
}

// Verdict sums up some checks.
type Verdict string

// The verdicts. The first that fits is given.
const (
	VerdictNone       Verdict = "none" // there are no checks
	VerdictPending    Verdict = "pending"
	VerdictFailed     Verdict = "failed" // on the present files
	VerdictUnapproved Verdict = "unapproved"
	VerdictStopped    Verdict = "stopped"
	VerdictStale      Verdict = "stale"
	VerdictPassed     Verdict = "passed"
)

// VerdictOf sums up some checks.
func VerdictOf(checks []Check) Verdict {
	some := func(is func(Check) bool) bool { return slices.ContainsFunc(checks, is) }
	switch {
	case len(checks) == 0:
		return VerdictNone
	case some(func(c Check) bool { return c.State.Pending() }):
		return VerdictPending
	case some(func(c Check) bool { return c.Failed() && !c.Stale }):
		return VerdictFailed
	case some(func(c Check) bool { return c.State == CheckUnapproved }):
		return VerdictUnapproved
	case some(func(c Check) bool { return c.State == CheckStopped }):
		return VerdictStopped
	case some(func(c Check) bool { return c.Stale }):
		return VerdictStale
	default:
		return VerdictPassed
	}
}

// Clear reports whether the checks hold nothing back: all passed, or there are none.
func (v Verdict) Clear() bool { return v == VerdictPassed || v == VerdictNone }

// CheckCommand defines a check.
type CheckCommand struct {
	Name           string  `json:"name"`
	Command        string  `json:"command"`
	TimeoutMinutes float64 `json:"timeoutMinutes,omitempty" doc:"By default, the checkTimeoutMinutes setting."`
}

// ListChecks lays out a file's checks for the user to read.
func ListChecks(source string, checks []CheckCommand) CommandList {
	list := CommandList{Purpose: PurposeChecks, Source: source}
	for _, check := range checks {
		list.Commands = append(list.Commands, check.Command)
	}
	return list
}

// ProjectChecks is how the checks of one root are defined. All of it comes from the main checkout.
type ProjectChecks struct {
	Root      string         `json:"root"`
	Dir       string         `json:"dir" doc:"Where they run, as a folder of the main checkout: the root, or the top of its repository."`
	Approved  []CheckCommand `json:"approved" doc:"What runs, whatever any file says by now."`
	Source    string         `json:"source,omitempty" doc:"The file that those came from. Absent if they were saved in Spinney."`
	Proposed  *CheckProposal `json:"proposed,omitempty" doc:"Set while the project's file differs from what was approved."`
	Suggested []CheckCommand `json:"suggested,omitempty" doc:"From the project's manifests, if it has no checks."`
	Warnings  []string       `json:"warnings,omitempty" doc:"About a file or entries that could not be used."`
}

// CheckProposal is the checks that a project's file now holds.
type CheckProposal struct {
	Root   string         `json:"root" doc:"To approve it for. It differs from the project's if one of the roots that share its checks now has its own."`
	Source string         `json:"source" doc:"The file's full path."`
	Checks []CheckCommand `json:"checks" doc:"Empty if it no longer has any."`
	Digest string         `json:"digest" doc:"Identifies them, for approving."`
}

// WorkspaceChecks is how a workspace's checks are defined. Roots that share them are listed once.
type WorkspaceChecks struct {
	Projects []ProjectChecks `json:"projects"`
}

// AgentChecks is an agent's latest results, and how its checks are defined.
type AgentChecks struct {
	Verdict  Verdict         `json:"verdict" enum:"none,pending,failed,unapproved,stopped,stale,passed" doc:"none until some have been run."`
	Checks   []Check         `json:"checks"`
	Projects []ProjectChecks `json:"projects"`
	Sandbox  Sandbox         `json:"sandbox" doc:"What confines checks on this machine."`
}

// RunChecks runs an agent's checks on its present files. It joins a run that is under way.
type RunChecks struct {
	Names []string `json:"names,omitempty" doc:"By default, all."`
	Again bool     `json:"again,omitempty" doc:"Also run those that have a result for these very files."`
	Wait  bool     `json:"wait,omitempty" doc:"Answer when they have ended, and not when they are queued."`
}

// ApproveChecks approves the checks that a project's file holds.
type ApproveChecks struct {
	Root   string `json:"root"`
	Digest string `json:"digest" doc:"Of the proposal that the user was shown."`
}

// SaveChecks gives checks to a project whose file has none. Spinney keeps them, and writes nothing in the repository.
type SaveChecks struct {
	Root   string         `json:"root"`
	Checks []CheckCommand `json:"checks" doc:"Replaces those that were saved. Empty removes them."`
}
