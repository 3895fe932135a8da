package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestAHarnessThatDiesIsRestartedABoundedNumberOfTimes(t *testing.T) {
	w := newWorld(t)
	once, always := w.start("say begun", "crash"), w.start("crash")
	assert.Equal(t, 1, w.expect(once.ID, api.StatusDone).Turns)
	assert.Contains(t, w.texts(once.ID, api.ItemNotice)[0], "starting it again (1 of 2).\nscripted crash")
	assert.Contains(t, w.lastSaid(once.ID), "carry on from there. The request was:\n\n> say begun")

	always = w.expect(always.ID, api.StatusFailed)
	assert.Contains(t, always.Error.Output, "scripted crash")
	assert.Zero(t, always.Usage.Turns, "a prompt that got no answer uses up no turn")
	assert.Equal(t, 2, strings.Count(strings.Join(w.texts(always.ID, api.ItemNotice), ""), "starting it again"))
}

func TestASilentOrRepeatingAgentIsFlaggedUntilItMovesOn(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	stalled := func(kind api.StallKind) func(api.Agent) bool {
		return func(a api.Agent) bool { return a.Stall != nil && a.Stall.Kind == kind }
	}
	circling := w.start(strings.Repeat("read README.md\n", 4)+wait, "huge-output 3", "wait")
	assert.Contains(t, w.until(circling.ID, stalled(api.StallRepeating)).Stall.Detail, "README.md")
	open()
	assert.Equal(t, api.StatusWorking, w.until(circling.ID, func(a api.Agent) bool { return a.Stall == nil }).Status)

	w.setSettings(map[string]any{"stallMinutes": 0.002})
	silent := w.start("wait")
	assert.Equal(t, api.StatusWorking, w.until(silent.ID, stalled(api.StallSilent)).Status)
	assert.Nil(t, must(w.c.Stop(w.Ctx, silent.ID))(t).Agent.Stall)
	w.finish(`update {"sessionUpdate":"tool_call","toolCallId":"","title":"Look","kind":"read","status":"completed"}`)
}

func TestAtALimitAnAgentWaitsOrSwitchesWithItsConversation(t *testing.T) {
	w := newWorld(t)
	limited := w.expectPause(w.start("say the word is plum", "limit 3600").ID, api.StatusFailed, api.PauseUsageLimit)
	require.NotNil(t, limited.Error.RetryAt)
	assert.Len(t, must(w.c.ContinueAll(w.Ctx))(t).Refused, 1, "its limit has not lifted")
	set := must(w.c.ContinueLater(w.Ctx, limited.ID, api.ContinueLater{}))(t).Agent
	assert.Equal(t, api.StatusWaiting, set.Status)
	assert.True(t, limited.Error.RetryAt.Equal(*set.Pause.ResumeAt))
	queued := w.send(limited.ID, "say later")
	assert.Equal(t, set.Pause, queued.Pause, "a message waits for the resume")
	must(w.c.Unqueue(w.Ctx, limited.ID, queued.Queue[0].ID))(t)
	assert.Equal(t, limited.Error, must(w.c.PauseAll(w.Ctx))(t).Agents[0].Error, "a pause does not forget the limit")
	must(w.c.ContinueLater(w.Ctx, limited.ID, api.ContinueLater{}))(t)
	assert.Equal(t, limited.Pause, must(w.c.Stop(w.Ctx, limited.ID))(t).Agent.Pause)
	w.Run("continue", limited.ID, "--harness", "forgetful")
	assert.Contains(t, w.lastSaid(limited.ID), "You said:\n> the word is plum")

	down := w.expectPause(w.start("say begun", "outage").ID, api.StatusFailed, api.PauseOutage)
	must(w.c.ContinueLater(w.Ctx, down.ID, api.ContinueLater{At: new(time.Now().Add(time.Second))}))(t)
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	assert.Equal(t, 2, w.expect(down.ID, api.StatusDone).Turns)

	w.setSettings(map[string]any{"onLimit": map[string]any{"action": "wait"}})
	assert.Equal(t, 2, w.finish("say begun", "limit 2").Turns)
	w.setSettings(map[string]any{"onLimit": map[string]any{"action": "switch", "harness": "forgetful", "model": "large"}})
	switched := w.finish("say begun", "outage")
	assert.Equal(t, []string{"forgetful", "large"}, []string{switched.Harness, switched.Model})
	w.send(switched.ID, "outage")
	assert.Equal(t, 3, w.expectPause(switched.ID, api.StatusFailed, api.PauseOutage).Turns, "it has nowhere left to switch to")
}
