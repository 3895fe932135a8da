package e2e

import (
	"bytes"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

const onePixel = "\x89PNG\r\n\x1a\n and so on"

// setSettings writes the scripted harnesses' settings, with more.
func (w *world) setSettings(more map[string]any) {
	settings := scriptedSettings(w.t)
	maps.Copy(settings, more)
	w.WriteSettings(settings)
}

// toolGate is gate for a step that shows as a running tool call.
func (w *world) toolGate() (step string, open func()) {
	step, open = w.gate()
	return "busy" + strings.TrimPrefix(step, "wait"), open
}

func (w *world) untilInTool(id string) {
	w.t.Helper()
	w.until(id, func(api.Agent) bool {
		tools := w.items(id, api.ItemTool)
		return len(tools) > 0 && tools[len(tools)-1].Unsettled()
	})
}

func (w *world) steer(id, text string) api.Agent {
	w.t.Helper()
	return must(w.c.Send(w.Ctx, id, api.SendMessage{Text: text, Steer: true}))(w.t).Agent
}

func previews(agent api.Agent) (texts []string) {
	for _, message := range agent.Queue {
		texts = append(texts, message.Preview)
	}
	return texts
}

func TestSteeringJoinsTheTurnOrElseGoesFirst(t *testing.T) {
	w := newWorld(t)
	busy, open := w.toolGate()
	agent := w.start(busy, "say finished")
	deaf := w.startWith(api.StartAgent{Prompt: script(busy, "say finished"), Harness: "unsteerable"})
	for _, id := range []string{agent.ID, deaf.ID} {
		w.untilInTool(id)
		w.send(id, "say queued")
		w.steer(id, "say left")
	}
	steering := w.steer(agent.ID, "say right")
	assert.Equal(t, []string{"say left", "say right", "say queued"}, previews(steering))
	assert.True(t, steering.Queue[0].Steering)
	_, err := w.c.Unqueue(w.Ctx, agent.ID, steering.Queue[0].ID)
	requireCode(t, api.CodeRefused, err)
	waiting := w.steer(deaf.ID, "say right")
	assert.Equal(t, previews(steering), previews(waiting))
	assert.False(t, waiting.Queue[0].Steering)

	open()
	assert.Equal(t, 4, w.expect(deaf.ID, api.StatusDone).Turns)
	assert.Equal(t, []string{"finished", "left", "right", "queued"}, w.texts(deaf.ID, api.ItemMessage))
	assert.Equal(t, 2, w.expect(agent.ID, api.StatusDone).Turns)
	assert.Equal(t, api.ToolDone, w.items(agent.ID, api.ItemTool)[0].Tool.Status, "the tool call was not cut off")
	assert.Subset(t, w.texts(agent.ID, api.ItemMessage), []string{"left", "right", "finished", "queued"})
	for i, prompt := range w.items(agent.ID, api.ItemPrompt) {
		assert.Equal(t, i == 1 || i == 2, prompt.Steered, prompt.Text)
	}
}

func TestASteeringMessageThatWasNotTakenStaysQueued(t *testing.T) {
	w := newWorld(t)
	agent := w.start("say begun", "wait")
	w.untilSaid(agent.ID, "begun")
	w.steer(agent.ID, "say late")
	stopped := must(w.c.Stop(w.Ctx, agent.ID))(t).Agent
	require.Len(t, stopped.Queue, 1)
	assert.False(t, stopped.Queue[0].Steering)

	must(w.c.UpdateMessage(w.Ctx, agent.ID, stopped.Queue[0].ID, api.UpdateMessage{Steer: true}))(t)
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, []string{"begun", "late"}, w.texts(agent.ID, api.ItemMessage))
}

