//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEachFinishWithChangesReachesOnePullRequest(t *testing.T) {
	gate := filepath.Join(gitrepo.TempDir(t), "gate")
	w := newHubClone(t, map[string]string{".spinney/project.json": `{"checks": {"gated": "until test -e ` + gate + `; do sleep 0.05; done"}}`})
	policy := &api.PullRequestPolicy{WhenFinished: true, Draft: true}
	assert.Contains(t, w.refusal(api.CodeRefused, api.StartAgent{Prompt: "say Hi", Checkout: api.CheckoutMain, PullRequestPolicy: policy}), "main checkout")

	a := w.startWith(api.StartAgent{Title: "Add one", Prompt: "say Nothing yet", PullRequestPolicy: policy})
	w.expect(a.ID, api.StatusDone)
	assert.Equal(t, api.StatusFailed, w.turn(a.ID, "write one.txt one", "fail Broken").Status)
	checking := func(a api.Agent) bool {
		return a.Overseeing && len(a.Checks) == 1 && a.Checks[0].State == api.CheckRunning
	}
	w.send(a.ID, "say Finished")
	w.until(a.ID, checking)
	w.Run("stop", a.ID)
	assert.Empty(t, w.expect(a.ID, api.StatusStopped).Outstanding, "a stop calls it off")
	w.send(a.ID, "write one.txt uno")
	w.until(a.ID, checking)
	w.killDaemon()
	assert.Empty(t, w.remote.Pulls())
	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	w.c = w.Connect()
	require.Len(t, w.expect(a.ID, api.StatusDone).PullRequests, 1, "it is done only once that is open: %s", w.noticed(a.ID))
	opened := w.remote.Pull(1).View()
	assert.Equal(t, []any{"Add one", true}, []any{opened.Title, opened.Draft})
	assert.Regexp(t, `(?i)gated.*passed|passed.*gated`, opened.Body)

	w.turn(a.ID, "write two.txt two")
	assert.Equal(t, "two\n", w.remote.File(opened.Head, "two.txt"))
	w.remote.RejectPushes("Frozen for the release")
	assert.Equal(t, api.StatusDone, w.turn(a.ID, "write three.txt three").Status)
	assert.Regexp(t, "(?s)did not reach a pull request.*spinney pr "+a.ID+".*Frozen for the release", w.noticed(a.ID))
	w.remote.RejectPushes("")

	tip := w.remote.Tip(opened.Head)
	must(w.c.UpdateAgent(w.Ctx, a.ID, api.UpdateAgent{Permissions: new(api.PermissionsReadOnly)}))(t)
	w.turn(a.ID, "say Only looking")
	must(w.c.UpdateAgent(w.Ctx, a.ID, api.UpdateAgent{Permissions: new(api.PermissionsEdits)}))(t)
	assert.Contains(t, w.Run("pr", "policy", a.ID, "--off"), "no pull request")
	w.turn(a.ID, "say Off")
	assert.Equal(t, tip, w.remote.Tip(opened.Head))
	assert.Equal(t, []int{1, 1, 1}, []int{len(w.remote.Pulls()), strings.Count(w.noticed(a.ID), "Opened pull request"), strings.Count(w.noticed(a.ID), "Pushed to")})
}

func TestAParentWaitsForItsSubagentsAndACandidateForThePick(t *testing.T) {
	w := newHubClone(t, nil)
	wait, open := w.gate()
	policy := &api.PullRequestPolicy{WhenFinished: true}
	parent := w.startWith(api.StartAgent{Prompt: script("write parent.txt parent", `call start_subagent {"prompt": "`+wait+`\nwrite child.txt child"}`), PullRequestPolicy: policy})
	w.until(parent.ID, func(a api.Agent) bool { return a.Overseeing })
	contest := must(w.c.StartBestOf(w.Ctx, api.StartBestOf{
		Candidates: []string{"scripted", "scripted"}, Task: api.StartAgent{Workspace: w.workspace.ID, Prompt: "write best.txt best", PullRequestPolicy: policy},
	}))(t)
	for _, candidate := range contest.Candidates {
		w.expect(candidate.Agent.ID, api.StatusDone)
	}
	assert.Empty(t, w.remote.Pulls())

	open()
	assert.Len(t, w.expect(parent.ID, api.StatusDone).PullRequests, 1)
	picked := contest.Candidates[1].Agent.ID
	w.Run("pick", picked)
	assert.Len(t, w.expect(picked, api.StatusDone).PullRequests, 1, w.noticed(picked))
	assert.Len(t, w.remote.Pulls(), 2)
}

