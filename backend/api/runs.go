package api

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// RunScripts is what can be started in an agent's checkouts.
type RunScripts struct {
	Scripts  []RunScript `json:"scripts" doc:"In the order of the roots, and then of their files."`
	Warnings []string    `json:"warnings,omitempty" doc:"About files and entries that could not be used."`
}

// RunScript is a command that a project names for running itself, such as its development server.
type RunScript struct {
	Root     string     `json:"root"`
	Name     string     `json:"name"`
	Command  string     `json:"command"`
	Source   string     `json:"source" doc:"The file's full path."`
	Digest   string     `json:"digest" doc:"Identifies the command, for approving it."`
	Approved bool       `json:"approved"`
	Removed  bool       `json:"removed,omitempty" doc:"The file no longer has it. It is listed only while it runs."`
	Run      *ScriptRun `json:"run,omitempty" doc:"Its latest run since the daemon started."`
}

// Running reports whether the script has a run that has not ended.
func (s RunScript) Running() bool { return s.Run != nil && !s.Run.State.Ended() }

// Find returns the script that a request means.
func (l RunScripts) Find(ref ScriptRef) (RunScript, error) {
	if len(l.Scripts) == 0 {
		none := Errorf(CodeNotFound, `The agent's checkout has no run script. Add one to .spinney/project.json, such as {"run": {"dev": "npm run dev -- --port $SPINNEY_PORT"}}.`)
		none.Output = strings.Join(l.Warnings, "\n")
		return RunScript{}, none
	}
	var found []RunScript
	var known []string
	for _, script := range l.Scripts {
		known = append(known, fmt.Sprintf("%s, in %s", script.Name, script.Root))
		if (ref.Name == "" || ref.Name == script.Name) && (ref.Root == "" || ref.Root == script.Root) {
			found = append(found, script)
		}
	}
	problem := Errorf(CodeInvalid, "Several roots have a run script named %q. Name the root too.", ref.Name)
	if len(found) == 0 {
		problem = Errorf(CodeNotFound, "There is no run script %q. These are the agent's:", strings.TrimSpace(ref.Name+" "+ref.Root))
	} else if len(found) == 1 || ref.Name == "" {
		return found[max(0, slices.IndexFunc(found, RunScript.Running))], nil
	}
	problem.Output = strings.Join(slices.Concat(known, l.Warnings), "\n")
	return RunScript{}, problem
}

// RunState says how a run is doing.
type RunState string

// The states of a run.
const (
	RunStarting RunState = "starting" // its page is being waited for
	RunServing  RunState = "serving"
	RunRunning  RunState = "running" // it has no page; one is looked for again whenever it prints
	RunExited   RunState = "exited"
	RunStopped  RunState = "stopped"
)

// Ended reports whether the run's processes are gone.
func (s RunState) Ended() bool { return s == RunExited || s == RunStopped }

// ScriptRun is one run of a script.
type ScriptRun struct {
	State         RunState  `json:"state" enum:"starting,serving,running,exited,stopped"`
	Command       string    `json:"command" doc:"What was started, which the file may no longer say."`
	Terminal      string    `json:"terminal" doc:"The ID of the terminal that it runs in."`
	Port          int       `json:"port" doc:"What it was given as SPINNEY_PORT and PORT."`
	URL           string    `json:"url,omitempty" doc:"Its page, on localhost, while it is serving. The port may be one that the script chose."`
	RefusesFrames bool      `json:"refusesFrames,omitempty" doc:"The page's headers forbid showing it inside another."`
	OtherURL      string    `json:"otherUrl,omitempty" doc:"While it has no page: its port, or an address that it printed, which a program that it did not start has open. That may be Docker, or a stranger."`
	Reason        string    `json:"reason,omitempty" doc:"Why it was stopped."`
	ExitCode      *int      `json:"exitCode,omitempty" doc:"Set once it has exited by itself."`
	Warnings      []string  `json:"warnings,omitempty" doc:"Says so if its usual port was taken."`
	StartedAt     time.Time `json:"startedAt"`
}

// ScriptRef names one of an agent's run scripts.
type ScriptRef struct {
	Name string `json:"name,omitempty" doc:"By default, the first script that is running, or else the first."`
	Root string `json:"root,omitempty" doc:"Needed only if several roots have a script of that name."`
}

// StartScript starts a run script.
type StartScript struct {
	ScriptRef
	Approve string `json:"approve,omitempty" doc:"The digest of the command that the user was shown and approves, for this repository, until its text changes."`
	Restart bool   `json:"restart,omitempty" doc:"Stop it first if it is running. Otherwise a running script is left as it is."`
}
