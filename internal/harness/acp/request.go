package acp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

const maxOpenRequests = 128

// answer serves the program's requests. Spinney offers neither files nor terminals, and a program
// that asks for them anyway falls back on its own.
func (s *session) answer(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	params = s.wire.claim(params)
	if !s.greeted.Load() {
		return nil, sdk.NewInvalidRequest("no session is open")
	}
	select {
	case s.open <- struct{}{}:
		defer func() { <-s.open }()
	default:
		return nil, sdk.NewInternalError("too many requests are open")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t := s.currentTurn()
	if t != nil {
		defer context.AfterFunc(t.ctx, cancel)()
	}
	if !s.prompted.Load() || s.feed.closed.Load() || (t != nil && t.ctx.Err() != nil) {
		cancel()
	}
	switch strings.TrimPrefix(method, "_") { // not every program marks its extensions
	case sdk.ClientMethodSessionRequestPermission:
		return s.permit(ctx, params)
	case sdk.ClientMethodElicitationCreate:
		return s.elicit(ctx, params), nil
	case drainMethod:
		return s.drain(), nil
	case cursorQuestion:
		return object{"outcome": s.cursorAsks(ctx, params)}, nil
	case cursorPlan:
		return object{"outcome": s.cursorProposes(ctx, params)}, nil
	case cursorTodos:
		return object{"outcome": object{"outcome": "accepted", "todos": s.cursorUpdatesTodos(params)}}, nil
	case "cursor/task":
		return object{"outcome": object{"outcome": "completed"}}, nil
	case "cursor/generate_image":
		return object{"outcome": object{"outcome": "rejected", "reason": "This client makes no images."}}, nil
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
}

func (s *session) notified(method string, params json.RawMessage) {
	if !s.greeted.Load() {
		return
	}
	switch strings.TrimPrefix(method, "_") {
	case sdk.ClientMethodSessionUpdate:
		s.updated(params)
	case cursorTodos:
		s.cursorUpdatesTodos(params)
	}
}

// ask puts a question to the user, unless its turn is over.
func (s *session) ask(ctx context.Context, question api.Question) api.Question {
	if question.State = api.QuestionOpen; ctx.Err() == nil {
		question = s.feed.sink.Ask(ctx, question)
	}
	if ctx.Err() != nil {
		question.State = api.QuestionCancelled
	}
	return question
}

func answerTo(question api.Question, ask string) api.Answer {
	for _, answer := range question.Answers {
		if answer.Ask == ask {
			return answer
		}
	}
	return api.Answer{}
}
