package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func (w *world) discardAgent(id string) api.AgentOperation {
	w.t.Helper()
	return must(w.c.Discard(w.Ctx, id))(w.t)
}

func (w *world) restoreAgent(id string) api.AgentOperation {
	w.t.Helper()
	return must(w.c.Restore(w.Ctx, id))(w.t)
}

func (w *world) emptyTrash() api.CleanupResult {
	w.t.Helper()
	return must(w.c.EmptyTrash(w.Ctx, api.EmptyTrash{}))(w.t)
}

// trashOf is where a discarded agent's one worktree lies.
func (w *world) trashOf(agent api.Agent) *gitrepo.Repo {
	return gitrepo.At(w.t, filepath.Join(w.Dir, "trash", agent.Discarded.Operation, filepath.Base(agent.Checkouts[0].Path)))
}

func collectGarbage(repo *gitrepo.Repo) {
	repo.Git("worktree", "prune")
	repo.Git("gc", "--quiet", "--prune=now")
}

// worktreeState is all that a restore must bring back.
type worktreeState struct {
	files  map[string]string
	marks  gitrepo.Fingerprint
	head   string
	status string
}

func stateOfWorktree(repo *gitrepo.Repo) worktreeState {
	return worktreeState{files: repo.Files(), marks: repo.Fingerprint(), head: repo.Head(), status: repo.Git("status", "--porcelain", "--branch", "-unormal")}
}

// agentWithHiddenWork has every kind of work that "git worktree remove" or a plain commit would lose.
func (w *world) agentWithHiddenWork() (api.Agent, *gitrepo.Repo) {
	w.repo.Write(".gitignore", ".env\n")
	w.repo.Write(".gitattributes", "*.txt text\n")
	w.repo.Write("assumed.cfg", "shared\n")
	w.repo.Write("doomed.md", "old\n")
	w.repo.Commit("Files")
	w.repo.Git("config", "status.showUntrackedFiles", "no")
	agent := w.finish("write committed.txt work")
	tree := w.checkout(agent)
	tree.Git("checkout", "--quiet", "--detach")
	tree.Commit("Only the reflog will have this")
	tree.Git("reset", "--quiet", "--soft", "HEAD~")
	tree.Commit("On a detached HEAD")
	tree.Write("staged.txt", "staged\n")
	tree.Git("add", "staged.txt")
	tree.Write("staged.txt", "staged, then edited\n")
	tree.Write("intended.txt", "later\n")
	tree.Git("add", "--intent-to-add", "intended.txt")
	tree.Git("update-index", "--assume-unchanged", "assumed.cfg")
	tree.Write("assumed.cfg", "mine\n")
	tree.Write("-new é\n*/caf\xe9.txt", "one\r\ntwo\r\n")
	tree.Chmod("-new é\n*/caf\xe9.txt", 0o600)
	tree.Remove("doomed.md")
	tree.Link("outside", w.repo.Dir)
	tree.Write(".env", "SECRET=1\n")
	return agent, tree
}

func TestDiscardAndRestoreAreExactAfterGitCollectsGarbage(t *testing.T) {
	w := newWorld(t)
	agent, tree := w.agentWithHiddenWork()
	w.makeDirty()
	before, users, usersFiles := stateOfWorktree(tree), w.repo.Fingerprint(), w.repo.Files()

	done := w.discardAgent(agent.ID)
	assert.NoDirExists(t, tree.Dir)
	assert.NotContains(t, w.repo.Git("worktree", "list"), tree.Dir)
	assert.Equal(t, before.files, w.trashOf(done.Agent).Files())
	assert.Equal(t, done.Agent.Discarded.At.AddDate(0, 0, 7), *done.Agent.Discarded.TrashUntil)
	assert.Nil(t, w.discardAgent(agent.ID).Operation)
	collectGarbage(w.repo)

	restored := w.restoreAgent(agent.ID)
	assert.Nil(t, restored.Agent.Discarded)
	assert.Empty(t, restored.Operation.Warnings)
	assert.Empty(t, restored.Agent.Checkouts[0].Setup)
	assert.Equal(t, before, stateOfWorktree(tree))
	assert.Equal(t, "Only the reflog will have this", tree.Git("log", "-1", "--format=%s", "HEAD@{2}"))
	w.repo.Git("fsck", "--no-dangling")
	assert.Nil(t, w.restoreAgent(agent.ID).Operation)

	for _, there := range []bool{false, true, false, true} {
		must(w.c.Undo(w.Ctx, "latest"))(t)
		assert.Equal(t, there, tree.Exists("."))
	}
	assert.Equal(t, before, stateOfWorktree(tree))
	assert.Equal(t, users, w.repo.Fingerprint())
	assert.Equal(t, usersFiles, w.repo.Files())
	w.send(agent.ID, "write more.txt x")
	w.expect(agent.ID, api.StatusDone)
	assert.True(t, tree.Exists("more.txt"))
}

