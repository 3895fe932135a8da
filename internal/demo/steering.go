package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	acp "github.com/coder/acp-go-sdk"
)

// steering holds the messages that have joined the running turn.
type steering struct {
	mu       sync.Mutex
	running  bool
	messages []string
}

func (s *steering) open() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = true
}

func (s *steering) offer(message string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running {
		s.messages = append(s.messages, message)
	}
	return s.running
}

// take empties the list. After the last time in a turn, no more are let in.
func (s *steering) take(last bool) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	messages := s.messages
	s.messages, s.running = nil, s.running && !last
	return messages
}

// HandleExtensionMethod takes steering messages.
func (a *agent) HandleExtensionMethod(_ context.Context, method string, params json.RawMessage) (any, error) {
	if method != "_session/steering" {
		return nil, acp.NewMethodNotFound(method)
	}
	var request acp.PromptRequest
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	a.mu.Lock()
	s := a.sessions[request.SessionId]
	a.mu.Unlock()
	if s == nil || !s.steering.offer(textOf(request.Prompt)) {
		return map[string]string{"outcome": "promptRequired"}, nil
	}
	return map[string]string{"outcome": "injected"}, nil
}

func (t *turn) answerSteering(ctx context.Context, last bool) error {
	for _, message := range t.steering.take(last) {
		answer := fmt.Sprintf("Your message reached me between two steps: “%s”. A model would change course here; I can only follow my script.\n\n", message)
		if err := say(answer).play(ctx, t); err != nil {
			return err
		}
	}
	return nil
}
