package acp

import (
	"context"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const (
	// cancelRepeat covers a cancel that overtakes its prompt inside the program.
	cancelRepeat = 500 * time.Millisecond
	// A cancelled program has this many pauses in which to end its commands by itself.
	lingerChecks, lingerPause = 5, 100 * time.Millisecond
)

// turn is the state of the running prompt.
type turn struct {
	// ctx ends when the turn is cancelled or over, and takes its open approvals with it.
	ctx context.Context
	// watched is the permission mode to hold against a program that is not known to ask.
	watched                api.Permissions
	denied, warned, failed atomic.Bool
	// planRejected explains a program that cancels its own turn.
	planRejected atomic.Bool
	// followUp is what the program must be told once it stops, as its question had no room for that answer.
	followUp atomic.Pointer[followUp]
	// limitLifts is when the program last said that its usage limit lifts.
	limitLifts atomic.Pointer[time.Time]
	steering   steering
}

type followUp struct {
	text string
	// leavesPlan is set when it starts the work on an accepted plan, which the program may yet do by itself.
	leavesPlan bool
}

// prompt is a request whose answer is to come. The other fields are set once done is closed.
type prompt struct {
	done   chan struct{}
	answer sdk.PromptResponse
	err    error
}

// breaks reports whether a call of this kind should have been asked about.
func (t *turn) breaks(kind api.ToolKind) bool {
	switch kind {
	case api.ToolEdit, api.ToolDelete, api.ToolMove:
		return t.watched == api.PermissionsReadOnly || t.watched == api.PermissionsAsk
	case api.ToolExecute:
		return t.watched != "" && t.watched != api.PermissionsAuto
	default:
		return false
	}
}

func (s *session) currentTurn() *turn { return s.turn.Load() }

func (s *session) Prompt(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	if ctx.Err() != nil {
		return harness.Outcome{Cancelled: true}, nil
	}
	if len(message.Images) > 0 && !s.can.Images {
		return harness.Outcome{}, api.Errorf(api.CodeInvalid, "%s does not take images. Send the message without them, or choose another harness.", s.Label)
	}
	turnCtx, endTurn := context.WithCancel(ctx)
	defer endTurn()
	t := &turn{ctx: turnCtx}
	if !s.traits.Asks {
		t.watched = s.choices.permissions()
	}
	s.turn.Store(t)
	defer s.turn.Store(nil)
	s.feed.beginTurn()
	s.prompted.Store(true)
	grown := s.process.Census()

	blocks := s.blocks(message)
	for _, note := range []string{s.briefing, s.modeNote()} {
		if note != "" {
			blocks = append(blocks, sdk.TextBlock("\n\n"+note))
		}
	}
	s.briefing = ""
	reason, err := s.converse(t, blocks)
	if ctx.Err() != nil {
		s.endLeftovers(grown)
		return harness.Outcome{Cancelled: true}, nil
	}
	if err != nil {
		return harness.Outcome{}, err
	}
	return harness.Outcome{Warning: s.warning(reason, t)}, nil
}

// converse sends the turn's prompt and any that follow from it, and returns why the last one stopped.
func (s *session) converse(t *turn, blocks []sdk.ContentBlock) (sdk.StopReason, error) {
	for {
		s.usage.begin()
		last := s.await(t, s.sendPrompt(blocks))
		next := t.followUp.Swap(nil)
		more := next != nil && last.err == nil && t.ctx.Err() == nil
		if !more {
			last = s.endSteering(t, last)
		}
		s.feed.flush()
		s.feed.send(s.usage.settle(last.answer.Usage)...)
		if t.ctx.Err() != nil {
			return sdk.StopReasonCancelled, nil //nolint:nilerr // some programs answer a cancelled prompt with an error
		}
		if !more {
			return last.answer.StopReason, s.explain(last.err)
		}
		if next.leavesPlan {
			if err := s.setMode(t.ctx, api.ModeAgent); err != nil {
				return "", err
			}
		}
		blocks = s.blocks(harness.Message{Text: next.text})
	}
}

func (s *session) sendPrompt(blocks []sdk.ContentBlock) *prompt {
	p := &prompt{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = s.exchange(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: sdk.SessionId(s.id), Prompt: blocks}, &p.answer)
	}()
	return p
}

func (s *session) await(t *turn, p *prompt) *prompt {
	select {
	case <-p.done:
	case <-t.ctx.Done():
		s.cancel(p.done)
	}
	if p.err == nil && t.failed.Load() {
		p.err = sdk.NewRequestError(0, s.feed.lastWords(), nil)
	}
	return p
}

// endSteering settles every message that was sent, so that each is either reported or known not to have arrived.
func (s *session) endSteering(t *turn, last *prompt) *prompt {
	sending, prompts := t.steering.close()
	if sending != nil {
		select {
		case <-sending:
		case <-s.done:
		case <-time.After(s.limits.cancel):
			s.process.Kill() // it might yet act on the message
			<-s.done
		}
	}
	for _, p := range prompts {
		if s.await(t, p); last.err == nil {
			last = p
		}
	}
	finished := last.err == nil && last.answer.StopReason != sdk.StopReasonCancelled && t.ctx.Err() == nil
	if finished || (s.traits.Steering == SteerByPrompt && !s.gone()) { // a prompt is saved as soon as it comes
		s.showSteered(t)
	}
	return last
}

// cancel returns once the prompt has been answered, or the program ended for not answering.
func (s *session) cancel(answered <-chan struct{}) {
	overdue := time.AfterFunc(s.limits.cancel, s.process.Kill) // also frees a write that is stuck
	for waiting := true; waiting; {
		_ = s.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: sdk.SessionId(s.id)})
		select {
		case <-answered:
			waiting = false
		case <-time.After(cancelRepeat):
		}
	}
	if !overdue.Stop() {
		<-s.done
		s.feed.notice(api.LevelWarning, s.Label+" did not stop when asked, so Spinney ended it.")
	}
}

// endLeftovers ends the whole program if a stopped turn left anything running, since its own
// helpers cannot be told from its commands. The next turn resumes it.
func (s *session) endLeftovers(grown func() bool) {
	for range lingerChecks {
		if !grown() {
			return
		}
		time.Sleep(lingerPause) // only a parent can wait for a process
	}
	s.Close()
}

func (s *session) warning(reason sdk.StopReason, t *turn) string {
	switch {
	case reason == sdk.StopReasonMaxTokens:
		return "The reply was cut short at the model's token limit. Send a message to carry on."
	case reason == sdk.StopReasonMaxTurnRequests:
		return s.Label + " reached its limit of model requests for one turn. Send a message to carry on."
	case reason == sdk.StopReasonRefusal:
		return "The model refused to go on. Reword the request, or choose another model."
	case reason != sdk.StopReasonCancelled || t.planRejected.Load():
		return ""
	case t.denied.Load():
		return s.Label + " ended its turn when its request was denied. Tell it what to do instead."
	default:
		return s.Label + " cancelled the turn by itself. Send a message to carry on."
	}
}
