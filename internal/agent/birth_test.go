package agent

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestASubagentStartsFromItsParentsFilesInEveryRoot(t *testing.T) {
	f := newFixture(t)
	f.repo.Write("docs/guide.md", "guide\n")
	f.repo.Commit("Docs")
	f.useRoots(f.repo.Dir, f.repo.Path("docs"), gitrepo.New(t).Dir, gitrepo.TempDir(t))
	parent := f.idle(Birth{}, api.StartAgent{})
	parents := f.files(parent)
	parents.Write("committed", "one\n")
	head := parents.Commit("Work")
	parents.Write("-né w*", "two\n")
	parents.Remove("README.md")
	before := parents.Fingerprint()

	child := f.idle(Birth{Parent: parent.ID[:8]}, api.StartAgent{})

	own, first := f.files(child), child.Checkouts[0]
	assert.Equal(t, []any{parent.ID, 1}, []any{*child.Parent, child.Subagent.Depth})
	assert.NotEqual(t, parents.Dir, own.Dir)
	assert.Equal(t, "one\ntwo\n", own.Read("committed")+own.Read("-né w*"))
	assert.False(t, own.Exists("README.md"))
	assert.Equal(t, []string{head, head, "main", first.Base}, []string{own.Head(), first.Start, first.BaseBranch, child.Checkouts[1].Base})
	assert.Equal(t, first.Base, f.repo.Git("rev-parse", refsOf(child.ID, 0)+"/base"))
	assert.Zero(t, first.Changes.Files, "its parent's work is not its own")
	assert.Equal(t, []string{parent.Checkouts[2].Base, ""}, []string{child.Checkouts[2].Base, child.Checkouts[2].Start})
	assert.True(t, child.Checkouts[3].NotIsolated)
	assert.Equal(t, before, parents.Fingerprint())

	own.Write("later", "x")
	twin := f.idle(Birth{Like: child.ID}, api.StartAgent{})
	assert.Equal(t, []string{first.Base, first.Changes.Tree}, []string{twin.Checkouts[0].Base, twin.Checkouts[0].Changes.Tree})
}

func TestSubagentsOfAnAgentInTheMainCheckout(t *testing.T) {
	f := newFixture(t)
	f.repo.Write("README.md", "the user's edit\n")
	parent := f.idle(Birth{}, api.StartAgent{Checkout: api.CheckoutMain})
	child := f.idle(Birth{Parent: parent.ID}, api.StartAgent{Checkout: api.CheckoutMain})
	assert.True(t, child.OwnsWorktrees())
	assert.Equal(t, "the user's edit\n", f.files(child).Read("README.md"))
	assert.Equal(t, f.repo.Dir, f.idle(Birth{Parent: parent.ID, Shared: true}, api.StartAgent{}).Checkouts[0].Path)
}

func TestASharedSubagentOwnsNothingAndFollowsItsParent(t *testing.T) {
	f := newFixture(t)
	parent := f.idle(Birth{}, api.StartAgent{})
	f.files(parent).Write("parents", "x")
	child := f.idle(Birth{Parent: parent.ID, Shared: true}, api.StartAgent{})
	f.run(child, "write childs x")
	child = f.now(child)
	assert.True(t, f.files(parent).Exists("childs"))
	assert.Equal(t, []int{1, parent.Checkouts[0].Port}, []int{child.Checkouts[0].Changes.Files, child.Checkouts[0].Port})
	_, err := f.Suspend(f.ctx, child.ID)
	f.refused(api.CodeRefused, "has none of its own")(api.AgentState{}, err)

	f.did(f.Amend(f.ctx, parent.ID, func(a *api.Agent) error {
		a.Checkouts[0].Path, a.Checkouts[0].Kind = f.repo.Dir, api.CheckoutMain
		return nil
	}))
	assert.Equal(t, f.repo.Dir, f.run(child, "cwd"))

	f.did(f.Amend(f.ctx, parent.ID, func(a *api.Agent) error { a.Discarded = &api.Discarded{}; return nil }))
	f.refused(api.CodeRefused, "spinney restore "+parent.ID)(f.Send(f.ctx, child.ID, api.SendMessage{Text: "cwd"}))
}

func TestATreeHasOneLimitHoweverManyAskAtOnce(t *testing.T) {
	f := newFixture(t, func(s *settings.Settings) { s.MaxSubagents = 4 })
	top := f.idle(Birth{}, api.StartAgent{})
	under := func(parent api.Agent) Birth { return Birth{Parent: parent.ID, Shared: true, NoTurn: true} }
	task := api.StartAgent{Prompt: "The task"}
	child := f.idle(under(top), task)
	grandchild := f.idle(under(child), task)
	f.refused(api.CodeRefused, "2 levels deep")(f.try(under(grandchild), task))

	var started atomic.Int32
	var all sync.WaitGroup
	for _, parent := range []api.Agent{top, child, top, child, top, child} {
		all.Go(func() {
			if _, err := f.try(under(parent), task); err == nil {
				started.Add(1)
			} else {
				assert.ErrorContains(t, err, "limit of 4 subagents")
			}
		})
	}
	all.Wait()
	assert.EqualValues(t, 2, started.Load())

	f.did(f.Update(f.ctx, grandchild.ID, api.UpdateAgent{Archived: new(true)}))
	wait, open := f.gate()
	step := f.start(asStep(top), wait)
	f.refused(api.CodeBusy, "once a step finishes")(f.try(asStep(top), task))
	open()
	f.expect(step, api.StatusDone)
	f.idle(asStep(top), task)
}

