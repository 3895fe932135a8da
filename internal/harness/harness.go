// Package harness defines what Spinney needs from the program behind an agent, in terms
// that belong to no vendor, and judges that program's requests against the permission modes.
package harness

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Spec says where and how to start a session.
type Spec struct {
	// Dirs are the agent's checkouts. The first is the working directory.
	Dirs []string
	// Briefing is what the harness must know about Dirs. It goes with the first prompt.
	Briefing string
	// Env is more NAME=value variables for the harness and its tools.
	Env []string
	// Resume is the ID of an earlier session to carry on, if the harness can.
	Resume string
	Sink   Sink
}

// Session is one running harness that holds one conversation.
type Session interface {
	// ID is what a later Spec.Resume takes.
	ID() string
	// Resumed reports whether the harness remembers the conversation that Spec.Resume named.
	Resumed() bool
	// Models is the harness's own list, with the model in use as its default.
	Models() api.ModelList
	// Configure sets the model (empty keeps it) and the permissions. Call it before each Prompt.
	Configure(ctx context.Context, model string, permissions api.Permissions) error
	// Prompt runs one turn, and returns after its last update has reached the sink. When ctx
	// ends it cancels the turn, ends a harness that ignores that, and reports Cancelled.
	Prompt(ctx context.Context, text string) (Outcome, error)
	// Done is closed once the harness is gone.
	Done() <-chan struct{}
	// Close ends the harness and all its descendants, and waits for that. It may be repeated.
	Close()
}

// Outcome is how a turn ended, when it did not fail. What was not reported is nil.
type Outcome struct {
	Cancelled bool
	// Warning explains an early end, such as a token limit or a refusal.
	Warning string
	// CostUSD is the cost of this turn alone.
	CostUSD                   *float64
	InputTokens, OutputTokens *int
}

// Sink receives what a session produces. History that is replayed on resume never reaches it.
type Sink interface {
	// Update is called for one update at a time, in order. Blocking slows the harness down.
	Update(Update)
	// Approve blocks until the call is approved or denied, or ctx ends. Several may be open at once.
	Approve(ctx context.Context, call ToolCall) api.Decision
}

// Update is one of Text, ToolCall, Plan and Notice.
type Update interface{ isUpdate() }

// Text is the next piece of a message or a thought.
type Text struct {
	Text    string
	Thought bool
	// Fresh is set when the harness marks this piece as the start of another message.
	Fresh bool
}

// ToolCall is all that is known of a call so far. Its output is not yet cut to the inline limit.
type ToolCall struct {
	ID string
	api.Tool
}

// Plan replaces the agent's to-do list.
type Plan struct{ Entries []api.PlanEntry }

// Notice is something that the user should know about the harness.
type Notice struct {
	Level api.Level
	Text  string
}

func (Text) isUpdate()     {}
func (ToolCall) isUpdate() {}
func (Plan) isUpdate()     {}
func (Notice) isUpdate()   {}
