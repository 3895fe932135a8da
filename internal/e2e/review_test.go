package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestTheAgentHearsOfCommentsRevertsAndUpdates(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write kept.txt one", "write dropped.txt two")
	work := w.checkout(agent)
	must(w.c.Revert(w.Ctx, agent.ID, api.Revert{Files: []api.FileChoice{{Path: "dropped.txt"}}}))(t)
	w.repo.Write("base.txt", "new\n")
	w.repo.Commit("Moved on")
	updated := must(w.c.UpdateFromBase(w.Ctx, agent.ID, api.UpdateFromBase{}))(t)
	assert.Equal(t, 1, updated.Agent.Checkouts[0].Changes.Files)

	wait, open := w.gate()
	w.send(agent.ID, "briefing", wait)
	must(w.c.AddComment(w.Ctx, agent.ID, api.AddComment{Path: "kept.txt", Line: 1, Text: "write kept.txt better"}))(t)
	sent := must(w.c.SendComments(w.Ctx, agent.ID, api.SendComments{}))(t)
	must(w.c.Unqueue(w.Ctx, agent.ID, sent.Agent.Queue[0].ID))(t)
	assert.Nil(t, must(w.c.Review(w.Ctx, agent.ID))(t).Comments[0].SentAt, "the agent never saw it")
	assert.True(t, must(w.c.SendComments(w.Ctx, agent.ID, api.SendComments{}))(t).Queued)
	open()
	w.expect(agent.ID, api.StatusDone)
	assert.Regexp(t, `(?s)reverted some on purpose.*"dropped.txt".*merged the base branch.*"base.txt"`, script(w.texts(agent.ID, api.ItemMessage)...))
	assert.Equal(t, "better\n", work.Read("kept.txt"))
	comment := must(w.c.Review(w.Ctx, agent.ID))(t).Comments[0]
	assert.True(t, comment.Outdated && comment.SentAt != nil, comment)
	prompts := must(w.c.TurnPrompts(w.Ctx, agent.ID))(t).Prompts
	require.Len(t, prompts, 3)
	assert.Equal(t, api.TurnPrompt{Turn: 1, Preview: "write kept.txt one\nwrite dropped.txt two"}, prompts[0])

	must(w.c.Rewind(w.Ctx, agent.ID, api.Rewind{Turn: 1}))(t)
	assert.True(t, work.Exists("base.txt") && work.Exists("dropped.txt"), "a rewind keeps what the update brought")
}
