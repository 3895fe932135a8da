package agent

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// question is one that a harness is waiting on.
type question struct {
	item     *api.Item // nil unless the user is asked
	answered chan api.Question
}

// AnswerQuestion answers an open question. The first answer wins.
func (m *Manager) AnswerQuestion(ctx context.Context, id string, number int, answer api.AnswerQuestion) (api.AgentState, error) {
	if state, err := m.Get(ctx, id); err == nil && IsRemote(state.Agent) {
		return m.answerQuestionThere(ctx, state.Agent, number, answer)
	}
	return m.call(ctx, id, func(r *runner) error {
		// Prove that the database takes writes before the harness acts on the answer.
		if err := r.save(); err != nil {
			return err
		}
		i := slices.IndexFunc(r.questions, func(q *question) bool { return q.item.Number == number })
		if i < 0 {
			return api.Errorf(api.CodeRefused, "Item %d of agent %s is not an open question. It may have been answered, or its turn may have ended.", number, r.id)
		}
		q := r.questions[i]
		if err := checkAnswer(*q.item.Question, answer); err != nil {
			return err
		}
		if answer.State == api.QuestionAccepted {
			r.agent.Mode = ""
		}
		r.settle(q, answer)
		return r.save()
	})
}

func (m *Manager) answerQuestionThere(ctx context.Context, agent api.Agent, number int, answer api.AnswerQuestion) (state api.AgentState, err error) {
	ask := func() (err error) {
		var remote bool
		if state, remote, err = m.there(ctx, agent.ID, http.MethodPost, "/questions/"+strconv.Itoa(number), answer); !remote {
			return api.Errorf(api.CodeBusy, "The agent has just left %s, so nothing was answered. Try again.", agent.Host)
		}
		return err
	}
	if answer.State == api.QuestionAccepted {
		err = m.PutToWorkThere(ctx, agent, ask)
	} else {
		err = ask()
	}
	return state, err
}

func checkAnswer(q api.Question, answer api.AnswerQuestion) error {
	verdict := answer.State == api.QuestionAccepted || answer.State == api.QuestionRejected
	switch {
	case len(answer.Feedback) > api.MaxInlineBytes:
		return api.Errorf(api.CodeTooLarge, "The feedback is larger than the limit of 64 KiB. Send the rest as a message.")
	case q.Plan != "" && !verdict:
		return api.Errorf(api.CodeInvalid, "This is a plan. Accept it or reject it.")
	case q.Plan == "" && verdict:
		return api.Errorf(api.CodeInvalid, "This is a question, not a plan. Answer it or skip it.")
	case (answer.State == api.QuestionAnswered) != (len(answer.Answers) > 0):
		return api.Errorf(api.CodeInvalid, "Give answers when, and only when, the state is answered.")
	}
	left := slices.Clone(q.Asks)
	for _, a := range answer.Answers {
		i := slices.IndexFunc(left, func(ask api.Ask) bool { return ask.ID == a.Ask })
		if i < 0 {
			return api.Errorf(api.CodeInvalid, "The question has no part %q, or it is answered twice.", a.Ask)
		}
		if err := checkPart(left[i], a); err != nil {
			return err
		}
		left = slices.Delete(left, i, i+1)
	}
	return nil
}

func checkPart(ask api.Ask, answer api.Answer) error {
	name := api.OneLine(ask.Text, shortTitleRunes)
	switch {
	case len(answer.Text) > api.MaxInlineBytes:
		return api.Errorf(api.CodeTooLarge, "The answer to %q is larger than the limit of 64 KiB. Send the rest as a message.", name)
	case len(answer.Options) == 0 && strings.TrimSpace(answer.Text) == "":
		return api.Errorf(api.CodeInvalid, "The answer to %q is empty. Answer it, or leave it out.", name)
	case len(answer.Options) > 1 && !ask.Multiple:
		return api.Errorf(api.CodeInvalid, "%q takes only one option.", name)
	case answer.Text != "" && !ask.FreeText:
		return api.Errorf(api.CodeInvalid, "%q takes only its own options. Choose one, or skip it and send a message.", name)
	}
	for _, id := range answer.Options {
		if !slices.ContainsFunc(ask.Options, func(option api.Option) bool { return option.ID == id }) {
			return api.Errorf(api.CodeInvalid, "%q has no option %q.", name, id)
		}
	}
	return nil
}

func (s sink) Ask(ctx context.Context, asked api.Question) api.Question {
	q := &question{answered: make(chan api.Question, 1)}
	s.r.post(func() { s.r.openQuestion(q, asked) })
	select {
	case answered := <-q.answered:
		return answered
	case <-ctx.Done():
		s.r.post(func() { s.r.settle(q, unanswered) })
	case <-s.r.quit:
	}
	asked.State = api.QuestionCancelled
	return asked
}

var unanswered = api.AnswerQuestion{State: api.QuestionCancelled}

func (r *runner) openQuestion(q *question, asked api.Question) {
	if r.turn == nil || r.turn.ctx.Err() != nil {
		asked.State = api.QuestionCancelled
		q.answered <- asked
		return
	}
	asked.State, asked.Plan = api.QuestionOpen, api.Clip(asked.Plan, api.MaxPromptBytes)
	q.item = r.transcript.add(api.Item{Kind: api.ItemQuestion, Question: &asked})
	r.questions = append(r.questions, q)
	r.showWaiting()
}

func (r *runner) settle(q *question, answer api.AnswerQuestion) {
	i := slices.Index(r.questions, q)
	if i < 0 {
		return
	}
	r.questions = slices.Delete(r.questions, i, i+1)
	shown := q.item.Question
	shown.State, shown.Answers, shown.Feedback = answer.State, answer.Answers, answer.Feedback
	r.transcript.edited(q.item)
	q.answered <- *shown
	r.showWaiting()
}

func describeQuestion(q api.Question) string {
	if q.Plan != "" || len(q.Asks) == 0 {
		return "Has a plan for you to review"
	}
	return api.OneLine("Asks: "+q.Asks[0].Text, maxActivityRunes)
}