func TestAPausedAgentAndItsEditedQueueSurviveARestart(t *testing.T) {
	w := newWorld(t)
	busy, open := w.toolGate()
	paused, idle := w.start(busy, "wait"), w.finish("say hi")
	w.untilInTool(paused.ID)
	w.send(paused.ID, "say one")
	w.send(paused.ID, "say two")
	queue := must(w.c.Send(w.Ctx, paused.ID, api.SendMessage{Text: "images", Attachments: []api.Upload{{Name: "a.png", Data: []byte(onePixel)}}}))(t).Agent.Queue
	must(w.c.UpdateMessage(w.Ctx, paused.ID, queue[1].ID, api.UpdateMessage{Text: new("say 2\nsay too"), Position: new(0)}))(t)
	must(w.c.UpdateMessage(w.Ctx, paused.ID, queue[0].ID, api.UpdateMessage{Position: new(99)}))(t)

	done := make(chan api.AgentsChanged)
	go func() {
		changed, err := w.c.PauseAll(w.Ctx)
		assert.NoError(t, err)
		done <- changed
	}()
	w.until(paused.ID, func(a api.Agent) bool { return strings.HasPrefix(a.Activity, "Pausing") })
	open()
	changed := <-done
	require.Len(t, changed.Agents, 1)
	assert.Equal(t, &api.Pause{Reason: api.PauseUser}, changed.Agents[0].Pause)
	assert.Equal(t, api.ToolDone, w.items(paused.ID, api.ItemTool)[0].Tool.Status, "the tool call was not cut off")

	interrupted := w.start("say begun", "wait")
	w.untilSaid(interrupted.ID, "begun")
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	assert.Equal(t, []string{"say 2 say too", "images", "say one"}, previews(w.expect(paused.ID, api.StatusStopped)))
	assert.Equal(t, "say 2\nsay too", must(w.c.Message(w.Ctx, paused.ID, queue[1].ID))(t).Text)
	var image bytes.Buffer
	require.NoError(t, w.c.Attachment(w.Ctx, paused.ID, queue[2].Attachments[0].ID, &image))
	assert.Equal(t, onePixel, image.String())
	requireCode(t, api.CodeNotFound, w.c.Attachment(w.Ctx, paused.ID, "../../../token", &image))

	assert.Len(t, must(w.c.ContinueAll(w.Ctx))(t).Agents, 2)
	w.expect(interrupted.ID, api.StatusDone)
	assert.Nil(t, w.expect(paused.ID, api.StatusDone).Pause)
	assert.Equal(t, []string{"2", "too", "Images: image/png of 18 bytes", "one"}, w.texts(paused.ID, api.ItemMessage)[1:])
	assert.Equal(t, 1, w.expect(idle.ID, api.StatusDone).Turns)
}

func TestASideQuestionChangesNothingAndIsNotRemembered(t *testing.T) {
	w := newWorld(t)
	for harness, forks := range map[string]bool{"scripted": true, "unsteerable": false} {
		wait, open := w.gate()
		agent := w.startWith(api.StartAgent{Prompt: script("say the word is plum", wait), Harness: harness, Permissions: api.PermissionsAuto})
		w.untilSaid(agent.ID, "the word is plum")
		before := must(w.c.Items(w.Ctx, agent.ID, 0))(t).Items

		answer := must(w.c.AskAside(w.Ctx, agent.ID, script("recall", "write aside.txt x", "run echo x > ran.txt", "cost 0.25")))(t)
		assert.Equal(t, forks, answer.Forked)
		assert.Contains(t, answer.Answer, "the word is plum")
		assert.Equal(t, 2, strings.Count(answer.Answer, "Denied."))
		assert.Empty(t, w.checkout(agent).Git("status", "--porcelain"))
		assert.Equal(t, before, must(w.c.Items(w.Ctx, agent.ID, 0))(t).Items)
		during := must(w.c.Agent(w.Ctx, agent.ID))(t).Agent
		assert.Equal(t, api.StatusWorking, during.Status)
		assert.InDelta(t, 0.25, during.Usage.Dollars(), 1e-9)

		open()
		w.send(agent.ID, "recall")
		w.expect(agent.ID, api.StatusDone)
		assert.NotContains(t, w.lastSaid(agent.ID), "aside.txt")
	}
}

