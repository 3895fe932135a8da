package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// nextTurn runs one more turn to its end.
func (w *world) nextTurn(id string, steps ...string) api.Agent {
	w.t.Helper()
	w.send(id, steps...)
	return w.expect(id, api.StatusDone)
}

func (w *world) rewound(id string, request api.Rewind) api.AgentOperation {
	w.t.Helper()
	done := must(w.c.Rewind(w.Ctx, id, request))(w.t)
	require.NotNil(w.t, done.Operation)
	return done
}

func TestTheHarnessIsToldOfARewindOrForgetsTheTurns(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write notes.txt first")
	w.nextTurn(agent.ID, "write notes.txt second")
	work := w.checkout(agent)

	w.rewound(agent.ID, api.Rewind{Turn: 1})
	assert.Equal(t, "first\n", work.Read("notes.txt"))
	w.nextTurn(agent.ID, "briefing")
	assert.Contains(t, w.lastSaid(agent.ID), "rewound the files to how they were after turn 1")
	assert.Contains(t, w.lastSaid(agent.ID), work.Path("notes.txt"))

	w.nextTurn(agent.ID, "write extra.txt fourth")
	done := w.rewound(agent.ID, api.Rewind{Turn: 1, Conversation: true})
	assert.Equal(t, []int{2, 3, 4}, done.Agent.RewoundTurns)
	assert.Equal(t, 1, done.Agent.Checkouts[0].Changes.Files)
	w.nextTurn(agent.ID, "What do you know?")
	assert.Contains(t, w.lastSaid(agent.ID), "write notes.txt first")
	assert.NotContains(t, w.lastSaid(agent.ID), "second")

	must(w.c.Undo(w.Ctx, done.Operation.ID))(t)
	assert.Equal(t, "fourth\n", work.Read("extra.txt"))
	assert.Empty(t, w.nextTurn(agent.ID, "And now?").RewoundTurns)
	assert.Contains(t, w.lastSaid(agent.ID), "write notes.txt second")
}

func TestPreviewsWorkAndRewindIsRefusedDuringATurn(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	shared := w.startWith(api.StartAgent{Checkout: api.CheckoutMain, Title: "Slow", Prompt: script("write slow.txt x", "say waiting", wait)})
	w.untilSaid(shared.ID, "waiting")
	isolated := w.finish("write isolated.txt x")
	quick := w.expect(w.startWith(api.StartAgent{Checkout: api.CheckoutMain, Title: "Quick", Prompt: "write quick.txt x"}).ID, api.StatusDone)

	assert.Len(t, must(w.c.PreviewApply(w.Ctx, isolated.ID))(t).Files, 1)
	assert.Contains(t, must(w.c.PreviewRewind(w.Ctx, shared.ID, 0))(t).Warnings[0], "Stop it before you rewind")
	_, err := w.c.Rewind(w.Ctx, shared.ID, api.Rewind{})
	requireCode(t, api.CodeBusy, err)

	open()
	w.expect(shared.ID, api.StatusDone)
	preview := must(w.c.PreviewRewind(w.Ctx, shared.ID, 0))(t)
	assert.Equal(t, []api.FileRef{{Root: w.repo.Dir, Path: "quick.txt"}}, preview.Foreign)
	assert.Contains(t, strings.Join(preview.Warnings, "\n"), quick.Title)
}

func TestRewindFollowsAnAgentThatIsMovedAndPromoted(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("private.txt", "the user's\n")
	agent := w.expect(w.startWith(api.StartAgent{Checkout: api.CheckoutMain, Prompt: "write notes.txt first"}).ID, api.StatusDone)
	w.repo.Write("between.txt", "the user's too\n")
	w.nextTurn(agent.ID, "write notes.txt second")
	work := w.checkout(must(w.c.Move(w.Ctx, agent.ID, api.Move{To: "worktree"}))(t).Agent)
	users, moved := w.repo.Files(), work.Files()

	for _, turn := range []int{0, 1, 2} {
		assert.Equal(t, []api.OperationFile{{Root: w.repo.Dir, Path: "notes.txt", Status: []api.FileStatus{api.FileDeleted, api.FileAdded, api.FileModified}[turn]}},
			w.rewound(agent.ID, api.Rewind{Turn: turn}).Operation.Files)
	}
	assert.Equal(t, moved, work.Files())

	other := w.finish("write other.txt x")
	must(w.c.Promote(w.Ctx, agent.ID))(t)
	for _, id := range []string{agent.ID, other.ID} {
		_, err := w.c.Apply(w.Ctx, id, api.Apply{})
		assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "is promoted")
	}
	assert.Equal(t, 1, w.rewound(agent.ID, api.Rewind{Turn: 1}).Operation.FileCount)
	assert.Equal(t, "first\n", w.repo.Read("notes.txt"))
	must(w.c.Demote(w.Ctx, agent.ID, api.Demote{}))(t)
	assert.Equal(t, "first\n", work.Read("notes.txt"))
	assert.Equal(t, users, w.repo.Files())
}

func TestRewindLeavesFilesThatOnlyTheUsersBranchIgnores(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write notes.txt first")
	w.repo.Write(".gitignore", ".env\n")
	w.repo.Commit("Ignore secrets")
	w.repo.Write(".env", "secret\n")
	must(w.c.Promote(w.Ctx, agent.ID))(t)
	w.nextTurn(agent.ID, "write notes.txt second")

	w.rewound(agent.ID, api.Rewind{Turn: 1})
	assert.Equal(t, "first\nsecret\n", w.repo.Read("notes.txt")+w.repo.Read(".env"))

	work := w.checkout(must(w.c.Demote(w.Ctx, agent.ID, api.Demote{}))(t).Agent)
	w.rewound(agent.ID, api.Rewind{Turn: 2})
	assert.Equal(t, "second\n", work.Read("notes.txt"))
	assert.False(t, work.Exists(".env"))
}

func TestAFreshSessionIsNotToldOfAnEarlierRewind(t *testing.T) {
	w := newWorld(t)
	id := w.finish("write a.txt one").ID
	w.send(id, "write a.txt two")
	w.expect(id, api.StatusDone)
	must(w.c.Rewind(w.Ctx, id, api.Rewind{Turn: 1}))(t)
	must(w.c.Rewind(w.Ctx, id, api.Rewind{Turn: 0, Conversation: true}))(t)
	w.send(id, "Start again")
	w.expect(id, api.StatusDone)
	assert.Equal(t, "You said: Start again", w.lastSaid(id))
}
