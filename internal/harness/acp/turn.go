package acp

import (
	"context"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// cancelRepeat covers a cancel that overtakes its prompt inside the program.
const cancelRepeat = 500 * time.Millisecond

// turn is the state of the running prompt.
type turn struct {
	// ctx ends when the turn is cancelled or over, and takes its open approvals with it.
	ctx context.Context
	// watched is the permission mode to hold against a program that is not known to ask.
	watched                api.Permissions
	denied, warned, failed atomic.Bool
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

func (s *session) currentTurn() *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn
}

func (s *session) setTurn(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = t
}

func (s *session) Prompt(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	if ctx.Err() != nil {
		return harness.Outcome{Cancelled: true}, nil
	}
	turnCtx, endTurn := context.WithCancel(ctx)
	defer endTurn()
	t := &turn{ctx: turnCtx}
	if s.traits.AskMode == "" {
		t.watched = s.choices.permissions()
	}
	s.setTurn(t)
	defer s.setTurn(nil)
	s.feed.beginTurn()
	s.prompted.Store(true)

	blocks := []sdk.ContentBlock{sdk.TextBlock(message.Text)}
	if s.briefing != "" { // after the text, since a slash command has to come first
		blocks, s.briefing = append(blocks, sdk.TextBlock("\n\n"+s.briefing)), ""
	}
	var answer sdk.PromptResponse
	answered := s.send(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: sdk.SessionId(s.id), Prompt: blocks}, &answer)
	var err error
	select {
	case err = <-answered:
		if err == nil && t.failed.Load() {
			err = sdk.NewRequestError(0, s.feed.lastWords(), nil)
		}
		err = s.explain(err)
	case <-ctx.Done():
		s.cancel(answered)
	}
	s.feed.flush()

	outcome := harness.Outcome{CostUSD: s.cost.take()}
	outcome.InputTokens, outcome.OutputTokens = tokens(answer.Usage)
	if outcome.Cancelled = ctx.Err() != nil; outcome.Cancelled {
		if s.traits.OutlivesCancel {
			s.Close()
		}
		return outcome, nil
	}
	outcome.Warning = s.warning(answer.StopReason, t.denied.Load())
	return outcome, err
}

// cancel returns once the prompt has been answered, or the program ended for not answering.
func (s *session) cancel(answered <-chan error) {
	overdue := time.AfterFunc(s.limits.cancel, s.process.Kill) // also frees a write that is stuck
	for waiting := true; waiting; {
		_ = s.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: sdk.SessionId(s.id)})
		select {
		case <-answered: //nolint:errcheck // some programs answer a cancelled prompt with an error
			waiting = false
		case <-time.After(cancelRepeat):
		}
	}
	if !overdue.Stop() {
		<-s.done
		s.feed.notice(api.LevelWarning, s.Label+" did not stop when asked, so Spinney ended it.")
	}
}

func (s *session) warning(reason sdk.StopReason, denied bool) string {
	switch {
	case reason == sdk.StopReasonMaxTokens:
		return "The reply was cut short at the model's token limit. Send a message to carry on."
	case reason == sdk.StopReasonMaxTurnRequests:
		return s.Label + " reached its limit of model requests for one turn. Send a message to carry on."
	case reason == sdk.StopReasonRefusal:
		return "The model refused to go on. Reword the request, or choose another model."
	case reason == sdk.StopReasonCancelled && denied:
		return s.Label + " ended its turn when its request was denied. Tell it what to do instead."
	case reason == sdk.StopReasonCancelled:
		return s.Label + " cancelled the turn by itself. Send a message to carry on."
	default:
		return ""
	}
}

// tokens counts cached input as input.
func tokens(usage *sdk.Usage) (input, output *int) {
	if usage == nil {
		return nil, nil
	}
	read := usage.InputTokens
	for _, cached := range []*int64{usage.CachedReadTokens, usage.CachedWriteTokens} {
		if cached != nil {
			read += *cached
		}
	}
	return new(int(read)), new(int(usage.OutputTokens))
}
