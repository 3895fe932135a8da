package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func TestATurnIsRecordedAsItems(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("think Hmm.", "plan Read|Write|Test", "read README.md", "write a.txt hello", "say Done.", "cost 0.25")

	var kinds []api.ItemKind
	for i, item := range must(w.c.Items(w.Ctx, agent.ID, 0))(t).Items {
		assert.Equal(t, i+1, item.Number)
		assert.False(t, item.Unsettled())
		kinds = append(kinds, item.Kind)
	}
	assert.Equal(t, []api.ItemKind{api.ItemPrompt, api.ItemThought, api.ItemPlan, api.ItemTool, api.ItemTool, api.ItemMessage, api.ItemResult}, kinds)
	assert.Equal(t, "hello\n", w.checkout(agent).Read("a.txt"))
	assert.False(t, w.repo.Exists("a.txt"))
	assert.Equal(t, 1, agent.Checkouts[0].Changes.Files)
	assert.Equal(t, "small", agent.Model)
	assert.True(t, agent.Unread)

	w.send(agent.ID, "cost 0.5")
	assert.InDelta(t, 0.75, *w.expect(agent.ID, api.StatusDone).Usage.CostUSD, 1e-9)
	assert.Nil(t, w.finish("say free").Usage.CostUSD, "an unreported cost is unknown, not zero")
}

func TestFiftyThousandChunksArriveWholeAndInOrder(t *testing.T) {
	w := newWorld(t)
	var want strings.Builder
	for i := 1; i <= 50_000; i++ {
		want.WriteString(strconv.Itoa(i) + " ")
	}
	started := must(w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "chunks 50000"}))(t)
	started.Cursor = 0

	var streamed strings.Builder
	var seq int64
	ended := must(w.c.Wait(w.Ctx, started, func(event api.Event) {
		seq++
		require.Equal(t, seq, event.Seq)
		if event.Item != nil && event.Item.Kind == api.ItemMessage {
			streamed.WriteString(event.Item.Text)
		} else if event.Appended != nil {
			streamed.WriteString(event.Appended.Text)
		}
	}))(t)

	require.Equal(t, api.StatusDone, ended.Agent.Status)
	assert.True(t, want.String() == streamed.String(), "the stream differs")
	assert.True(t, want.String() == w.lastSaid(ended.Agent.ID), "the stored reply differs")
	assert.Less(t, seq, int64(25_000), "chunks are not being joined into fewer events")
}

func TestOneChunkPastTheLineLimitArrivesWholeInSmallEvents(t *testing.T) {
	w := newWorld(t)
	const size = 11 << 20
	agent := w.finish("huge " + strconv.Itoa(size))
	assert.Equal(t, size, len(w.lastSaid(agent.ID)))
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: agent.ID}) {
		require.NoError(t, err)
		if event.Appended != nil {
			require.LessOrEqual(t, len(event.Appended.Text), api.MaxInlineBytes)
		}
	}
}

func TestLongToolOutputIsFetchedOnDemand(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("huge-output 300000")
	item := w.items(agent.ID, api.ItemTool)[0]
	assert.Equal(t, api.MaxInlineBytes, len(item.Tool.Output))
	assert.Equal(t, 300000, item.Tool.OutputBytes)

	var whole strings.Builder
	require.NoError(t, w.c.Output(w.Ctx, agent.ID, item.Number, &whole))
	assert.Equal(t, 300000, whole.Len())
	requireCode(t, api.CodeNotFound, w.c.Output(w.Ctx, agent.ID, 1, &whole))
}

func TestQueuedMessagesRunInOrderWithNoDoneBetween(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	id := w.start(wait, "say one").ID
	w.send(id, "say two")
	unwanted := w.send(id, "say never").Queue[1]
	assert.Len(t, w.send(id, "say three").Queue, 3)
	must(w.c.Unqueue(w.Ctx, id, unwanted.ID))(t)
	open()

	agent := w.expect(id, api.StatusDone)
	assert.Equal(t, []string{"one", "two", "three"}, w.texts(id, api.ItemMessage))
	assert.Equal(t, 3, agent.Turns)
	assert.Empty(t, agent.Queue)
	_, err := w.c.Unqueue(w.Ctx, id, unwanted.ID)
	requireCode(t, api.CodeNotFound, err)
}

