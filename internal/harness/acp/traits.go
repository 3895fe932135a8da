package acp

import "github.com/spinney-app/spinney/backend/api"

// Traits are the ways in which one program differs from what the protocol promises.
type Traits struct {
	// Can holds what no greeting tells: Cost, Tokens, Context, ResumeElsewhere, and Roots when they were given at launch.
	Can api.Capabilities
	// Modes maps Spinney's modes to those of the program in which it asks. Without it, they are found by name.
	Modes map[string]Mode
	// Asks is set when the program is known to ask before it changes anything. Otherwise acting unasked brings a warning.
	Asks bool
	// Meta is sent as _meta when a session is opened.
	Meta     map[string]any
	Steering Steering
	// PlanDir holds the plans that the program writes in plan mode, which are no change to the user's files.
	PlanDir string
	// HidesMoves is set when only a file's diff says where it moves to, and the diff may be left out.
	HidesMoves bool
	// CommandInTitle is set when a command is given only as its call's title, with its folder in the text.
	CommandInTitle bool
	// AsksForFolders is set when a call outside the checkouts is asked about twice: for its folder, and then for itself.
	AsksForFolders bool
	// TodosInInput is set when a to-do list comes only as the arguments of a tool call.
	TodosInInput bool
	// ReportsCompaction is set when a smaller context, with no report, is not a compaction.
	ReportsCompaction bool
	// CountsLastRequest is set when usage comes only at a turn's end, with the tokens of its last request to the model.
	CountsLastRequest bool
	// ThoughtsApart is set when output tokens leave out those spent on thought.
	ThoughtsApart bool
	// ResumedCost, if set, finds the total that a resumed or forked session counts on from.
	ResumedCost func(session string) (usd float64, known bool)
	// Forget, if set, deletes a session that the program cannot delete over ACP. The program has ended.
	Forget func(session string)
}

// Mode is one of a program's modes, with the config options that go with it.
type Mode struct {
	ID      string
	Options map[string]string
}

// Steering is how a message gets into a running turn.
type Steering int

// The ways of steering.
const (
	// SteerIfOffered uses _session/steering during a tool call, if the program offers it.
	SteerIfOffered Steering = iota
	// SteerBetweenCalls uses it once the tool calls are over, as the program would drop what it is doing.
	SteerBetweenCalls
	// SteerByPrompt sends a second prompt, which the program merges into the first.
	SteerByPrompt
	// SteerByDrain waits for the program to ask for messages.
	SteerByDrain
)