func TestABirthThatFailsLeavesNothing(t *testing.T) {
	f := newFixture(t)
	parent := f.idle(Birth{}, api.StartAgent{})
	f.refused(api.CodeInvalid, "program in a terminal")(f.try(Birth{Parent: parent.ID}, api.StartAgent{Prompt: "x", Harness: "script"}))

	birth := Birth{ID: api.NewID(), Parent: parent.ID, Write: func(*store.Tx, api.Agent) error { return errors.New("no room") }}
	f.refused(api.CodeInternal, "no room")(f.try(birth, api.StartAgent{Prompt: "x"}))
	folders, err := os.ReadDir(filepath.Dir(parent.Checkouts[0].Path))
	require.NoError(t, err)
	assert.Len(t, folders, 1)
	f.refused(api.CodeInternal, "no room")(f.try(Birth{Write: birth.Write}, api.StartAgent{Prompt: "x", Checkout: api.CheckoutMain}))
	assert.NotContains(t, f.repo.Git("for-each-ref", "refs/spinney"), "/base")

	birth.Write = nil
	assert.Equal(t, 1, f.idle(birth, api.StartAgent{}).Turns, "the same ID can be tried again")
	f.refused(api.CodeRefused, "already been started")(f.try(birth, api.StartAgent{Prompt: "x"}))
	f.restart()
	assert.Contains(t, f.repo.Git("for-each-ref", "refs/spinney"), refsOf(birth.ID, 0)+"/base", "an agent that exists keeps its base")
}

func TestASubagentNeverHasMorePermissionThanItsParent(t *testing.T) {
	f := newFixture(t)
	top := f.idle(Birth{}, api.StartAgent{})
	child := f.idle(Birth{Parent: top.ID}, api.StartAgent{Permissions: api.PermissionsAuto})
	grandchild := f.idle(Birth{Parent: child.ID, Shared: true}, api.StartAgent{Permissions: api.PermissionsAsk})
	assert.Equal(t, api.PermissionsEdits, child.Permissions)
	assert.Contains(t, f.texts(child, api.ItemNotice)[0], "never has more than its parent")
	f.refused(api.CodeRefused, "never has more")(f.Update(f.ctx, child.ID, api.UpdateAgent{Permissions: new(api.PermissionsAuto)}))
	f.refused(api.CodeInvalid, "terminal")(f.Update(f.ctx, child.ID, api.UpdateAgent{Harness: new("script")}))

	f.expect(f.send(child, "run echo hello"), api.StatusNeedsYou)
	f.did(f.Update(f.ctx, top.ID, api.UpdateAgent{Mode: new(api.ModePlan)}))
	assert.Equal(t, api.PermissionsReadOnly, f.now(grandchild).Permissions)
	f.expect(child, api.StatusDone)
	assert.Contains(t, f.texts(child, api.ItemMessage), "Denied.", "its open request is judged again")

	assert.Equal(t, "Denied.", f.run(child, "say next", "mcp other tool"))
	assert.Equal(t, "Denied.", f.run(child, "say next", "mcp spinney__x tool"))
	assert.Equal(t, "next", f.run(child, "say next", "mcp spinney read_tasks"))

	f.did(f.Update(f.ctx, top.ID, api.UpdateAgent{Mode: new(api.ModeAgent), Permissions: new(api.PermissionsAuto)}))
	assert.Equal(t, []api.Permissions{api.PermissionsAuto, api.PermissionsAsk}, []api.Permissions{f.now(child).Permissions, f.now(grandchild).Permissions})
}

func TestARuleThatTheParentDeletedStillHoldsItsSubagent(t *testing.T) {
	f := newFixture(t)
	f.repo.Write(".cursor/cli.json", `{"permissions": {"deny": ["Write(secret)"]}}`)
	f.repo.Commit("Deny")
	parent := f.expect(f.start(Birth{}, "say ready"), api.StatusDone)
	f.files(parent).Write(".cursor/cli.json", `{}`)
	f.repo.Remove(".cursor") // or the main checkout's copy would hold it anyway

	child := f.expect(f.start(Birth{Parent: parent.ID}, "write secret x"), api.StatusNeedsYou)
	assert.Contains(t, child.Error.Output, "secret")
	assert.False(t, f.files(child).Exists("secret"))
}

func TestNotesAreToldOnceAndARoleToEveryFreshSession(t *testing.T) {
	f := newFixture(t, func(s *settings.Settings) { s.Harnesses["other"] = s.Harnesses["scripted"] })
	agent := f.idle(Birth{Briefing: "You review."}, api.StartAgent{})
	assert.Nil(t, agent.Capabilities, "no harness has started")
	require.NoError(t, f.Tell(f.ctx, agent.ID, "Shown.", "First result."))

	wait, open := f.gate()
	f.expect(f.send(agent, "briefing", wait), api.StatusWorking)
	require.NoError(t, f.Tell(f.ctx, agent.ID, "", "Second result."))
	open()
	f.expect(agent, api.StatusDone)
	assert.Regexp(t, `(?s)The task.*You review\..*First result\.`, f.texts(agent, api.ItemMessage)[0])
	assert.Equal(t, []string{"Shown."}, f.texts(agent, api.ItemNotice))

	told := f.run(agent, "briefing")
	assert.Contains(t, told, "Second result.")
	assert.NotRegexp(t, "You review|First result", told)

	require.NoError(t, f.Tell(f.ctx, agent.ID, "", "Third result."))
	f.did(f.Update(f.ctx, agent.ID, api.UpdateAgent{Harness: new("other")}))
	assert.Regexp(t, `you run in:\s+> You review\.[\s>]+Third result\.\s*$`, f.run(agent, "briefing"))
}
