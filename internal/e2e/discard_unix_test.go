//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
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

	_, errSend := w.c.Send(w.Ctx, agent.ID, api.SendMessage{Text: "say more"})
	_, errChanges := w.c.Changes(w.Ctx, agent.ID, api.ScopeAll)
	_, errApply := w.c.Apply(w.Ctx, agent.ID, api.Apply{})
	for _, err := range []error{errSend, errChanges, errApply} {
		assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "spinney restore "+agent.ID)
	}
	assert.Equal(t, api.SetupDueAll, w.restoreAgent(agent.ID).Agent.Checkouts[0].Setup)
}

func TestASetupThatRunsAgainDoesNotTakeTheOnlyCopyOfAnIgnoredFile(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitignore", ".env\n")
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["echo template > .env"]}`)
	w.repo.Write(".spinney/project.json", `{"teardown": ["true"]}`)
	w.repo.Commit("Setup")
	must(w.c.ApproveSetup(w.Ctx, w.workspace.ID))(t)
	agent := w.finish("write .env edited")

	w.discardAgent(agent.ID)
	restore := w.restoreAgent(agent.ID).Operation
	w.send(agent.ID, "say back")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, "template\n", w.checkout(agent).Read(".env"))
	copies := gitrepo.At(t, filepath.Join(w.Dir, "trash", restore.ID+".before-setup"))
	assert.Contains(t, strings.Join(restore.Warnings, "\n"), copies.Dir)
	assert.Zero(t, w.gc().TrashEmptied)
	assert.Equal(t, "edited\n", copies.Read(".env"))
	assert.Equal(t, 1, w.emptyTrash().TrashEmptied)
	assert.NoDirExists(t, copies.Dir)
}
