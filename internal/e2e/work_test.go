package e2e

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func (w *world) changed(id string, scope api.Scope) (paths []string) {
	w.t.Helper()
	for _, file := range must(w.c.Changes(w.Ctx, id, scope))(w.t).Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (w *world) applied(id string) (paths []string) {
	w.t.Helper()
	if op := must(w.c.Apply(w.Ctx, id, api.Apply{}))(w.t).Operation; op != nil {
		for _, file := range op.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (w *world) makeDirty() {
	w.repo.Write("README.md", "stashed\n")
	w.repo.Git("stash")
	w.repo.Write("staged.txt", "staged\n")
	w.repo.Git("add", "staged.txt")
	w.repo.Write("staged.txt", "staged, then edited\n")
	w.repo.Write("untracked.txt", "mine\n")
}

func TestTwelveAgentsAtOnceLeaveTheUsersThingsAlone(t *testing.T) {
	w := newWorld(t)
	w.makeDirty()
	before, files := w.repo.Fingerprint(), w.repo.Files()

	wait, open := w.gate()
	ids := make([]string, 12)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() {
			prompt := script("say ready", wait, fmt.Sprintf("write README.md agent %d", i), fmt.Sprintf("write own/%d.txt x", i))
			state, err := w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace.ID, Title: "Same title", Prompt: prompt})
			assert.NoError(t, err)
			ids[i] = state.Agent.ID
		})
	}
	all.Wait()
	for _, id := range ids {
		w.untilSaid(id, "ready")
	}
	open()

	branches := map[string]bool{}
	for i, id := range ids {
		agent := w.expect(id, api.StatusDone)
		branches[agent.Checkouts[0].Branch] = true
		assert.Equal(t, fmt.Sprintf("agent %d\n", i), w.checkout(agent).Read("README.md"))
		assert.Equal(t, []string{"README.md", fmt.Sprintf("own/%d.txt", i)}, w.changed(id, api.ScopeAll))
	}
	assert.Len(t, branches, 12)
	assert.Equal(t, before, w.repo.Fingerprint())
	assert.Equal(t, files, w.repo.Files())
}

func TestApplyUndoApplyAndThenOnlyWhatIsNew(t *testing.T) {
	w := newWorld(t)
	w.makeDirty()
	before, files := w.repo.Fingerprint(), w.repo.Files()
	id := w.finish("write one.txt 1").ID

	assert.Equal(t, []string{"one.txt"}, w.applied(id))
	assert.True(t, w.expect(id, api.StatusDone).Settled)
	assert.Empty(t, w.applied(id))

	must(w.c.Undo(w.Ctx, "latest"))(t)
	assert.Equal(t, files, w.repo.Files())
	assert.False(t, w.expect(id, api.StatusDone).Settled)
	assert.Equal(t, []string{"one.txt"}, w.applied(id))

	w.repo.Write("one.txt", "1, improved by hand\n")
	w.send(id, "write two.txt 2")
	assert.False(t, w.expect(id, api.StatusDone).Settled)
	assert.Equal(t, []string{"two.txt"}, w.applied(id))
	assert.Equal(t, "1, improved by hand\n", w.repo.Read("one.txt"))
	assert.Equal(t, before, w.repo.Fingerprint())
}

func TestAConflictChangesNothingAndTheAgentCanResolveIt(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write README.md theirs", "write other.txt fine")
	w.repo.Write("README.md", "mine\n")
	files := w.repo.Files()

	_, err := w.c.Apply(w.Ctx, agent.ID, api.Apply{})
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeConflict, err).Paths)
	assert.Equal(t, files, w.repo.Files())

	must(w.c.Resolve(w.Ctx, agent.ID))(t)
	w.expect(agent.ID, api.StatusDone)
	assert.Contains(t, w.lastSaid(agent.ID), "README.md", "the scripted agent echoes what it was asked")
	assert.Contains(t, w.checkout(agent).Read("README.md"), "mine")
	_, err = w.c.Apply(w.Ctx, agent.ID, api.Apply{})
	require.Error(t, err, "the markers are still there")
	assert.Equal(t, files, w.repo.Files())

	w.send(agent.ID, "write README.md mine and theirs")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, []string{"README.md", "other.txt"}, w.applied(agent.ID))
	assert.Equal(t, "mine and theirs\n", w.repo.Read("README.md"))
}

