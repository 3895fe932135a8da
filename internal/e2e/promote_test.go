package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestAWorkingAgentIsPromotedAndCarriesOnInTheMainCheckout(t *testing.T) {
	w := newWorld(t)
	w.makeDirty()
	user := w.repo.State()
	agent := w.start("write first.txt one", "say halfway", "wait")
	w.untilSaid(agent.ID, "halfway")
	w.send(agent.ID, "say queued")

	promoted := must(w.c.Promote(w.Ctx, agent.ID))(t).Agent
	assert.Equal(t, w.repo.Dir, promoted.Checkouts[0].Path)
	assert.Equal(t, 3, w.expect(agent.ID, api.StatusDone).Turns, "the stopped turn, its continuation and the queue")
	said := w.texts(agent.ID, api.ItemMessage)
	assert.Contains(t, said[len(said)-2], w.repo.Dir, "the harness is told of its new folder")
	assert.Equal(t, "queued", said[len(said)-1], "and only once")
	assert.Contains(t, strings.Join(w.texts(agent.ID, api.ItemNotice), "\n"), "started afresh")

	w.send(agent.ID, "write second.txt two", "cwd")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, w.repo.Dir, w.lastSaid(agent.ID))
	assert.Equal(t, []string{"first.txt", "second.txt"}, w.changed(agent.ID, api.ScopeAll))
	assert.Equal(t, 2, must(w.c.Commit(w.Ctx, agent.ID, "Both"))(t).Commits[0].Files)

	w.Run("daemon", "stop")
	w.c = w.Connect()
	must(w.c.Demote(w.Ctx, agent.ID, api.Demote{}))(t)
	now := w.repo.State()
	now.Refs = user.Refs // the agent's branch is new
	assert.Equal(t, user, now)
	assert.Equal(t, "Both", w.checkout(agent).Git("log", "-1", "--format=%s"))
	assert.Empty(t, w.checkout(agent).Git("status", "--porcelain"))
}

func TestATurnThatWaitsDuringAPromoteRunsInTheNewPlace(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxWorkingAgents"] = 1
	agent := w.finish("say ready")
	w.WriteSettings(settings)
	must(w.c.Settings(w.Ctx))(t)
	step, open := w.gate()
	w.untilSaid(w.start("say busy", step).ID, "busy")
	require.Equal(t, api.StatusWaiting, w.send(agent.ID, "cwd").Status)

	must(w.c.Promote(w.Ctx, agent.ID))(t)
	open()
	assert.Equal(t, 2, w.expect(agent.ID, api.StatusDone).Turns, "it had no need to be stopped")
	assert.Equal(t, w.repo.Dir, w.lastSaid(agent.ID))
}

func TestAnUndoIsRefusedWhileTheCheckoutHoldsAnotherAgentsFiles(t *testing.T) {
	w := newWorld(t)
	applied, promoted := w.finish("write a.txt same"), w.finish("write a.txt same")
	apply := must(w.operations()["apply"](applied.ID))(t)
	must(w.c.Promote(w.Ctx, promoted.ID))(t)
	_, err := w.c.Undo(w.Ctx, apply.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "Demote it")
	assert.True(t, w.repo.Exists("a.txt"))

	w.undo("latest")
	w.undo(apply.ID)
	assert.False(t, w.repo.Exists("a.txt"))
}

func TestAnotherAgentOfTheMainCheckoutDoesNotTakeThePromotedOnesWork(t *testing.T) {
	w := newWorld(t)
	promoted := w.finish("write promoted.txt one")
	other := w.finishWith(api.StartAgent{Checkout: api.CheckoutMain, Prompt: "write other.txt two"})
	must(w.c.Promote(w.Ctx, promoted.ID))(t)
	_, diff := w.c.Changes(w.Ctx, other.ID, api.ScopeAll)
	_, commit := w.c.Commit(w.Ctx, other.ID, "Not mine")
	for _, err := range []error{diff, commit} {
		assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "parked with yours")
	}
	w.send(other.ID, "say hello")
	w.expect(other.ID, api.StatusDone)
	assert.Contains(t, strings.Join(w.texts(other.ID, api.ItemNotice), " "), "is promoted in this checkout")

	must(w.c.Demote(w.Ctx, promoted.ID, api.Demote{}))(t)
	assert.Equal(t, []string{"other.txt"}, w.changed(other.ID, api.ScopeAll))
}

func TestParkedWorkOutlivesTheRetentionWhicheverOperationHoldsIt(t *testing.T) {
	w := newWorld(t)
	first, second := w.finish("write first.txt one"), w.finish("write second.txt two")
	w.makeDirty()
	user := w.repo.State()
	must(w.c.Promote(w.Ctx, first.ID))(t)
	must(w.c.Promote(w.Ctx, second.ID))(t)
	w.undo("latest")
	settings := scriptedSettings(t)
	settings["snapshotRetentionDays"] = 0
	w.WriteSettings(settings)
	assert.Positive(t, must(w.c.Cleanup(w.Ctx))(t).SnapshotsExpired)
	w.repo.Git("gc", "--quiet", "--prune=now")
	must(w.c.Demote(w.Ctx, first.ID, api.Demote{}))(t)
	assert.Equal(t, user, w.repo.State())
}