func TestRestoreWithoutTheTrashRebuildsFromTheSnapshot(t *testing.T) {
	w := newWorld(t)
	agent, tree := w.agentWithHiddenWork()
	want, usersFiles := stateOfWorktree(tree), w.repo.Files()
	delete(want.files, ".env")

	trash := w.trashOf(w.discardAgent(agent.ID).Agent)
	assert.Equal(t, 1, w.emptyTrash().TrashEmptied)
	assert.NoDirExists(t, trash.Dir)
	assert.Equal(t, usersFiles, w.repo.Files(), "a link in the trash is not followed")
	collectGarbage(w.repo)
	restored := w.restoreAgent(agent.ID)
	assert.Equal(t, want, stateOfWorktree(tree))
	assert.Equal(t, api.SetupDueAll, restored.Agent.Checkouts[0].Setup)
	w.repo.Git("fsck", "--no-dangling")

	// With all else deleted by hand, git's objects still hold the commits, the staging and the files.
	w.discardAgent(agent.ID)
	home := gitrepo.At(t, w.Dir)
	home.Remove("trash")
	home.Remove("discarded")
	w.repo.Remove(".git/spinney-trash")
	collectGarbage(w.repo)
	w.restoreAgent(agent.ID)
	assert.Equal(t, want.head, tree.Head())
	assert.Equal(t, "staged", tree.Git("show", ":staged.txt"))
	assert.Equal(t, "staged, then edited\nmine\n", tree.Read("staged.txt")+tree.Read("assumed.cfg"))
	assert.False(t, tree.Exists("doomed.md"))
	w.repo.Git("fsck", "--no-dangling")
}

func TestTheTrashIsKeptAndRestoredWhenItsSnapshotWasDeleted(t *testing.T) {
	w := newWorld(t)
	agent, tree := w.agentWithHiddenWork()
	files := tree.Files()
	w.discardAgent(agent.ID)
	for ref := range strings.FieldsSeq(w.repo.Git("for-each-ref", "--format=%(refname)", "refs/spinney")) {
		w.repo.Git("update-ref", "-d", ref)
	}
	collectGarbage(w.repo)
	assert.Contains(t, strings.Join(w.emptyTrash().Warnings, " "), "only the trash holds its work")
	w.restoreAgent(agent.ID)
	assert.Equal(t, files, tree.Files())
	w.repo.Git("fsck", "--no-dangling")
}

func TestARebaseInProgressSurvivesADiscard(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write README.md theirs")
	tree := w.checkout(agent)
	tree.Commit("First")
	tree.Write("second.txt", "second\n")
	tree.Commit("Second")
	w.repo.Write("README.md", "ours\n")
	w.repo.Commit("Ours")
	tree.Write("second.txt", "held by the autostash\n")
	_, err := tree.TryGit("rebase", "--autostash", "main")
	require.Error(t, err)
	before := stateOfWorktree(tree)

	w.discardAgent(agent.ID)
	w.emptyTrash()
	w.repo.Git("branch", "-D", agent.Checkouts[0].Branch)
	collectGarbage(w.repo)
	w.restoreAgent(agent.ID)
	assert.Equal(t, before, stateOfWorktree(tree))
	tree.Write("README.md", "both\n")
	tree.Git("add", "README.md")
	tree.Git("-c", "core.editor=true", "rebase", "--continue")
	assert.Equal(t, "Second\nFirst\nOurs\nStart", w.repo.Git("log", "--format=%s", agent.Checkouts[0].Branch))
	assert.Equal(t, "held by the autostash\n", tree.Read("second.txt"))
}

