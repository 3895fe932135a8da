package api

// HarnessState says whether a harness can start, and if not, what it lacks first.
type HarnessState string

// The states of a harness.
const (
	HarnessReady        HarnessState = "ready"
	HarnessNeedsNode    HarnessState = "needs_node"
	HarnessNeedsInstall HarnessState = "needs_install" // Spinney can install it
	HarnessInstalling   HarnessState = "installing"
	HarnessNeedsLogin   HarnessState = "needs_login"
	HarnessLoggingIn    HarnessState = "logging_in"
	HarnessMissing      HarnessState = "missing" // a program that was not found, and that Spinney cannot install
)

// Harness is a program that can be behind an agent.
type Harness struct {
	Name         string        `json:"name" doc:"As given to --harness."`
	Label        string        `json:"label"`
	State        HarnessState  `json:"state" enum:"ready,needs_node,needs_install,installing,needs_login,logging_in,missing"`
	Detail       string        `json:"detail" doc:"What was found, or what is wrong. While installing, the latest progress."`
	Fix          string        `json:"fix,omitempty" doc:"What to do about it."`
	Command      string        `json:"command,omitempty" doc:"A command for the user to run as part of the fix."`
	Account      string        `json:"account,omitempty" doc:"The login or key that will pay. Never a whole secret. Absent when unknown."`
	Found        string        `json:"found,omitempty" doc:"The path of the user's own copy of the vendor's program."`
	Custom       bool          `json:"custom,omitempty" doc:"Defined in settings."`
	Scripted     bool          `json:"scripted,omitempty" doc:"The demo's harness, which calls no model."`
	Builtin      bool          `json:"builtin,omitempty" doc:"Spinney's own, which needs only a provider."`
	Terminal     bool          `json:"terminal,omitempty" doc:"A command that runs in a terminal. It has no models or modes, and permissions and budgets are not enforced."`
	CanLogIn     bool          `json:"canLogIn,omitempty" doc:"Its login route works: the harness opens a browser by itself."`
	Login        *LoginCommand `json:"login,omitempty" doc:"What logs in, in a terminal on the daemon's machine."`
	Untested     bool          `json:"untested,omitempty" doc:"A preset that was written from its vendor's docs, and never run."`
	Capabilities *Capabilities `json:"capabilities,omitempty" doc:"Absent for a custom harness, which tells only once it has started."`
	Error        *Error        `json:"error,omitempty" doc:"Why the last install or login failed."`
}

// LoginCommand is a harness's own command for logging in.
type LoginCommand struct {
	Args []string          `json:"args"`
	Env  map[string]string `json:"env,omitempty" doc:"Variables to add."`
	Then string            `json:"then,omitempty" doc:"What to type once it has started."`
}

// HarnessBuiltin names Spinney's own harness.
const HarnessBuiltin = "builtin"

// HarnessTerminal names the harness whose prompt is a command line.
const HarnessTerminal = "terminal"

// Capabilities is what differs between harnesses.
type Capabilities struct {
	Steer           bool `json:"steer" doc:"A message can join a running turn. Otherwise a steering message goes first in the queue."`
	Resume          bool `json:"resume" doc:"It remembers a conversation after a restart."`
	ResumeElsewhere bool `json:"resumeElsewhere" doc:"It does so in another folder too."`
	Fork            bool `json:"fork" doc:"A side question sees its own context, and not just Spinney's record."`
	Roots           bool `json:"roots" doc:"It is given every root of a workspace."`
	MCP             bool `json:"mcp"`
	Images          bool `json:"images"`
	Cost            bool `json:"cost" doc:"It can report dollars."`
	Tokens          bool `json:"tokens"`
	Context         bool `json:"context" doc:"It reports how full the model's context is."`
}

// The modes that mean the same in every harness that has them. In plan and ask, an agent changes nothing.
const (
	ModeAgent = "agent"
	ModePlan  = "plan"
	ModeAsk   = "ask"
)

// Mode is one way in which a harness can work.
type Mode struct {
	ID          string `json:"id" doc:"agent, plan, ask, or a name of the harness's own."`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// HarnessList holds every harness.
type HarnessList struct {
	Harnesses []Harness `json:"harnesses"`
}

// Model is one entry of a harness's own model list.
type Model struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// ModelList is the models that a harness offers. It is empty when there is no choice.
type ModelList struct {
	Models  []Model `json:"models"`
	Default string  `json:"default"`
	Modes   []Mode  `json:"modes,omitempty" doc:"Absent when there is no choice."`
}
