// Package hooked wraps any harness in an agent's hooks, and fills in the commands that its prompts call.
//
// It runs the hooks for sessions, prompts, responses and stops under every harness. The built-in harness runs the
// hooks for its own tools; under the others they run here, for the calls that Spinney is asked about or told of.
package hooked

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// stoppedPatience bounds the stop hooks of a turn that the user has stopped.
const stoppedPatience = 3 * time.Second

// Start starts a session through start, and wraps it. The session owns spec.Hooks.
func Start(spec harness.Spec, start func(harness.Spec) (harness.Session, error)) (harness.Session, error) {
	s := &session{config: spec.Config, hooks: spec.Hooks, out: spec.Sink, dir: spec.Dirs[0]}
	s.watchesTools = spec.Config.Harness != repoconfig.Builtin
	if spec.Config.Withheld {
		spec.Briefing = join(spec.Briefing, spec.Config.Instructions())
	}
	if spec.Hooks != nil {
		spec.Hooks.Confine(spec.Sandbox)
		spec.Sink = &sink{Sink: spec.Sink, session: s}
	}
	var err error
	if s.Session, err = start(spec); err != nil {
		return nil, err
	}
	return s, nil
}

type session struct {
	harness.Session
	config       repoconfig.AgentConfig
	hooks        *hook.Runner
	out          harness.Sink
	dir          string
	watchesTools bool
	started      bool

	mu      sync.Mutex
	choices harness.Choices
	turn    *turn
	last    api.Status
	// untold is what hooks have for the model, which goes with the next prompt.
	untold string
}

// turn is one Prompt, with the follow-ups that stop hooks add to it. The session's lock guards it.
type turn struct {
	ctx  context.Context
	halt context.CancelCauseFunc
	// steering is closed once the latest steering message has been judged.
	steering chan struct{}
	// text is the message or thought being written, and reply the last finished message.
	text    strings.Builder
	thought bool
	began   time.Time
	reply   string
	calls   map[string]*callState
}

// haltError is why a hook ended a turn.
type haltError string

func (e haltError) Error() string { return string(e) }

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

func (s *session) Configure(ctx context.Context, choices harness.Choices) error {
	s.mu.Lock()
	s.choices = choices
	s.mu.Unlock()
	return s.Session.Configure(ctx, choices)
}

func (s *session) Prompt(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	if s.hooks == nil {
		return s.Session.Prompt(ctx, s.expand(message))
	}
	t := s.beginTurn(ctx)
	defer s.endTurn(t)
	if !s.started {
		s.working("sessionStart", "SessionStart")
		s.tellLater(s.hooks.StartSession(t.ctx, s.Resumed()))
		s.started = true
	}
	message, blocked := s.admit(t.ctx, message)
	if ctx.Err() != nil {
		return harness.Outcome{Cancelled: true}, nil
	} else if blocked != "" {
		return harness.Outcome{}, api.Errorf(api.CodeBlockedByHook, "The message was not sent. %s", blocked)
	}
	for loops := 0; ; loops++ {
		message.Text = withContext(s.takeUntold(), message.Text)
		outcome, err := s.Session.Prompt(t.ctx, message)
		if why, halted := errors.AsType[haltError](context.Cause(t.ctx)); halted && err == nil {
			return harness.Outcome{Warning: "A hook ended the turn. " + string(why)}, nil
		}
		followup := s.stop(t, outcome, err, loops)
		if err == nil && (ctx.Err() != nil || followup != "" && !s.out.Proceed()) {
			s.tellLater(followup)
			return harness.Outcome{Cancelled: true}, nil
		} else if followup == "" {
			return outcome, err
		}
		s.mu.Lock()
		choices := s.choices
		s.mu.Unlock()
		if err := s.Session.Configure(ctx, choices); err != nil {
			return harness.Outcome{}, err
		}
		message = harness.Message{Text: followup}
	}
}