func TestTrashWithTheOnlyCopyOfSomethingNeverExpires(t *testing.T) {
	w := newWorld(t)
	w.limit(map[string]any{"trashRetentionDays": 0, "snapshotRetentionDays": 0})
	lib := w.repositoryBeside("lib")
	w.repo.Git("submodule", "--quiet", "add", lib.Dir, "deps/lib")
	w.repo.Write(".gitignore", "ignored/\n")
	w.repo.Commit("Submodule")
	agent := w.expect(w.startWith(api.StartAgent{Prompt: "say hi", WorktreeName: "fix"}).ID, api.StatusDone)
	tree := w.checkout(agent)
	tree.Git("submodule", "--quiet", "update", "--init")
	sub := gitrepo.At(t, tree.Path("deps/lib"))
	sub.Git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "-m", "Only here")
	commit := sub.Head()
	gitrepo.InitAt(t, tree.Path("nested"))
	gitrepo.InitAt(t, tree.Path("ignored/own")).Commit("Unpushed")
	tree.Git("clone", "--quiet", lib.Dir, "ignored/dependency")
	tree.Write("large.bin", "")
	require.NoError(t, os.Truncate(tree.Path("large.bin"), 101<<20))

	discarded := w.discardAgent(agent.ID).Agent
	assert.Nil(t, discarded.Discarded.TrashUntil)
	var names []string
	for _, unsaved := range discarded.Discarded.Unsaved {
		names = append(names, strings.Fields(unsaved)[0])
	}
	assert.Equal(t, []string{"deps/lib", "ignored/own", "large.bin", "nested"}, names)
	assert.Contains(t, strings.Join(w.gc().Warnings, " "), "Only its trash holds: deps/lib")
	assert.Zero(t, w.emptyTrash().TrashEmptied)
	collectGarbage(w.repo)

	// A new agent takes the folder, the entry and the pruned branch, so every pointer must change.
	taker := w.expect(w.startWith(api.StartAgent{Prompt: "write taker.txt x", WorktreeName: "fix"}).ID, api.StatusDone)
	back := w.restoreAgent(agent.ID).Agent
	assert.Equal(t, tree.Dir+"-2", back.Checkouts[0].Path)
	assert.Equal(t, "spinney/fix-2", w.checkout(back).Git("branch", "--show-current"))
	sub = gitrepo.At(t, w.checkout(back).Path("deps/lib"))
	assert.Equal(t, commit, sub.Head())
	assert.Equal(t, sub.Dir, sub.Git("rev-parse", "--show-toplevel"))
	assert.Equal(t, []string{"taker.txt"}, w.changed(taker.ID, api.ScopeAll))
	w.send(agent.ID, "cwd")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, back.Checkouts[0].Path, w.lastSaid(agent.ID))

	trash := w.trashOf(w.discardAgent(agent.ID).Agent)
	trash.Chmod("ignored", 0o500)
	assert.Contains(t, w.Run("gc", "--empty-trash", "--include-unsaved"), "Deleted 1 folder")
	assert.NoDirExists(t, trash.Dir)
	assert.Zero(t, must(w.c.DiskUse(w.Ctx))(t).TrashBytes)
}

func TestRestoreNeverMovesOrTakesABranch(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write a.txt a")
	tree := w.checkout(agent)
	commit := tree.Commit("Work")
	tree.Write("b.txt", "b\n")
	for _, meddle := range []struct {
		do   func(branch string)
		same bool
	}{
		{func(branch string) { w.repo.Git("branch", "-D", branch) }, true},
		{func(branch string) { w.repo.Git("branch", "--force", branch, "main") }, false},
		{func(branch string) { w.repo.Git("branch", "-D", branch); w.repo.Git("branch", branch+"/below") }, false},
		{func(branch string) { w.repo.Git("switch", "--quiet", branch) }, false},
	} {
		branch := tree.Git("branch", "--show-current")
		w.discardAgent(agent.ID)
		meddle.do(branch)
		collectGarbage(w.repo)
		others := strings.Split(w.repo.Git("for-each-ref", "refs/heads"), "\n")
		restored := w.restoreAgent(agent.ID)
		now := tree.Git("branch", "--show-current")
		assert.Equal(t, meddle.same, now == branch, now)
		assert.Equal(t, meddle.same, len(restored.Operation.Warnings) == 0)
		assert.Equal(t, now, restored.Agent.Checkouts[0].Branch)
		assert.Equal(t, commit, tree.Head())
		assert.Equal(t, "?? b.txt", tree.Git("status", "--porcelain"))
		assert.Subset(t, strings.Split(w.repo.Git("for-each-ref", "refs/heads"), "\n"), others)
	}
}

