//go:build unix

package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// snooze tries a longer wait if a slow machine let this one pass on the way.
func (w *world) snooze(id string, wait time.Duration) {
	w.t.Helper()
	update := api.UpdateAgent{SnoozedUntil: new(time.Now().Add(wait))}
	if isAwake(must(w.c.UpdateAgent(w.Ctx, id, update))(w.t).Agent) {
		w.snooze(id, 2*wait)
	}
}

func isAwake(agent api.Agent) bool { return agent.SnoozedUntil == nil }

func TestASnoozedAgentWakesUnreadOnTimeAlsoAfterARestart(t *testing.T) {
	w := newWorld(t)
	short, long := w.finish("say short"), w.finish("say long")
	w.snooze(long.ID, time.Second)
	w.snooze(long.ID, time.Hour)
	for _, restart := range []bool{false, true} {
		w.mark(short.ID, api.UpdateAgent{Unread: new(false), Settled: new(true)})
		w.snooze(short.ID, time.Second)
		if restart {
			w.killDaemon()
			w.c = w.Connect()
		}
		woken := w.until(short.ID, isAwake)
		assert.True(t, woken.Unread)
		assert.False(t, woken.Settled)
	}
	require.NotNil(t, must(w.c.Agent(w.Ctx, long.ID))(t).Agent.SnoozedUntil, "the later snooze replaced the earlier")

	_, err := w.c.UpdateAgent(w.Ctx, long.ID, api.UpdateAgent{Pinned: new(true), SnoozedUntil: new(time.Now().AddDate(2, 0, 0))})
	requireCode(t, api.CodeInvalid, err)
	archived := must(w.c.UpdateAgent(w.Ctx, long.ID, api.UpdateAgent{Archived: new(true)}))(t).Agent
	assert.Nil(t, archived.SnoozedUntil)
	assert.False(t, archived.Pinned, "a refused update changes nothing")
}

func TestASnoozeOutlastsATurnButNotAMessageOrAFailure(t *testing.T) {
	w := newWorld(t)
	first, openFirst := w.gate()
	agent := w.start(first)
	w.snooze(agent.ID, time.Hour)
	openFirst()
	assert.NotNil(t, w.expect(agent.ID, api.StatusDone).SnoozedUntil)

	second, openSecond := w.gate()
	assert.Nil(t, w.send(agent.ID, second, "fail no").SnoozedUntil)
	w.snooze(agent.ID, time.Hour)
	openSecond()
	assert.Nil(t, w.expect(agent.ID, api.StatusFailed).SnoozedUntil)
}

func TestAHarnessGetsMentionsInItsWorktreeAndItsCommandsAreListed(t *testing.T) {
	w := newWorld(t)
	inMain := "@" + filepath.Join(w.repo.Dir, "README.md")
	agent := w.finish("Look at " + inMain)
	own := "@" + filepath.Join(agent.Checkouts[0].Path, "README.md")
	assert.Equal(t, "You said: Look at "+own, w.lastSaid(agent.ID))

	busy, open := w.toolGate()
	w.send(agent.ID, `update {"sessionUpdate":"available_commands_update","availableCommands":[{"name":"review","description":"Review"}]}`, busy, "wait")
	w.untilInTool(agent.ID)
	w.steer(agent.ID, "And "+inMain)
	open()
	w.untilSaid(agent.ID, "Steered with: And "+own)

	want := []api.Command{{Name: "review", Description: "Review"}}
	assert.Equal(t, want, must(w.c.AgentConfig(w.Ctx, agent.ID))(t).HarnessCommands)
	assert.Equal(t, want, must(w.c.WorkspaceConfig(w.Ctx, w.workspace.ID, ""))(t).HarnessCommands)
	assert.Empty(t, must(w.c.WorkspaceConfig(w.Ctx, w.workspace.ID, "planner"))(t).HarnessCommands)
}