func TestStopKeepsTheQueueAndACorrectionGoesFirst(t *testing.T) {
	w := newWorld(t)
	id := w.start("say begun", "wait").ID
	w.untilSaid(id, "begun")
	w.send(id, "say queued")

	stopped := must(w.c.Stop(w.Ctx, id))(t).Agent
	assert.Equal(t, api.StatusStopped, stopped.Status)
	assert.Len(t, stopped.Queue, 1)

	w.send(id, "say correction")
	w.expect(id, api.StatusDone)
	assert.Equal(t, []string{"begun", "correction", "queued"}, w.texts(id, api.ItemMessage))
}

func TestACorrectionSentDuringAStopRuns(t *testing.T) {
	w := newWorld(t)
	id := w.start("ignore-cancel", "say deaf", "wait").ID
	w.untilSaid(id, "deaf")
	stop := w.Command("stop", id)
	require.NoError(t, stop.Start())
	w.until(id, func(a api.Agent) bool { return a.Activity == "Stopping" })

	w.Run("send", id, "say correction")
	assert.Equal(t, "correction", w.lastSaid(id))
	assert.NoError(t, stop.Wait())
}

func TestTheModelCanChangeBetweenTurns(t *testing.T) {
	w := newWorld(t)
	models := must(w.c.Models(w.Ctx, "scripted"))(t)
	assert.Equal(t, "small", models.Default)
	assert.Len(t, models.Models, 2)

	for flag, choices := range map[string]string{"--model=enormous": "small, large", "--mode=plam": "agent, plan, ask"} {
		run := w.Command("run", "--trust", "--workspace", w.repo.Dir, flag, "model")
		said, _ := run.CombinedOutput()
		assert.Equal(t, 2, run.ProcessState.ExitCode(), flag)
		assert.Contains(t, string(said), choices)
	}
	assert.JSONEq(t, "[]", w.Run("list", "--json"))

	id := w.finish("say ready").ID
	_, err := w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Mode: new("plam")})
	requireCode(t, api.CodeInvalid, err)
	must(w.c.UpdateAgent(w.Ctx, id, api.UpdateAgent{Model: new("enormous")}))(t)
	must(w.c.Send(w.Ctx, id, api.SendMessage{Text: "model"}))(t)
	assert.Contains(t, w.expect(id, api.StatusFailed).Error.Message, "small, large")

	w.Run("continue", id, "--model", "large")
	assert.Equal(t, "large", w.lastSaid(id), "a request that never reached the harness is sent again as it was")
}

func TestAgentsPastTheLimitWaitInOrder(t *testing.T) {
	w := newWorld(t)
	limited := scriptedSettings(t)
	limited["maxWorkingAgents"] = 1
	w.WriteSettings(limited)

	waitFirst, openFirst := w.gate()
	waitSecond, openSecond := w.gate()
	first, second, dropped, third := w.start(waitFirst), w.start("say in", waitSecond), w.start("say never"), w.start("say last")
	assert.Equal(t, api.StatusWaiting, second.Status)
	assert.Empty(t, w.changed(second.ID, api.ScopeTurn))
	assert.Equal(t, api.StatusStopped, must(w.c.Stop(w.Ctx, dropped.ID))(t).Agent.Status)

	openFirst()
	w.expect(first.ID, api.StatusDone)
	w.untilSaid(second.ID, "in")
	assert.Equal(t, api.StatusWaiting, must(w.c.Agent(w.Ctx, third.ID))(t).Agent.Status)
	openSecond()
	w.expect(third.ID, api.StatusDone)
	assert.Empty(t, w.texts(dropped.ID, api.ItemMessage))
}