func TestTheToolOpensAPullRequestOnlyWhileItIsGranted(t *testing.T) {
	w := newHubClone(t, map[string]string{"hooks/README": "The project's hooks\n"})
	w.repo.Git("config", "core.hooksPath", "hooks")
	const call = `call open_pull_request {"title": "Its own title", "body": "Its own words"}`
	a, _ := w.run(0, "--worktree", script("write one.txt one", "pid before.pid", call))
	assert.Contains(t, w.lastSaid(a.ID), "failed")
	assert.Empty(t, w.remote.Pulls())

	w.Run("pr", "policy", a.ID, "--pr-tool")
	w.checkout(a).Write("hooks/pre-commit", "#!/bin/sh\nexit 1\n")
	w.checkout(a).Chmod("hooks/pre-commit", 0o755)
	wait, open := w.gate()
	w.send(a.ID, "pid after.pid", call, "say Called", wait, "write two.txt two", call)
	w.untilSaid(a.ID, "Called")
	assert.NotEqual(t, w.checkout(a).Read("before.pid"), w.checkout(a).Read("after.pid"), "the harness is started again, to list the tool")
	said := w.texts(a.ID, api.ItemMessage)
	require.Regexp(t, "(?s)answered: Opened pull request #1.*hooks were not run", said[len(said)-2])
	opened := w.remote.Pull(1).View()
	assert.Equal(t, "Its own title", opened.Title)
	assert.Contains(t, opened.Body, "Its own words")

	w.Run("pr", "policy", a.ID, "--off")
	open()
	w.expect(a.ID, api.StatusDone)
	assert.Contains(t, w.lastSaid(a.ID), "failed")
	assert.Equal(t, opened.HeadCommit, w.remote.Tip(opened.Head))
}

func TestAHostOpensThePullRequestWhileHomeIsStopped(t *testing.T) {
	w := newHubClone(t, nil)
	h := w.addSSHHost("box")
	wait, open := w.gate()
	request := api.StartAgent{Host: "box", Prompt: script("write one.txt one", "say Waiting", wait), PullRequestPolicy: &api.PullRequestPolicy{WhenFinished: true}}
	w.refusal(api.CodeForgeTokenMissing, request)
	local, _ := w.run(0, "--pr-tool", "say Here")
	_, said := w.exits(4, "move", local.ID, "--to", "box")
	assert.Contains(t, said, "--off")

	w.Run("forge", "send", "box", w.hub.URL)
	a := w.startWith(request)
	w.untilSaid(a.ID, "Waiting")
	w.Run("daemon", "stop")
	open()
	pull := w.remote.AwaitPull(1)
	branch := pull.View().Head
	assert.Equal(t, "one\n", w.remote.File(branch, "one.txt"))

	// The host's own daemon brings the base, as autopilot has it do.
	site := h.client()
	w.Expect(site, a.ID, api.StatusDone)
	w.remote.Commit(fakegithub.Reviewer, "main", "Move on", map[string]string{"base.txt": "base\n"})
	must(site.BringCommits(w.Ctx, a.ID, api.BringCommits{From: "base"}))(t)

	w.c = w.Connect()
	linked := w.until(a.ID, func(a api.Agent) bool { return len(a.PullRequests) == 1 && a.Status == api.StatusDone })
	assert.Equal(t, w.repo.Dir, linked.PullRequests[0].Root)
	c := w.copied(a.ID, h)
	w.remote.Commit(fakegithub.Reviewer, branch, "Review", map[string]string{"review.txt": "review\n"})
	must(w.c.BringCommits(w.Ctx, a.ID, api.BringCommits{From: "head"}))(t)
	c.requireInStep()
	assert.True(t, c.there.Exists("base.txt"))
	assert.Equal(t, []string{"one.txt", "review.txt"}, w.changed(a.ID, api.ScopeAll))

	must(w.c.SetPullRequestPolicy(w.Ctx, a.ID, api.PullRequestPolicy{}))(t)
	assert.Nil(t, must(site.Agent(w.Ctx, a.ID))(t).Agent.PullRequestPolicy)
	must(site.SetPullRequestPolicy(w.Ctx, a.ID, api.PullRequestPolicy{Tool: true}))(t)
	home := w.moveTo(a.ID, api.HostLocal).Agent
	assert.Nil(t, home.PullRequestPolicy, "a host grants nothing")
	assert.Equal(t, linked.PullRequests[0].URL, home.PullRequests[0].URL)

	// Another starts there from that pull request, and its finish goes to the same one.
	second, _ := w.run(0, "--host", "box", "--from-pr", "1", "--open-pr", "write second.txt second")
	assert.Equal(t, "second\n", w.remote.File(branch, "second.txt"), w.noticed(second.ID))
	assert.Len(t, w.remote.Pulls(), 1)

	w.changed(second.ID, api.ScopeAll) // which brings its copy up to date
	h.cut()
	w.until(second.ID, func(a api.Agent) bool { return a.Remote.Link != api.LinkConnected })
	fork, _ := w.exits(0, "move", second.ID, "--take-over")
	assert.Nil(t, fork.PullRequestPolicy, "the other may still be pushing")
	assert.Equal(t, branch, must(w.c.PullRequests(w.Ctx, fork.ID, true))(t).Roots[0].Branch)
}