func TestQuestionsAndPlansWaitForTheUser(t *testing.T) {
	w := newWorld(t)
	agent := w.startWith(api.StartAgent{Prompt: script("question Which?|Red|Blue", "propose Paint it", "write a.txt x", "question Sure?|Yes"), Harness: "planner", Mode: api.ModePlan})
	open := func() api.Item {
		assert.True(t, w.expect(agent.ID, api.StatusNeedsYou).Asking)
		return must(w.c.Questions(w.Ctx, agent.ID))(t).Items[0]
	}
	answer := func(item api.Item, answer api.AnswerQuestion) error {
		_, err := w.c.AnswerQuestion(w.Ctx, agent.ID, item.Number, answer)
		return err
	}
	item := open()
	ask := item.Question.Asks[0]
	for _, wrong := range [][]api.Answer{
		nil, {{Ask: "other", Text: "x"}}, {{Ask: ask.ID}}, {{Ask: ask.ID, Options: []string{"green"}}},
		{{Ask: ask.ID, Options: []string{ask.Options[0].ID, ask.Options[1].ID}}},
	} {
		requireCode(t, api.CodeInvalid, answer(item, api.AnswerQuestion{State: api.QuestionAnswered, Answers: wrong}))
	}
	requireCode(t, api.CodeInvalid, answer(item, api.AnswerQuestion{State: api.QuestionAccepted}))
	assert.Contains(t, w.Run("answer", agent.ID), "2. Blue")
	w.Run("answer", agent.ID, "2")
	requireCode(t, api.CodeRefused, answer(item, api.AnswerQuestion{State: api.QuestionSkipped}))

	assert.Equal(t, "Paint it", open().Question.Plan)
	w.Run("answer", agent.ID, "accept")
	open()
	assert.Empty(t, must(w.c.Stop(w.Ctx, agent.ID))(t).Agent.Mode)
	assert.Equal(t, []string{"You answered: Blue", "Plan accepted."}, w.texts(agent.ID, api.ItemMessage)[:2])
	assert.True(t, w.checkout(agent).Exists("a.txt"), "an accepted plan lets it edit in the same turn")
	assert.Equal(t, api.QuestionCancelled, w.items(agent.ID, api.ItemQuestion)[2].Question.State)
}

func TestAPauseLosesNoPromptAndOutlastsAMove(t *testing.T) {
	w := newWorld(t)
	w.setSettings(map[string]any{"maxWorkingAgents": 1})
	waiting := w.finish("say hi")
	moved := w.startWith(api.StartAgent{Prompt: "busy", Checkout: api.CheckoutMain})
	w.untilInTool(moved.ID)
	require.Equal(t, api.StatusWaiting, w.send(waiting.ID, "say plum").Status)
	must(w.c.Pause(w.Ctx, waiting.ID))(t)

	var pausing sync.WaitGroup
	defer pausing.Wait()
	pausing.Go(func() {
		_, err := w.c.Pause(w.Ctx, moved.ID)
		assert.NoError(t, err)
	})
	w.until(moved.ID, func(a api.Agent) bool { return strings.HasPrefix(a.Activity, "Pausing") })
	must(w.c.Move(w.Ctx, moved.ID, api.Move{To: api.MoveToWorktree}))(t)
	assert.Equal(t, 1, w.expectPause(moved.ID, api.StatusStopped, api.PauseUser).Turns)
	must(w.c.ContinueLater(w.Ctx, moved.ID, api.ContinueLater{}))(t)
	assert.Nil(t, must(w.c.Stop(w.Ctx, moved.ID))(t).Agent.Pause, "Continue all leaves a stopped agent alone")

	w.send(waiting.ID, "say pear")
	w.expect(waiting.ID, api.StatusDone)
	assert.Equal(t, []string{"hi", "plum", "pear"}, w.texts(waiting.ID, api.ItemMessage))
}

func (w *world) expectPause(id string, status api.Status, reason api.PauseReason) api.Agent {
	w.t.Helper()
	agent := w.expect(id, status)
	require.NotNil(w.t, agent.Pause)
	require.Equal(w.t, reason, agent.Pause.Reason)
	return agent
}
