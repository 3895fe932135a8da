// Package hook runs the command hooks that a user has approved, in Cursor's format and Claude Code's.
//
// What runs is the approved text, whatever the checkout holds by then. Every hook has a time limit, is ended with all
// its descendants, and is named in a notice when it fails.
package hook

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/sandbox"
)

// Options is what a Runner works with.
type Options struct {
	Hooks []repoconfig.Hook
	// Servers are only described to hooks.
	Servers []repoconfig.MCPServer
	// Agent is the agent's ID, and Dirs its checkouts.
	Agent string
	Dirs  []string
	// Env is every hook's environment. A hook also gets those of Keys that its approved text names.
	Env, Keys []string
	Tracker   *proc.Tracker
	// Notify must be safe for concurrent use.
	Notify func(api.Level, string)
}

// Runner runs one agent's hooks, and is safe for concurrent use. A nil Runner has none.
type Runner struct {
	opts Options

	mu          sync.Mutex
	sandbox     *sandbox.Policy
	turn        Turn
	generation  string
	began       time.Time
	sessionEnv  []sessionVariable
	compactions int
	said        map[string]bool
	// unawaited cancels each async hook, by the channel that it closes. lingering ends each background job.
	unawaited map[chan struct{}]context.CancelFunc
	lingering []func()
	closed    bool
}

// sessionVariable is a NAME=value that a hook set for later ones. A repository's hook cannot set one for the user's own, which run unconfined.
type sessionVariable struct {
	text     string
	personal bool
}

// Turn is what hooks are told of the turn under way.
type Turn struct {
	Model, Mode string
	Permissions api.Permissions
}

// New returns a Runner, or nil if there are no hooks. It starts nothing yet.
func New(opts Options) *Runner {
	if len(opts.Hooks) == 0 {
		return nil
	}
	return &Runner{opts: opts, said: map[string]bool{}, unawaited: map[chan struct{}]context.CancelFunc{}}
}

// Confine makes the repository's hooks run under a policy, since they run code that the agent can change. The user's own run free.
func (r *Runner) Confine(policy *sandbox.Policy) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.sandbox = policy
	}
}

// BeginTurn also lets each failure be reported again.
func (r *Runner) BeginTurn(turn Turn) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.turn, r.generation, r.said = turn, api.NewID(), map[string]bool{}
	}
}

// notify says a thing once in a turn, as a broken hook may run for every call.
func (r *Runner) notify(level api.Level, text string) {
	r.mu.Lock()
	repeated := r.said[text]
	r.said[text] = true
	r.mu.Unlock()
	if !repeated {
		r.opts.Notify(level, text)
	}
}

// Verdict is what hooks made of something that is about to happen.
type Verdict struct {
	// Effect is empty when no hook had a view.
	Effect api.Effect
	// Reason names the hook, and gives its message.
	Reason string
	// Context is for the model, whatever the effect.
	Context string
	// Halt asks for the turn to end. Effect is then deny.
	Halt bool
}

// merge lets deny beat ask, and ask beat allow.
func (v *Verdict) merge(other Verdict) {
	weight := map[api.Effect]int{api.EffectAllow: 1, api.EffectAsk: 2, api.EffectDeny: 3}
	if weight[other.Effect] > weight[v.Effect] || other.Halt && !v.Halt {
		v.Effect, v.Reason = other.Effect, other.Reason
	}
	v.Context, v.Halt = paragraphs(v.Context, other.Context), v.Halt || other.Halt
}

func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }

// Tool says what a call does.
type Tool string

// The tools that hooks can tell apart. Each has the name that Claude Code's matchers use.
const (
	Shell  Tool = "Bash"
	Read   Tool = "Read"
	Write  Tool = "Write"
	Edit   Tool = "Edit"
	Delete Tool = "Delete"
	Search Tool = "Grep"
	List   Tool = "Glob"
	Fetch  Tool = "WebFetch"
	Todo   Tool = "TodoWrite"
	Ask    Tool = "AskUserQuestion"
	Skill  Tool = "Skill"
	MCP    Tool = "MCP"
)

// Call is a tool call, with the fields that its tool has.
type Call struct {
	ID   string
	Tool Tool
	// Command and Dir are a Shell's.
	Command, Dir string
	// Path is absolute. Content is a Write's, Edits an Edit's, and Pattern a Search's or a List's.
	Path, Content, Pattern string
	Edits                  []Replacement
	// Server and Name are an MCP tool's. Arguments are its own, or those of a tool that has no fields above.
	Server, Name string
	Arguments    json.RawMessage
}

// Replacement is one change to a file.
type Replacement struct {
	Old, New string
	All      bool
}

// Result is how a call ended.
type Result struct {
	Output string
	// Denied and TimedOut are kinds of failure.
	Failed, Denied, TimedOut bool
	Duration                 time.Duration
}

// Feedback is what hooks made of a call that has ended.
type Feedback struct {
	// Context is for the model.
	Context string
	// Output, if set, replaces an MCP tool's.
	Output *string
	// Halt asks for the turn to end, and Reason says why.
	Halt   bool
	Reason string
}

// Compaction describes a conversation that is about to be summarised.
type Compaction struct {
	Manual bool
	// Used and Size are tokens. Compacting is how many of the Messages go.
	Used, Size, Messages, Compacting int
}
