package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// workOnlyItsEntryHolds leaves a commit on no branch, and a staged file that was edited since.
func workOnlyItsEntryHolds(tree *gitrepo.Repo) (head string) {
	tree.Git("checkout", "--quiet", "--detach")
	tree.Write("precious.txt", "precious\n")
	head = tree.Commit("On no branch")
	tree.Write("staged.txt", "staged\n")
	tree.Git("add", "staged.txt")
	tree.Write("staged.txt", "edited\n")
	return head
}

func pruneEverything(repo *gitrepo.Repo) {
	repo.Git("worktree", "prune")
	collectGarbage(repo)
}

func TestAWorktreeInsideAnAgentsIsKeptByCleanupAndSurvivesADiscard(t *testing.T) {
	w := newWorld(t)
	agent, other := w.finish("say a"), w.finish("write b.txt b")
	folder := agent.Checkouts[0].Path
	w.repo.Write(".git/info/exclude", "mine\n")
	w.repo.Git("worktree", "add", "--quiet", "--detach", filepath.Join(folder, "mine"))
	head := workOnlyItsEntryHolds(gitrepo.At(t, filepath.Join(folder, "mine")))

	w.limit(map[string]any{"worktreeMaxCount": 1})
	result := w.gc()
	assert.Equal(t, []string{other.ID}, result.Discarded)
	assert.Contains(t, result.Warnings[0], "a worktree that Spinney did not make")

	w.discardAgent(agent.ID)
	pruneEverything(w.repo)
	require.NoError(t, os.Mkdir(folder, 0o700)) // so that it comes back under another name
	mine := gitrepo.At(t, w.checkout(w.restoreAgent(agent.ID).Agent).Path("mine"))
	assert.NotContains(t, w.repo.Git("worktree", "list"), "locked")
	pruneEverything(w.repo)
	assert.Equal(t, head, mine.Git("rev-parse", "HEAD"))
	assert.Equal(t, "staged", mine.Git("show", ":staged.txt"))

	w.discardAgent(agent.ID)
	must(w.c.EmptyTrash(w.Ctx, api.EmptyTrash{IncludeUnsaved: true}))(t)
	assert.NotContains(t, w.repo.Git("worktree", "list"), "locked")
}

func TestADiscardWhileOneRootIsMissingLosesNothingOfTheOthers(t *testing.T) {
	w := newWorld(t)
	lib := w.repositoryBeside("lib")
	w.workOn(w.repo.Dir, lib.Dir)
	agent := w.finish("write ../lib/b.txt b")
	tree := w.checkout(agent)
	head := workOnlyItsEntryHolds(tree)

	require.NoError(t, os.Rename(lib.Dir, lib.Dir+".away"))
	w.discardAgent(agent.ID)
	require.NoError(t, os.Rename(lib.Dir+".away", lib.Dir))
	pruneEverything(w.repo)
	pruneEverything(lib)
	w.restoreAgent(agent.ID)
	assert.Equal(t, head, tree.Git("rev-parse", "HEAD"))
	assert.Equal(t, "staged", tree.Git("show", ":staged.txt"))
	assert.NotContains(t, w.repo.Git("worktree", "list"), "locked")
	assert.ElementsMatch(t, []string{"precious.txt", "staged.txt", "b.txt"}, w.changed(agent.ID, api.ScopeAll))
}

func TestARestoreNeverJoinsAnotherAgentsEntry(t *testing.T) {
	w := newWorld(t)
	start := func(prompt string) api.Agent {
		return w.expect(w.startWith(api.StartAgent{Prompt: prompt, WorktreeName: "fix"}).ID, api.StatusDone)
	}
	first := start("write first.txt x")
	require.NoError(t, os.Rename(w.repo.Dir, w.repo.Dir+".away"))
	w.discardAgent(first.ID)
	require.NoError(t, os.Rename(w.repo.Dir+".away", w.repo.Dir))
	pruneEverything(w.repo)
	w.repo.Git("branch", "-D", "spinney/fix")
	second := start("write second.txt x")

	assert.Equal(t, "spinney/fix-2", w.checkout(w.restoreAgent(first.ID).Agent).Git("branch", "--show-current"))
	assert.Equal(t, []string{"first.txt"}, w.changed(first.ID, api.ScopeAll))
	assert.Equal(t, []string{"second.txt"}, w.changed(second.ID, api.ScopeAll))
}

func TestAnAgentOfADeletedAndForgottenRepositoryCanBeClearedAway(t *testing.T) {
	w := newWorld(t)
	agent := w.finish("write a.txt a")
	w.mark(agent.ID, api.UpdateAgent{Archived: new(true)})
	require.NoError(t, w.c.RemoveWorkspace(w.Ctx, w.workspace.ID))
	require.NoError(t, os.Rename(w.repo.Dir, w.repo.Dir+".away"))

	assert.Equal(t, "a\n", w.trashOf(w.discardAgent(agent.ID).Agent).Read("a.txt"))
	assert.Contains(t, w.gc().Warnings[0], "--include-unsaved")
	must(w.c.EmptyTrash(w.Ctx, api.EmptyTrash{IncludeUnsaved: true}))(t)
	assert.Empty(t, w.gc().Warnings)
}