func TestAMissingOrBrokenWorktreeStaysDiscardable(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(w *world, tree *gitrepo.Repo){
		"missing":            func(_ *world, tree *gitrepo.Repo) { tree.Remove(".") },
		"missing and pruned": func(w *world, tree *gitrepo.Repo) { tree.Remove("."); w.repo.Git("worktree", "prune") },
		"without its .git":   func(_ *world, tree *gitrepo.Repo) { tree.Remove(".git") },
		"without its entry":  func(w *world, _ *gitrepo.Repo) { w.repo.Remove(".git/worktrees") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			agent := w.finish("write work.txt work")
			tree := w.checkout(agent)
			damage(w, tree)
			w.discardAgent(agent.ID)
			assert.NoDirExists(t, tree.Dir)
			assert.NotContains(t, w.repo.Git("worktree", "list"), tree.Dir)
			collectGarbage(w.repo)
			assert.Nil(t, w.restoreAgent(agent.ID).Agent.Checkouts[0].Changes.Error)
			assert.Equal(t, "?? work.txt", tree.Git("status", "--porcelain"))
			assert.Equal(t, agent.Checkouts[0].Branch, tree.Git("branch", "--show-current"))
		})
	}
}

func TestWhatGitCannotReadGoesToTheTrashForGood(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write work.txt work")
	tree := w.checkout(agent)
	files := tree.Files()

	require.NoError(t, os.Rename(w.repo.Dir, w.repo.Dir+".away"))
	assert.NotEmpty(t, w.discardAgent(agent.ID).Agent.Discarded.Unsaved)
	_, err := w.c.Restore(w.Ctx, agent.ID)
	assert.ErrorContains(t, err, w.repo.Dir)
	require.NoError(t, os.Rename(w.repo.Dir+".away", w.repo.Dir))
	w.restoreAgent(agent.ID)
	assert.Equal(t, []string{"work.txt"}, w.changed(agent.ID, api.ScopeAll))

	require.NoError(t, os.WriteFile(tree.Git("rev-parse", "--git-path", "index"), []byte("damaged"), 0o600))
	assert.NotEmpty(t, w.discardAgent(agent.ID).Agent.Discarded.Unsaved)
	assert.Zero(t, w.emptyTrash().TrashEmptied)
	w.restoreAgent(agent.ID)
	assert.Equal(t, files, tree.Files())
}

func TestDiscardLeavesWhatSpinneyDidNotMake(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(w *world, path string){
		"a clone":             func(w *world, path string) { w.repo.Git("clone", "--quiet", ".", path) },
		"the user's worktree": func(w *world, path string) { w.repo.Git("worktree", "add", "--quiet", "--detach", path) },
		"a link":              func(w *world, path string) { require.NoError(w.t, os.Symlink(w.repo.Dir, path)) },
		"another agent's": func(w *world, path string) {
			w.repo.Git("branch", "-D", "spinney/fix")
			require.Equal(w.t, path, w.expect(w.startWith(api.StartAgent{Prompt: "say hi", WorktreeName: "fix"}).ID, api.StatusDone).Checkouts[0].Path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			agent := w.expect(w.startWith(api.StartAgent{Prompt: "write work.txt work", WorktreeName: "fix"}).ID, api.StatusDone)
			tree := w.checkout(agent)
			w.repo.Git("worktree", "remove", "--force", tree.Dir)
			replace(w, tree.Dir)
			tree.Write("mine.txt", "mine\n")
			_, _ = w.c.Changes(w.Ctx, agent.ID, api.ScopeAll) // it may take the stranger's files for the agent's

			assert.Contains(t, w.discardAgent(agent.ID).Operation.Warnings[0], "was left alone")
			must(w.c.EmptyTrash(w.Ctx, api.EmptyTrash{IncludeUnsaved: true}))(t)
			assert.Equal(t, "work\n", w.checkout(w.restoreAgent(agent.ID).Agent).Read("work.txt"))
			assert.Equal(t, "?? mine.txt", tree.Git("status", "--porcelain"))
		})
	}
}

