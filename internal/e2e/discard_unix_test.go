//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestDiscardStopsTheAgentAndRunsItsTeardown(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".spinney/project.json", `{"teardown": ["echo down > torn.txt"]}`)
	w.repo.Commit("Teardown")
	pidFile := filepath.Join(t.TempDir(), "pid")
	must(w.c.ApproveSetup(w.Ctx, w.workspace.ID))(t)
	agent := w.start("write work.txt work", "spawn "+pidFile, "say ready", "wait")
	w.untilSaid(agent.ID, "ready")
	w.send(agent.ID, "say queued")

	discarded := w.discardAgent(agent.ID).Agent
	assert.Equal(t, api.StatusStopped, discarded.Status)
	assert.Len(t, discarded.Queue, 1)
	assert.Equal(t, "down\n", w.trashOf(discarded).Read("torn.txt"))
	assert.False(t, alive(t, pidFile))

	_, errSend := w.c.Send(w.Ctx, agent.ID, "say more")
	_, errChanges := w.c.Changes(w.Ctx, agent.ID, api.ScopeAll)
	_, errApply := w.c.Apply(w.Ctx, agent.ID, api.Apply{})
	for _, err := range []error{errSend, errChanges, errApply} {
		assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "spinney restore "+agent.ID)
	}
	assert.Equal(t, api.SetupDueAll, w.restoreAgent(agent.ID).Agent.Checkouts[0].Setup)
}