func TestApplyIsRefusedWhileAnAgentWorksInTheMainCheckout(t *testing.T) {
	w := newWorld(t)
	id := w.finish("write one.txt 1").ID
	inMain := w.startWith(api.StartAgent{Title: "Occupant", Prompt: script("say here", "wait"), Checkout: api.CheckoutMain})
	w.untilSaid(inMain.ID, "here")

	_, err := w.c.Apply(w.Ctx, id, api.Apply{})
	assert.Contains(t, requireCode(t, api.CodeBusy, err).Message, "Occupant")
	assert.False(t, w.repo.Exists("one.txt"))

	must(w.c.Stop(w.Ctx, inMain.ID))(t)
	assert.Equal(t, []string{"one.txt"}, w.applied(id))
}

func TestChangesShowWhileTheAgentWorksAndByScope(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	id := w.start("write one.txt 1", wait).ID
	assert.Equal(t, api.StatusWorking, w.until(id, func(a api.Agent) bool { return a.Checkouts[0].Changes.Files == 1 }).Status)
	open()
	agent := w.expect(id, api.StatusDone)
	must(w.c.Commit(w.Ctx, id, "Add one"))(t)

	w.checkout(agent).Write("by-hand.txt", "x\n")
	w.send(id, "write two.txt 2")
	w.expect(id, api.StatusDone)
	assert.Equal(t, []string{"by-hand.txt", "one.txt", "two.txt"}, w.changed(id, api.ScopeAll))
	assert.Equal(t, []string{"by-hand.txt", "two.txt"}, w.changed(id, api.ScopeUncommitted))
	assert.Equal(t, []string{"two.txt"}, w.changed(id, api.ScopeTurn))

	w.checkout(agent).Remove("by-hand.txt")
	w.changed(id, api.ScopeAll)
	assert.Equal(t, 2, w.expect(id, api.StatusDone).Checkouts[0].Changes.Files, "a look corrects the summary")
}

func TestAnAgentInTheMainCheckoutOwnsOnlyItsOwnChanges(t *testing.T) {
	w := newWorld(t)
	w.makeDirty()
	agent := w.expect(w.startWith(api.StartAgent{Prompt: "write one.txt 1", Checkout: api.CheckoutMain}).ID, api.StatusDone)
	assert.Equal(t, w.repo.Dir, agent.Checkouts[0].Path)
	assert.Equal(t, []string{"one.txt"}, w.changed(agent.ID, api.ScopeAll))

	must(w.c.Commit(w.Ctx, agent.ID, "Add one"))(t)
	assert.Equal(t, "one.txt", w.repo.Git("show", "--name-only", "--format="))
	assert.Equal(t, "AM staged.txt\n?? untracked.txt", w.repo.Git("status", "--porcelain"))
}

func TestARootThatIsASubfolderKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("web/app.js", "1\n")
	w.repo.Commit("Add the web app")
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Path("web")}}))(t)
	require.True(t, w.workspace.Trusted, "trust belongs to the repository")

	assert.Equal(t, []string{"web/app.js"}, w.applied(w.finish("write app.js 2").ID))
	assert.Equal(t, "2\n", w.repo.Read("web/app.js"))

	require.NoError(t, os.Mkdir(w.repo.Path("new"), 0o755))
	w.workspace = must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Path("new")}}))(t)
	assert.Equal(t, []string{"new/first.txt"}, w.applied(w.finish("write first.txt 1").ID), "a folder with nothing committed works too")
}

func TestTheDemoMakesRealChangesThatApply(t *testing.T) {
	w := newWorld(t)
	demo := must(w.c.Demo(w.Ctx))(t)
	assert.Equal(t, demo.Workspace.ID, must(w.c.Demo(w.Ctx))(t).Workspace.ID)
	require.GreaterOrEqual(t, len(demo.Agents), 3)

	files := 0
	for _, agent := range demo.Agents {
		for w.until(agent.ID, func(a api.Agent) bool { return !a.Status.Busy() }).Status == api.StatusNeedsYou {
			w.Run("approve", agent.ID)
		}
		w.expect(agent.ID, api.StatusDone)
		files += len(w.applied(agent.ID))
		w.Run("archive", agent.ID)
	}
	assert.GreaterOrEqual(t, files, len(demo.Agents))
	assert.NotEqual(t, demo.Workspace.ID, must(w.c.Demo(w.Ctx))(t).Workspace.ID)
}
