package api

import (
	"fmt"
	"slices"
	"strings"
)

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
	State          SetupState    `json:"state" enum:"unapproved,running,failed,done,skipped,stopped"`
	Root           string        `json:"root" doc:"The folder in the main checkout that it is for."`
	Source         string        `json:"source,omitempty" doc:"The file that names the commands."`
	Steps          []SetupStep   `json:"steps"`
	Script         string        `json:"script,omitempty" doc:"The text of the script, if the one step runs one."`
	Teardown       []string      `json:"teardown,omitempty" doc:"The commands that run when the worktree is removed. Approving covers them too."`
	TeardownSource string        `json:"teardownSource,omitempty"`
	Lists          []CommandList `json:"lists,omitempty" doc:"Set, in place of steps, when it is the repository's hooks, MCP servers and allow lists that wait to be approved. Skipping goes on without them."`
	Required       string        `json:"required,omitempty" doc:"Why the lists cannot be skipped, if they cannot."`
	Copied         int           `json:"copied" doc:"How many files .worktreeinclude brought."`
	Warnings       []string      `json:"warnings,omitempty"`
	Error          *Error        `json:"error,omitempty"`
	Output         string        `json:"output,omitempty" doc:"The last 8 KiB. The item's output route serves the whole."`
	OutputBytes    int           `json:"outputBytes,omitempty" doc:"The size of the whole output. A retry starts it again from 0."`
}

// Stop marks a setup whose turn ended before it did.
func (s *Setup) Stop() {
	s.State, s.Steps = SetupStopped, slices.Clone(s.Steps)
	for i, step := range s.Steps {
		if step.Status == StepRunning {
			s.Steps[i].Status = StepPending
		}
	}
}

// StepStatus says how far one command has come.
type StepStatus string

// The statuses of a step.
const (
	StepPending StepStatus = "pending"
	StepRunning StepStatus = "running"
	StepDone    StepStatus = "done"
	StepFailed  StepStatus = "failed"
)

// SetupStep is one command.
type SetupStep struct {
	Command string     `json:"command"`
	Status  StepStatus `json:"status" enum:"pending,running,done,failed"`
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

// SetupCommands is what was approved for a workspace: the commands that its main checkouts now hold.
type SetupCommands struct {
	Lists    []CommandList `json:"lists"`
	Warnings []string      `json:"warnings,omitempty" doc:"About files that could not be used."`
}

// CommandPurpose says when a repository's commands run.
type CommandPurpose string

// The purposes of commands.
const (
	PurposeSetup    CommandPurpose = "setup"
	PurposeTeardown CommandPurpose = "teardown"
	PurposeRun      CommandPurpose = "run"
	PurposeChecks   CommandPurpose = "checks"
	PurposeHooks    CommandPurpose = "hooks"
	PurposeMCP      CommandPurpose = "mcp"
	PurposeAllow    CommandPurpose = "allow" // what an agent may do without asking
)

// CommandList is the commands that one file gives for one purpose.
type CommandList struct {
	Purpose  CommandPurpose `json:"purpose" enum:"setup,teardown,run,checks,hooks,mcp,allow"`
	Source   string         `json:"source" doc:"The file's full path."`
	Commands []string       `json:"commands"`
	Script   string         `json:"script,omitempty" doc:"The text of the script, if the one command names one."`
	Scripts  []ScriptFile   `json:"scripts,omitempty" doc:"The repository's files that hooks or MCP servers run. Approving covers them too."`
}

// ScriptFile is a file that a command runs.
type ScriptFile struct {
	Path string `json:"path"`
	Text string `json:"text" doc:"Its start if it is long, or a note in brackets if it has no text. Secrets are hidden."`
}

// Text lays the list out for the user to read before approving it.
func (l CommandList) Text() string {
	what, mark := string(l.Purpose), "  $ "
	switch l.Purpose {
	case PurposeRun:
		what = "run scripts"
	case PurposeHooks:
		mark = "  "
	case PurposeMCP:
		what, mark = "MCP servers", "  "
	case PurposeAllow:
		what, mark = "permissions", "  "
	}
	indent := func(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") }
	text := fmt.Sprintf("The %s in %s:", what, l.Source)
	for _, command := range l.Commands {
		text += "\n" + mark + indent(command)
	}
	if l.Script != "" {
		text += "\n    " + indent(l.Script)
	}
	for _, script := range l.Scripts {
		text += fmt.Sprintf("\n  The file %s:\n    %s", script.Path, indent(script.Text))
	}
	return text
}
