package acp

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const (
	steerMethod = "_session/steering"
	drainMethod = "craft/drainMidTurnQueue"
	// maxDrained is as many messages as Qwen Code takes at once. It drops the rest.
	maxDrained = 10
)

// steering is one turn's steering messages. Its lock is never held while the sink is called, so Steer cannot block.
type steering struct {
	mu sync.Mutex
	// held wait for a tool call. given are with the program, which has yet to show them to the model.
	held  []harness.Message
	given []string
	// working is set while a tool call runs that nobody can still deny, and between from its end until the model's next word.
	working, between bool
	closed           bool
	// sending is closed when the request that is under way has its answer.
	sending chan struct{}
	// prompts are the answers to come, to messages that were sent as prompts.
	prompts []*prompt
}

func (s *session) Steer(message harness.Message) bool {
	t := s.currentTurn()
	if t == nil || t.ctx.Err() != nil || !s.can.Steer || (len(message.Images) > 0 && !s.can.Images) {
		return false
	}
	t.steering.mu.Lock()
	defer t.steering.mu.Unlock()
	if t.steering.closed {
		return false
	}
	t.steering.held = append(t.steering.held, message)
	if t.steering.working {
		s.release(t)
	}
	return true
}

// release sends what is held, in order. The caller holds the steering's lock.
func (s *session) release(t *turn) {
	st := &t.steering
	for len(st.held) > 0 && !st.closed && st.sending == nil && t.ctx.Err() == nil && s.traits.Steering != SteerByDrain {
		message := st.held[0]
		st.held = st.held[1:]
		if s.traits.Steering == SteerByPrompt {
			st.prompts, st.given = append(st.prompts, s.sendPrompt(s.blocks(message))), append(st.given, message.ID)
			return // requests do not keep their order, so the next waits for the next update
		}
		st.sending = make(chan struct{})
		s.wire.request(steerMethod, object{
			"sessionId": s.id, "prompt": s.blocks(message),
			"_meta": object{"steering": object{"idleBehavior": "promptRequired"}}, // or it may start a turn that nobody follows
		}, func(result json.RawMessage) { s.steerAnswered(t, message.ID, result) })
	}
}

func (s *session) steerAnswered(t *turn, id string, result json.RawMessage) {
	var answer struct{ Outcome string }
	decode(result, &answer)
	st := &t.steering
	st.mu.Lock()
	answered := st.sending
	defer close(answered)
	if st.sending = nil; answer.Outcome == "injected" || answer.Outcome == "startedNewTurn" {
		st.given = append(st.given, id)
	} else {
		st.closed = true // a later message must not overtake this one
	}
	s.release(t)
	arrived := st.between && t.ctx.Err() == nil
	st.mu.Unlock()
	if arrived {
		s.showSteered(t)
	}
}

// steerAround follows the tool calls, to send messages while no request to the model would be cut off.
func (s *session) steerAround(t *turn, report toolReport) {
	st := &t.steering
	st.mu.Lock()
	st.between = (report.ended || st.between) && report.running == 0 && !report.denied
	switch s.traits.Steering {
	case SteerBetweenCalls:
		st.working = false
	case SteerByPrompt: // a denial would end the turn with the message unanswered
		st.working = slices.ContainsFunc(report.started, func(call startedCall) bool { return call.approved || isPassive(call.kind) })
	default:
		st.working = len(report.started) > 0
	}
	if st.working || st.between {
		s.release(t)
	}
	arrived := st.between && t.ctx.Err() == nil
	st.mu.Unlock()
	if arrived {
		s.showSteered(t)
	}
}

// steerAfterText notes that the model is speaking, which it does with all that was given before.
func (s *session) steerAfterText(t *turn) {
	t.steering.mu.Lock()
	t.steering.between = false
	arrived := !t.steering.working && t.ctx.Err() == nil && !t.denied.Load()
	t.steering.mu.Unlock()
	if arrived {
		s.showSteered(t)
	}
}

func isPassive(kind api.ToolKind) bool {
	return kind == api.ToolRead || kind == api.ToolSearch || kind == api.ToolThink
}

// showSteered reports that the messages given to the program have reached the conversation.
func (s *session) showSteered(t *turn) {
	t.steering.mu.Lock()
	given := t.steering.given
	t.steering.given = nil
	t.steering.mu.Unlock()
	for _, id := range given {
		s.feed.send(harness.Steered{ID: id})
	}
}

// drain answers a program that asks for messages after its tool calls.
func (s *session) drain() object {
	items := []object{}
	if t := s.currentTurn(); t != nil && t.ctx.Err() == nil {
		st := &t.steering
		st.mu.Lock()
		for ; len(st.held) > 0 && !st.closed && len(items) < maxDrained; st.held = st.held[1:] {
			items = append(items, object{"content": s.blocks(st.held[0]), "displayText": st.held[0].Text})
			st.given = append(st.given, st.held[0].ID)
		}
		st.mu.Unlock()
		s.showSteered(t)
	}
	return object{"items": items, "hasQueuedPrompt": false}
}

// close lets no more messages go, and returns what is still to be answered.
func (st *steering) close() (sending <-chan struct{}, prompts []*prompt) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.closed = true
	return st.sending, st.prompts
}

// blocks is a message as ACP takes it. The text comes first, as a slash command must.
func (s *session) blocks(message harness.Message) []sdk.ContentBlock {
	var blocks []sdk.ContentBlock
	if message.Text != "" || len(message.Images) == 0 {
		blocks = append(blocks, sdk.TextBlock(message.Text))
	}
	for _, image := range message.Images {
		blocks = append(blocks, sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType))
	}
	return blocks
}
