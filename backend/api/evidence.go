package api

import (
	"fmt"
	"strings"
)

// Evidence is what Spinney itself recorded of an agent's work. Only Stated comes from the agent's own words.
type Evidence struct {
	Agent        string       `json:"agent"`
	FilesRead    []FileRead   `json:"filesRead" doc:"In the order in which they were first read."`
	FilesChanged []FileChange `json:"filesChanged" doc:"From git, however they were changed."`
	Commands     []CommandRun `json:"commands" doc:"Oldest first."`
	Checks       []Check      `json:"checks"`
	Dependants   []Dependant  `json:"dependants" doc:"The steps of its parent's plan that build on it."`
	Gaps         []string     `json:"gaps" doc:"What the record does not hold, a sentence each."`
	Stated       Stated       `json:"stated"`
}

// FileRead is a file that a harness's tool read.
type FileRead struct {
	Root string `json:"root,omitempty" doc:"Absent for a file outside the agent's checkouts."`
	Path string `json:"path" doc:"Relative to the top of the root's repository, or to a root that is in none. Without a root, absolute."`
}

// CommandOutcome says how a command ended.
type CommandOutcome string

// The outcomes of a command.
const (
	CommandRunning   CommandOutcome = "running"
	CommandSucceeded CommandOutcome = "succeeded"
	CommandFailed    CommandOutcome = "failed"
	CommandNotRun    CommandOutcome = "not_run" // it was denied, or its turn ended before it was approved
	CommandUnknown   CommandOutcome = "unknown"
)

// CommandRun is a command that an agent ran, or asked to.
type CommandRun struct {
	Item     int            `json:"item" doc:"The number of its item in the conversation."`
	Turn     int            `json:"turn"`
	Command  string         `json:"command" doc:"At most the first 2 KiB."`
	Dir      string         `json:"dir,omitempty"`
	Outcome  CommandOutcome `json:"outcome" enum:"running,succeeded,failed,not_run,unknown"`
	ExitCode *int           `json:"exitCode,omitempty" doc:"Absent when the harness did not report it."`
}

// Dependant is a step that starts from another's result.
type Dependant struct {
	Step   string    `json:"step"`
	Title  string    `json:"title"`
	State  StepState `json:"state" enum:"waiting,working,checking,merging,held,merged,failed,skipped"`
	Agent  string    `json:"agent,omitempty"`
	Direct bool      `json:"direct" doc:"It names the step itself, and does not only follow one that does."`
}

// Stated is what an agent says of its work. Nothing has checked it.
type Stated struct {
	Summary string   `json:"summary" doc:"Its last message, in Markdown, without the risks."`
	Risks   []string `json:"risks" doc:"What that message lists under a heading or label for risks."`
	Turn    int      `json:"turn,omitempty" doc:"The turn that it was said in."`
}

// SpansRoots reports whether the evidence names more than one root.
func (e Evidence) SpansRoots() bool {
	roots := map[string]bool{}
	for _, file := range e.FilesRead {
		roots[file.Root] = true
	}
	for _, file := range e.FilesChanged {
		roots[file.Root] = true
	}
	for _, check := range e.Checks {
		roots[check.Root] = true
	}
	delete(roots, "")
	return len(roots) > 1
}

// Result says how a command ended, in a few words.
func (r CommandRun) Result() string {
	switch {
	case r.ExitCode != nil:
		return fmt.Sprintf("exit %d", *r.ExitCode)
	case r.Outcome == CommandSucceeded, r.Outcome == CommandFailed:
		return string(r.Outcome) + ", no exit code"
	default:
		return strings.ReplaceAll(string(r.Outcome), "_", " ")
	}
}