func TestAnAgentInTheMainCheckoutOrPromotedIsNeverDiscarded(t *testing.T) {
	w := newWorld(t)
	inMain := w.expect(w.startWith(api.StartAgent{Prompt: "write a.txt a", Checkout: api.CheckoutMain}).ID, api.StatusDone)
	_, err := w.c.Discard(w.Ctx, inMain.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "no worktree")
	assert.Equal(t, "a\n", w.repo.Read("a.txt"))

	w.limit(map[string]any{"worktreeMaxCount": 1, "snapshotRetentionDays": 0})
	promoted := w.finish("write b.txt b")
	must(w.c.Promote(w.Ctx, promoted.ID))(t)
	_, err = w.c.Discard(w.Ctx, promoted.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "spinney demote")
	other := w.finish("write c.txt c")
	assert.Equal(t, []string{other.ID}, w.gc().Discarded)
	collectGarbage(w.repo)
	must(w.c.Demote(w.Ctx, promoted.ID, api.Demote{}))(t)
	assert.Equal(t, "a\nb\n", w.repo.Read("a.txt")+w.checkout(promoted).Read("b.txt"), "parked work does not expire")
}

func TestAllOfAnAgentsRootsAreDiscardedOrNone(t *testing.T) {
	w := newWorld(t)
	lib, project := w.repositoryBeside("lib"), gitrepo.At(t, filepath.Dir(w.repo.Dir))
	w.repo.Write("web/index.html", "<p>\n")
	w.repo.Commit("Web")
	inner := w.repositoryBeside("lib/inner")
	project.Write("notes/todo.txt", "plan\n")
	w.workOn(w.repo.Dir, w.repo.Path("web"), lib.Dir, inner.Dir, project.Path("notes"))
	agent := w.finish("write a.txt a", "write ../lib/b.txt b", "write ../lib/inner/c.txt c")
	folder := gitrepo.At(t, filepath.Dir(agent.Checkouts[0].Path))
	files := folder.Files()

	// The third repository's rename fails, after the others have happened.
	inner.Link(".git/spinney-trash", "nowhere")
	_, err := w.c.Discard(w.Ctx, agent.ID)
	requireCode(t, api.CodeRefused, err)
	assert.ElementsMatch(t, []string{"a.txt", "b.txt", "c.txt"}, w.changed(agent.ID, api.ScopeAll))
	assert.NotContains(t, lib.Git("for-each-ref"), "discards")
	inner.Remove(".git/spinney-trash")

	for _, keepTrash := range []bool{true, false} {
		assert.Empty(t, w.discardAgent(agent.ID).Agent.Discarded.Unsaved)
		assert.NoDirExists(t, folder.Dir)
		if !keepTrash {
			assert.Equal(t, 1, w.emptyTrash().TrashEmptied)
		}
		for _, repo := range []*gitrepo.Repo{w.repo, lib, inner} {
			assert.NotContains(t, repo.Git("worktree", "list"), folder.Dir)
			collectGarbage(repo)
		}
		w.restoreAgent(agent.ID)
		assert.Equal(t, files, folder.Files())
		assert.Equal(t, "plan\n", folder.Read("notes/todo.txt"))
		assert.ElementsMatch(t, []string{"a.txt", "b.txt", "c.txt"}, w.changed(agent.ID, api.ScopeAll))
	}
	folder.Write("stray.txt", "between the roots\n")
	assert.Equal(t, []string{"stray.txt (It is in no repository)"}, w.discardAgent(agent.ID).Agent.Discarded.Unsaved)
}
