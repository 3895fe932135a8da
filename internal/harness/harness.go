// Package harness defines what Spinney needs from the program behind an agent, in terms
// that belong to no vendor, and judges that program's requests against the permission modes.
package harness

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/sandbox"
)

// Spec says where and how to start a session.
type Spec struct {
	// Dirs are the agent's checkouts. The first is the working directory.
	Dirs []string
	// Briefing is what the harness must know about Dirs. It goes with the first prompt.
	Briefing string
	// Artifacts, if set, is the folder for files that show the agent's work. Env names it too.
	Artifacts string
	// Env is more NAME=value variables for the harness and its tools.
	Env []string
	// Resume is the ID of an earlier session to carry on, if the harness can.
	Resume string
	// Fork asks for a copy of that session, which may be in a turn and is left as it is. The copy is thrown away on Close.
	// A harness that cannot fork starts afresh.
	Fork bool
	// Config is the repository's configuration, less what the user has not approved. Only its MCP servers are for every harness.
	Config repoconfig.AgentConfig
	// Hooks are those that Spinney runs for this harness. It may be nil.
	Hooks *hook.Runner
	// Sandbox confines the harness's program, or the built-in harness's commands. It is nil if nothing does.
	Sandbox *sandbox.Policy
	Sink    Sink
}

// Choices is what the user can change between turns.
type Choices struct {
	// Model and Mode are the harness's default when empty, except that an empty Model keeps one that was set.
	Model, Mode string
	Permissions api.Permissions
}

// Message is what the user says.
type Message struct {
	// ID is set for a steering message.
	ID   string
	Text string
	// Typed is the end of Text that the user wrote. It is empty for a message of Spinney's own.
	Typed  string
	Images []Image
}

// Image is a PNG, JPEG, GIF or WebP file.
type Image struct {
	MediaType string
	Data      []byte
}

// Session is one running harness that holds one conversation.
type Session interface {
	// ID is what a later Spec.Resume takes.
	ID() string
	// Resumed reports whether the harness remembers the conversation that Spec.Resume named.
	Resumed() bool
	// Models is the harness's own list, with the model in use as its default.
	Models() api.ModelList
	// Capabilities is what it can do with the model in use.
	Capabilities() api.Capabilities
	// Configure must be called before each Prompt.
	Configure(ctx context.Context, choices Choices) error
	// Prompt runs one turn, and returns after its last update has reached the sink. When ctx
	// ends it cancels the turn, ends a harness that ignores that, and reports Cancelled.
	// A provider's limit or outage is an *api.Error with that code. If the harness died, Done is closed first.
	Prompt(ctx context.Context, message Message) (Outcome, error)
	// Steer offers a message to the running Prompt, to take at its next tool call. It never blocks, and reports whether the
	// offer stands. The sink gets Steered once it is taken, or Declined.
	// One that is not taken when Prompt returns is forgotten.
	Steer(message Message) bool
	// Done is closed once the harness is gone.
	Done() <-chan struct{}
	// Close ends the harness and all its descendants, and waits for that. It may be repeated.
	Close()
}

// Outcome is how a turn ended, when it did not fail.
type Outcome struct {
	Cancelled bool
	// Warning explains an early end, such as a token limit or a refusal.
	Warning string
}

// Sink receives what a session produces. History that is replayed on resume never reaches it.
type Sink interface {
	// Update is called for one update at a time, in order. Blocking slows the harness down.
	Update(Update)
	// Approve blocks until the call is approved or denied, or ctx ends. Several may be open at once.
	Approve(ctx context.Context, call ToolCall) Verdict
	// Ask blocks until the user answers or ctx ends, and returns the question with its state and answers.
	Ask(ctx context.Context, question api.Question) api.Question
	// Proceed is for a harness that makes its own requests to the model, to call before each. It has seen every earlier
	// update. When it returns false, the harness ends the turn as cancelled.
	Proceed() bool
}

// Verdict answers a request to make a tool call.
type Verdict struct {
	Decision api.Decision
	// Reason says why it was denied, for the model.
	Reason string
}

// Update is one of the types below.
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
	// Hook is what hooks made of a call that is up for approval. Their allow does not beat a rule or a read-only agent.
	Hook hook.Verdict
}

// Plan replaces the agent's to-do list.
type Plan struct{ Entries []api.PlanEntry }

// Notice is something that the user should know about the harness.
type Notice struct {
	Level api.Level
	Text  string
}

// Usage is what was spent since the last Usage. It is sent as early as it is known, so a later one may correct an estimate
// with negative counts. Cached tokens count as input.
type Usage struct {
	// CostUSD is nil when it was not reported. It covers all tokens since the last cost.
	CostUSD                   *float64
	InputTokens, OutputTokens int
}

// Context says how full the model's context is.
type Context struct {
	Used, Size int
	Parts      []api.ContextPart
}

// Compacted says that the conversation was summarised to make room.
type Compacted struct{}

// Steered says that the steering message with this ID is now part of the conversation.
type Steered struct{ ID string }

// Declined says that a steering message will not be taken after all. Blocked is the reason, if a hook forbade it.
type Declined struct{ ID, Blocked string }

// Alive says that the harness is at work with nothing to show, as when it waits to retry. Activity may be empty.
type Alive struct{ Activity string }

func (Usage) isUpdate()     {}
func (Context) isUpdate()   {}
func (Compacted) isUpdate() {}
func (Steered) isUpdate()   {}
func (Declined) isUpdate()  {}
func (Alive) isUpdate()     {}
func (Text) isUpdate()      {}
func (ToolCall) isUpdate()  {}
func (Plan) isUpdate()      {}
func (Notice) isUpdate()    {}
