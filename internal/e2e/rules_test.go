package e2e

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func TestARuleAnswersEveryAgentUntilItIsRemoved(t *testing.T) {
	w := newWorld(t)
	const step = "run git status -s && mkdir made"
	first, second := w.expect(w.start(step).ID, api.StatusNeedsYou), w.expect(w.start("run git status").ID, api.StatusNeedsYou)
	request := must(w.c.Approvals(w.Ctx, first.ID))(t).Items[0]
	assert.Equal(t, []string{"Shell(git status *)", "Shell(mkdir made)"}, request.Approval.Always)
	_, err := w.c.Answer(w.Ctx, first.ID, request.Number, api.DecisionApproved, "Shell(ls)", "ls")
	requireCode(t, api.CodeInvalid, err)
	assert.Empty(t, must(w.c.Rules(w.Ctx))(t).Rules)

	w.Run("approve", first.ID, "--always")
	w.expect(first.ID, api.StatusDone)
	w.expect(second.ID, api.StatusDone)
	assert.Equal(t, "Allowed by your rule Shell(git status *).", w.items(second.ID, api.ItemApproval)[0].Approval.Reason)
	assert.Contains(t, w.Run("log", second.ID), "[approval approved] run git status\n  Allowed by your rule Shell(git status *).")

	w.Run("daemon", "stop")
	w.c = w.Connect()
	w.send(second.ID, step)
	assert.True(t, w.checkout(w.expect(second.ID, api.StatusDone)).Exists("made"))
	assert.Contains(t, w.items(second.ID, api.ItemApproval)[1].Approval.Reason, "Shell(mkdir made)")

	var rules []api.Rule
	require.NoError(t, json.Unmarshal([]byte(w.Run("rules", "list", "--json")), &rules))
	require.Len(t, rules, 2)
	assert.Equal(t, w.workspace.ID, rules[1].Workspace)
	cursor := must(w.c.Agent(w.Ctx, first.ID))(t).Cursor
	assert.Equal(t, "Removed: allow Shell(mkdir made)\n", w.Run("rules", "remove", rules[1].ID[:8]))
	var kinds []api.EventKind
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{After: cursor}) {
		require.NoError(t, err)
		kinds = append(kinds, event.Kind)
	}
	assert.Contains(t, kinds, api.EventRulesUpdated)

	w.send(second.ID, step)
	w.expect(second.ID, api.StatusNeedsYou)
	w.Run("rules", "add", "deny", "shell(mkdir *)", "--workspace", w.repo.Dir)
	w.expect(second.ID, api.StatusDone)
	assert.Equal(t, "Denied by your rule Shell(mkdir *).", w.items(second.ID, api.ItemApproval)[2].Approval.Reason)

	auto := w.expect(w.startWith(api.StartAgent{Prompt: step, Permissions: api.PermissionsAuto}).ID, api.StatusDone)
	assert.False(t, w.checkout(auto).Exists("made"), "a deny holds in auto")
}

func TestIdenticalRequestsAreAnsweredTogether(t *testing.T) {
	w := newWorld(t)
	var agents []api.Agent
	for _, step := range []string{"run mkdir made", "run mkdir $X made", "run mkdir made"} {
		agents = append(agents, w.expect(w.start(step).ID, api.StatusNeedsYou))
	}
	groups := must(w.c.AllApprovals(w.Ctx))(t).Groups
	require.Len(t, groups, 2)
	assert.Contains(t, w.Run("approvals"), "run mkdir made\n  Agents: "+agents[0].ID+", "+agents[2].ID+"\n")
	refusal, _ := w.Command("approve", agents[1].ID, "--always").CombinedOutput()
	assert.Contains(t, string(refusal), "no narrow rule")

	w.Run("approve", agents[2].ID, "--all")
	assert.True(t, w.checkout(w.expect(agents[0].ID, api.StatusDone)).Exists("made"))
	assert.True(t, w.checkout(w.expect(agents[2].ID, api.StatusDone)).Exists("made"))

	late := api.AnswerApprovals{AnswerApproval: api.AnswerApproval{Decision: api.DecisionDenied}, Requests: append(groups[0].Requests, groups[1].Requests...)}
	assert.Equal(t, groups[1].Requests, must(w.c.AnswerAll(w.Ctx, late))(t).Answered)
	assert.False(t, w.checkout(w.expect(agents[1].ID, api.StatusDone)).Exists("made"))
}

func TestAnotherAgentsBranchThatMovesIsFlagged(t *testing.T) {
	w := newWorld(t)
	idle, committed := w.finish("say hello"), w.finish("write a.txt x")
	busy := w.expect(w.start("run git commit -q --allow-empty -m own", "run git status").ID, api.StatusNeedsYou)
	robbed := w.expect(w.start("run git status").ID, api.StatusNeedsYou)
	gate, open := w.gate()
	watcher := w.start("say started", gate)
	w.untilSaid(watcher.ID, "started")

	w.Run("approve", busy.ID)
	w.expect(busy.ID, api.StatusNeedsYou)
	w.Run("commit", committed.ID, "-m", "through Spinney")
	old, stray := w.repo.Head(), w.repo.Git("commit-tree", "-m", "stray", "HEAD^{tree}")
	w.checkout(idle).Git("reset", "--soft", stray)
	w.repo.Git("update-ref", "refs/heads/"+robbed.Checkouts[0].Branch, stray)
	open()

	w.expect(watcher.ID, api.StatusDone)
	notices := w.items(watcher.ID, api.ItemNotice)
	require.Len(t, notices, 2)
	for i, owner := range []api.Agent{idle, robbed} {
		assert.Equal(t, api.LevelWarning, notices[i].Level)
		assert.Contains(t, notices[i].Text, "("+owner.ID+") moved from "+old+" to "+stray)
	}
	assert.NotEqual(t, old, w.checkout(busy).Head())
}
