package acp

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

// answering gives these answers in turn, and collects the questions.
func (f *fixture) answering(answers ...api.AnswerQuestion) *[]api.Question {
	var asked []api.Question
	f.sink.Answer = func(_ context.Context, question api.Question) api.Question {
		answer := answers[len(asked)]
		asked = append(asked, question)
		question.State, question.Answers, question.Feedback = answer.State, answer.Answers, answer.Feedback
		return question
	}
	return &asked
}

func answered(answers ...api.Answer) api.AnswerQuestion {
	return api.AnswerQuestion{State: api.QuestionAnswered, Answers: answers}
}

func TestAChoiceAndItsNoteAreOneAsk(t *testing.T) {
	f := started(t)
	asked := f.answering(answered(api.Answer{Ask: "question_0", Options: []string{"Red", "Blue"}, Text: "Green"}), api.AnswerQuestion{State: api.QuestionSkipped})
	f.play("question-many Which?|Red|Blue", "question Sure?|Yes")
	assert.Equal(t, "You answered: Red, Blue, GreenSkipped.", f.sink.Reply())
	assert.Equal(t, []api.Ask{{
		ID: "question_0", Text: "Which?", Multiple: true, FreeText: true, Options: []api.Option{{ID: "Red", Label: "Red"}, {ID: "Blue", Label: "Blue"}},
	}}, (*asked)[0].Asks)
}

func TestAFormKeepsItsOrderAndTypes(t *testing.T) {
	f := started(t)
	asked := f.answering(
		answered(api.Answer{Ask: "port", Text: "eighty"}),
		answered(api.Answer{Ask: "port", Text: "80"}, api.Answer{Ask: "live", Options: []string{"true"}}),
	)
	f.play(`request elicitation/create {"message":"Deploy","requestedSchema":{"properties":{"port":{"type":"integer"},"live":{"type":"boolean"}}}}`)
	assert.JSONEq(t, `{"action":"accept","content":{"port":80,"live":true}}`, f.sink.Reply())
	assert.Equal(t, "port", (*asked)[0].Asks[0].ID)
	assert.Contains(t, (*asked)[1].Title, "must be a number")

	f.play(`request elicitation/create {"mode":"url","message":"Sign in","url":"https://example.com"}`)
	assert.JSONEq(t, `{"action":"decline"}`, f.sink.Reply())
	assert.Regexp(t, "Sign in", f.notices())
}

func TestStopWithdrawsAQuestion(t *testing.T) {
	f := started(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.sink.Answer = func(ctx context.Context, question api.Question) api.Question {
		cancel()
		<-ctx.Done()
		return question
	}
	outcome, err := f.tryPlay(ctx, "question Sure?|Yes")
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)
	assert.Empty(t, f.notices())
}

func TestAPlanIsAQuestionAndItsFeedbackFollows(t *testing.T) {
	f := started(t, "-modes", "default,plan")
	asked := f.answering(api.AnswerQuestion{State: api.QuestionRejected, Feedback: "propose Two steps"}, api.AnswerQuestion{State: api.QuestionAccepted})
	require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Mode: api.ModePlan}))
	f.play("propose One step")
	assert.Equal(t, []api.Question{{State: api.QuestionOpen, Plan: "One step"}, {State: api.QuestionOpen, Plan: "Two steps"}}, *asked)
	assert.Regexp(t, `(?s)^Plan rejected.*I rejected the plan.*Plan accepted.$`, f.sink.Reply())
	assert.Empty(t, f.sink.Asked())
}

func TestARequestToLeavePlanModeIsAQuestionEvenWithNoPlan(t *testing.T) {
	f := started(t, "-modes", "default,plan")
	asked := f.answering(api.AnswerQuestion{State: api.QuestionAccepted})
	f.play(`request session/request_permission {"toolCall":{"toolCallId":"1","name":"ExitPlanMode","kind":"switch_mode","rawInput":{}},"options":[{"optionId":"yes","kind":"allow_once"}]}`)
	assert.Equal(t, []api.Question{{State: api.QuestionOpen, Plan: "No plan was written down."}}, *asked)
	assert.Empty(t, f.sink.Asked())
}

func TestOnlyTheProgramsOwnPlansAreWrittenUnasked(t *testing.T) {
	f, plans := newFixture(t), t.TempDir()
	require.NoError(t, os.Symlink(f.dir, plans+"/link"))
	f.config.Traits = func(string) Traits { return Traits{PlanDir: plans} }
	f.start("").play("write " + plans + "/plan.md x")
	assert.Empty(t, f.sink.Asked())
	f.play("write "+plans+"/link/a.md x", "write "+plans+"/run.sh x", "write "+plans+"/../b.md x", "write c.md x")
	assert.Len(t, f.sink.Asked(), 4)
}

func TestCursorsRequestsAreAnsweredUnderBothNames(t *testing.T) {
	for _, prefix := range []string{"", "_"} {
		t.Run("prefix "+prefix, func(t *testing.T) {
			f := started(t, "-modes", "agent,plan,ask")
			request := func(method, params string) string {
				f.play(fmt.Sprintf("request %scursor/%s %s", prefix, method, params))
				return f.sink.Reply()
			}
			asked := f.answering(answered(api.Answer{Ask: "q", Options: []string{"b"}}),
				api.AnswerQuestion{State: api.QuestionRejected, Feedback: "Shorter"}, api.AnswerQuestion{State: api.QuestionAccepted})
			assert.JSONEq(t, `{"outcome":{"outcome":"answered","answers":[{"questionId":"q","selectedOptionIds":["b"]}]}}`,
				request("ask_question", `{"questions":[{"id":"q","prompt":"Which?","options":[{"id":"a","label":"A"},{"id":"b","label":"B"}]}]}`))
			assert.Equal(t, "Which?", (*asked)[0].Asks[0].Text)
			assert.JSONEq(t, `{"outcome":{"outcome":"rejected","reason":"Shorter"}}`, request("create_plan", `{"plan":"Long"}`))

			require.NoError(t, f.session.Configure(t.Context(), harness.Choices{Mode: api.ModePlan}))
			assert.Equal(t, `{"outcome":{"outcome":"accepted"}}You said: I accepted the plan. Carry it out.`,
				request("create_plan", `{"plan":"Short","todos":[{"id":"1","content":"One"},{"id":"2","content":"Two"}]}`))
			f.play("mode")
			assert.Equal(t, "agent", f.sink.Reply())

			assert.Contains(t, request("update_todos", `{"merge":true,"todos":[{"id":"1","status":"completed"},{"id":"2","status":"cancelled"}]}`), "accepted")
			assert.Equal(t, []harness.Plan{{Entries: []api.PlanEntry{{Text: "One", Status: "completed"}}}}, harnesstest.All[harness.Plan](f.sink))
			f.play(`noise {"jsonrpc":"2.0","method":"` + prefix + `cursor/update_todos","params":{"todos":[{"id":"3","content":"Three"}]}}`)
			assert.Equal(t, []harness.Plan{{Entries: []api.PlanEntry{{Text: "Three", Status: "pending"}}}}, harnesstest.All[harness.Plan](f.sink))
		})
	}
}
