package acp

import (
	"context"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// qwenQuestion comes in the _meta of a permission request.
type qwenQuestion struct {
	Question    string
	Options     []struct{ Label, Description string }
	MultiSelect bool
}

// qwenAsks returns the answers by each question's place. A skip is approved too, as a denial would end the turn.
func (s *session) qwenAsks(ctx context.Context, questions []qwenQuestion) (api.Decision, map[string]string) {
	var question api.Question
	for i, q := range questions {
		ask := api.Ask{ID: strconv.Itoa(i), Text: q.Question, Multiple: q.MultiSelect, FreeText: true}
		for _, option := range q.Options {
			ask.Options = append(ask.Options, api.Option{ID: option.Label, Label: option.Label, Description: option.Description})
		}
		question.Asks = append(question.Asks, ask)
	}
	answers := map[string]string{}
	if question = s.ask(ctx, question); question.State == api.QuestionCancelled {
		return api.DecisionCancelled, answers
	}
	for _, answer := range question.Answers {
		words := answer.Options
		if answer.Text != "" {
			words = append(words[:len(words):len(words)], answer.Text)
		}
		answers[answer.Ask] = strings.Join(words, ", ")
	}
	return api.DecisionApproved, answers
}