func (s *session) beginTurn(ctx context.Context) *turn {
	t := &turn{calls: map[string]*callState{}, steering: make(chan struct{})}
	close(t.steering)
	t.ctx, t.halt = context.WithCancelCause(ctx)
	model := s.Models().Default
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = t
	s.hooks.BeginTurn(hook.Turn{Model: model, Mode: s.choices.Mode, Permissions: s.choices.Permissions})
	return t
}

func (s *session) endTurn(t *turn) {
	s.mu.Lock()
	s.turn = nil
	steering := t.steering
	s.mu.Unlock()
	t.halt(nil)
	<-steering
}

// working shows why the agent is silent, if there are hooks for one of these events.
func (s *session) working(events ...string) {
	if s.hooks.Has(events...) {
		s.out.Update(harness.Alive{Activity: "Running " + events[0] + " hooks"})
	}
}

// admit runs the prompt hooks on what the user typed, and returns the message to send or why it is blocked.
func (s *session) admit(ctx context.Context, message harness.Message) (admitted harness.Message, blocked string) {
	if message.Typed == "" {
		return message, ""
	}
	verdict := s.hooks.BeforePrompt(ctx, message.Typed)
	if verdict.Effect == api.EffectDeny {
		return message, verdict.Reason
	}
	message = s.expand(message)
	message.Text = withContext(verdict.Context, message.Text)
	return message, ""
}

func (s *session) expand(message harness.Message) harness.Message {
	if at := strings.LastIndex(message.Text, message.Typed); at >= 0 && message.Typed != "" {
		message.Text = message.Text[:at] + s.config.Expand(message.Typed) + message.Text[at+len(message.Typed):]
	}
	return message
}

// stop runs the hooks for the end of one prompt, and returns their follow-up.
func (s *session) stop(t *turn, outcome harness.Outcome, err error, loops int) string {
	status := api.StatusDone
	if outcome.Cancelled || t.ctx.Err() != nil {
		status = api.StatusStopped
	} else if err != nil {
		status = api.StatusFailed
	}
	s.endText(t)
	s.mu.Lock()
	s.last = status
	reply := t.reply
	s.mu.Unlock()
	ctx := t.ctx
	if status == api.StatusStopped {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), stoppedPatience)
		defer cancel()
	}
	s.working("stop", "Stop")
	return s.hooks.Stop(ctx, status, loops, reply)
}

// Steer leaves the message to a goroutine if hooks must judge it first. One that they block is never taken.
func (s *session) Steer(message harness.Message) bool {
	if !s.hooks.Has("beforeSubmitPrompt", "UserPromptSubmit") {
		return s.Session.Steer(s.expand(message))
	}
	can := s.Capabilities().Steer
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.turn
	if t == nil || !can {
		return false
	}
	earlier, judged := t.steering, make(chan struct{})
	t.steering = judged
	go func() {
		defer close(judged)
		<-earlier
		switch admitted, blocked := s.admit(t.ctx, message); {
		case t.ctx.Err() != nil:
		case blocked != "" || !s.Session.Steer(admitted):
			s.out.Update(harness.Declined{ID: message.ID, Blocked: blocked})
		}
	}()
	return true
}

func (s *session) Close() {
	s.Session.Close()
	s.mu.Lock()
	last := s.last
	s.mu.Unlock()
	s.hooks.Close(last)
}

func (s *session) tellLater(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.untold = api.Clip(join(s.untold, text), api.MaxInlineBytes)
}

func (s *session) takeUntold() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	untold := s.untold
	s.untold = ""
	return untold
}

// withContext puts what hooks said before a prompt, unless that starts with a slash, which a harness takes as a command only at the start.
func withContext(fromHooks, prompt string) string {
	if fromHooks == "" {
		return prompt
	}
	if fromHooks = "<from-hooks>\n" + fromHooks + "\n</from-hooks>"; strings.HasPrefix(prompt, "/") {
		return join(prompt, fromHooks)
	}
	return join(fromHooks, prompt)
}
