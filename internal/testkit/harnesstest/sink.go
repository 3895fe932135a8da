// Package harnesstest records what a session produces, for tests of any harness.
package harnesstest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// Sink is a harness.Sink that remembers everything since its last Reset.
type Sink struct {
	// Decide answers requests. Without it they are approved.
	Decide func(context.Context, harness.ToolCall) api.Decision
	// Answer answers questions. Without it they are skipped.
	Answer func(context.Context, api.Question) api.Question
	// Pause, if set, is asked before each request to the model.
	Pause func() bool
	// Seen, if set, is called with each update.
	Seen func(harness.Update)

	mu      sync.Mutex
	updates []harness.Update
	asked   []harness.ToolCall
}

// Update records an update.
func (s *Sink) Update(update harness.Update) {
	s.mu.Lock()
	s.updates = append(s.updates, update)
	s.mu.Unlock()
	if s.Seen != nil {
		s.Seen(update)
	}
}

// Approve records a request and answers it.
func (s *Sink) Approve(ctx context.Context, call harness.ToolCall) harness.Verdict {
	s.mu.Lock()
	s.asked = append(s.asked, call)
	s.mu.Unlock()
	if s.Decide == nil {
		return harness.Verdict{Decision: api.DecisionApproved}
	}
	return harness.Verdict{Decision: s.Decide(ctx, call)}
}

// Ask answers a question.
func (s *Sink) Ask(ctx context.Context, question api.Question) api.Question {
	if s.Answer == nil {
		question.State = api.QuestionSkipped
		return question
	}
	return s.Answer(ctx, question)
}

// Proceed lets the turn go on, unless Pause says otherwise.
func (s *Sink) Proceed() bool { return s.Pause == nil || !s.Pause() }

// Reset forgets what was recorded.
func (s *Sink) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updates, s.asked = nil, nil
}

// Asked returns the calls that needed approval.
func (s *Sink) Asked() []harness.ToolCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// All returns the updates of one type.
func All[T harness.Update](s *Sink) []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []T
	for _, update := range s.updates {
		if wanted, ok := update.(T); ok {
			found = append(found, wanted)
		}
	}
	return found
}

// Reply joins the text of all messages.
func (s *Sink) Reply() string {
	var reply strings.Builder
	for _, text := range All[harness.Text](s) {
		if !text.Thought {
			reply.WriteString(text.Text)
		}
	}
	return reply.String()
}

// Calls returns each tool call as it stood last, in order of appearance.
func (s *Sink) Calls() []harness.ToolCall {
	var calls []harness.ToolCall
	for _, call := range All[harness.ToolCall](s) {
		if at := slices.IndexFunc(calls, func(c harness.ToolCall) bool { return c.ID == call.ID }); at >= 0 {
			calls[at] = call
		} else {
			calls = append(calls, call)
		}
	}
	return calls
}

// Spent adds up the usage. Its cost is nil if none was reported.
func (s *Sink) Spent() (sum harness.Usage) {
	for _, usage := range All[harness.Usage](s) {
		sum.InputTokens += usage.InputTokens
		sum.OutputTokens += usage.OutputTokens
		if usage.CostUSD != nil {
			sum.CostUSD = new(*cmp.Or(sum.CostUSD, new(0.0)) + *usage.CostUSD)
		}
	}
	return sum
}
