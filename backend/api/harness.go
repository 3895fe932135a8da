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
	HarnessMissing      HarnessState = "missing" // a custom command that was not found
)

// Harness is a program that can be behind an agent.
type Harness struct {
	Name     string       `json:"name" doc:"As given to --harness."`
	Label    string       `json:"label"`
	State    HarnessState `json:"state" enum:"ready,needs_node,needs_install,installing,needs_login,missing"`
	Detail   string       `json:"detail" doc:"What was found, or what is wrong. While installing, the latest progress."`
	Fix      string       `json:"fix,omitempty" doc:"What to do about it."`
	Command  string       `json:"command,omitempty" doc:"A command for the user to run as part of the fix."`
	Account  string       `json:"account,omitempty" doc:"The login or key that will pay. Never a whole secret. Absent when unknown."`
	Found    string       `json:"found,omitempty" doc:"The path of the user's own copy of the vendor's program."`
	Custom   bool         `json:"custom,omitempty" doc:"Defined in settings."`
	Scripted bool         `json:"scripted,omitempty" doc:"The demo's harness, which calls no model."`
	Error    *Error       `json:"error,omitempty" doc:"Why the last install failed."`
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
}
