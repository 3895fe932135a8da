package api

// SetupDue says what of a worktree's setup is still to do.
type SetupDue string

// The parts of a setup.
const (
	SetupDueAll   SetupDue = "all"
	SetupDueFiles SetupDue = "files"
)

// SetupState says how far a worktree's setup has come.
type SetupState string

// The states of a setup. While it is unapproved or failed, it holds its agent as needs_you.
const (
	SetupUnapproved SetupState = "unapproved"
	SetupRunning    SetupState = "running"
	SetupFailed     SetupState = "failed"
	SetupDone       SetupState = "done"
	SetupSkipped    SetupState = "skipped"
	SetupStopped    SetupState = "stopped" // its turn ended first; the next turn starts it again
)

// Setup is what gets a new worktree ready: copying ignored files, then running the repository's commands.
type Setup struct {
	State    SetupState  `json:"state" enum:"unapproved,running,failed,done,skipped,stopped"`
	Source   string      `json:"source,omitempty" doc:"The file that names the commands."`
	Steps    []SetupStep `json:"steps"`
	Script   string      `json:"script,omitempty" doc:"The text of the script, if the one step runs one."`
	Copied   int         `json:"copied" doc:"How many files .worktreeinclude brought."`
	Warnings []string    `json:"warnings,omitempty"`
	Error    *Error      `json:"error,omitempty"`
	Output   string      `json:"output,omitempty" doc:"The last 8 KiB. The item's output route serves the whole."`
}

// SetupStep is one command.
type SetupStep struct {
	Command string `json:"command"`
	Status  string `json:"status" enum:"pending,running,done,failed"`
}

// SetupAction is what the user tells a setup that holds its agent.
type SetupAction string

// The answers to a setup.
const (
	SetupApprove SetupAction = "approve" // its commands, for this repository, until their text changes
	SetupRetry   SetupAction = "retry"   // from the start, reading its files afresh
	SetupSkip    SetupAction = "skip"
)

// AnswerSetup answers a setup that is unapproved or has failed.
type AnswerSetup struct {
	Action SetupAction `json:"action" enum:"approve,retry,skip"`
}

// SetupCommands is the setup that a workspace's main checkout now names.
type SetupCommands struct {
	Source   string   `json:"source" doc:"Empty if there is none."`
	Commands []string `json:"commands"`
}
