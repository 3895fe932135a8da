package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// Cursor's extensions. The first two hold up its turn until they are answered.
const (
	cursorQuestion = "cursor/ask_question"
	cursorPlan     = "cursor/create_plan"
	cursorTodos    = "cursor/update_todos"
)

type todo struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Status  string `json:"status"`
}

type todoList struct {
	mu    sync.Mutex
	todos []todo
}

func (s *session) cursorAsks(ctx context.Context, params json.RawMessage) object {
	var request struct {
		Title     string
		Questions []struct {
			ID, Prompt    string
			Options       []api.Option
			AllowMultiple bool
		}
	}
	decode(params, &request)
	question := api.Question{Title: request.Title}
	for _, q := range request.Questions {
		if len(q.Options) > 0 { // its answers have no room for words
			question.Asks = append(question.Asks, api.Ask{ID: q.ID, Text: q.Prompt, Options: q.Options, Multiple: q.AllowMultiple})
		}
	}
	if len(question.Asks) == 0 {
		return object{"outcome": "skipped", "reason": "It had no options to choose from."}
	}
	switch question = s.ask(ctx, question); question.State {
	case api.QuestionAnswered:
		answers := []object{}
		for _, answer := range question.Answers {
			answers = append(answers, object{"questionId": answer.Ask, "selectedOptionIds": append([]string{}, answer.Options...)})
		}
		return object{"outcome": "answered", "answers": answers}
	case api.QuestionCancelled:
		return object{"outcome": "cancelled"}
	default:
		return object{"outcome": "skipped"}
	}
}

func (s *session) cursorProposes(ctx context.Context, params json.RawMessage) object {
	var request struct{ Name, Overview, Plan string }
	decode(params, &request)
	question := s.ask(ctx, api.Question{Title: request.Name, Plan: shorten(cmp.Or(request.Plan, request.Overview, "No plan was written down."), maxPlanBytes)})
	switch question.State {
	case api.QuestionAccepted:
		s.cursorUpdatesTodos(params)
		if t := s.currentTurn(); t != nil {
			t.followUp.Store(&followUp{text: "I accepted the plan. Carry it out.", leavesPlan: true})
		}
		return object{"outcome": "accepted"}
	case api.QuestionCancelled:
		return object{"outcome": "cancelled"}
	default:
		return object{"outcome": "rejected", "reason": question.Feedback}
	}
}

// cursorUpdatesTodos shows the list and returns it.
func (s *session) cursorUpdatesTodos(params json.RawMessage) []todo {
	var request struct {
		Todos []todo
		Merge bool
	}
	decode(params, &request)
	list := &s.todos
	list.mu.Lock()
	defer list.mu.Unlock()
	if !request.Merge {
		list.todos = nil
	}
	for _, changed := range request.Todos {
		if at := slices.IndexFunc(list.todos, func(old todo) bool { return old.ID == changed.ID && old.ID != "" }); at >= 0 {
			list.todos[at] = todo{changed.ID, cmp.Or(changed.Content, list.todos[at].Content), changed.Status}
		} else {
			list.todos = append(list.todos, changed)
		}
	}
	if request.Todos != nil {
		s.feed.send(planOf(list.todos))
	}
	return append([]todo{}, list.todos...)
}
