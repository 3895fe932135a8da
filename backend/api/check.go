package api

import "time"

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
	ID         string     `json:"id" doc:"Names this run, and its output."`
	Name       string     `json:"name"`
	Root       string     `json:"root"`
	Command    string     `json:"command"`
	State      CheckState `json:"state" enum:"unapproved,queued,running,passed,failed,timed_out,stopped"`
	Passed     bool       `json:"passed" doc:"It passed, and is not stale."`
	Stale      bool       `json:"stale,omitempty" doc:"The files have changed since it ran."`
	Tree       string     `json:"tree" doc:"The git tree of its root that it ran on."`
	ExitCode   *int       `json:"exitCode,omitempty"`
	StartedAt  *time.Time `json:"startedAt,omitempty"`
	DurationMS int64      `json:"durationMs,omitempty"`
}
