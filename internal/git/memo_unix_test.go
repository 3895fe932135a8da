//go:build unix

package git_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func withWorktree(t *testing.T) (main, linked *gitrepo.Repo) {
	main, linked = gitrepo.New(t), gitrepo.At(t, filepath.Join(gitrepo.TempDir(t), "linked"))
	main.Git("worktree", "add", "--quiet", linked.Dir)
	return main, linked
}

// stagedObjects returns the tree of what is staged, and a commit of it.
func stagedObjects(t *testing.T, repo *git.Repo) (tree, commit string) {
	t.Helper()
	index, err := repo.CopyIndex()
	require.NoError(t, err)
	defer index.Close()
	tree, err = index.WriteTree(t.Context())
	require.NoError(t, err)
	commit, err = repo.CommitTreeOnce(t.Context(), tree, "Staged")
	require.NoError(t, err)
	found, err := repo.Tree(t.Context(), commit)
	require.NoError(t, err)
	require.Equal(t, tree, found)
	return tree, commit
}

func TestAnUnchangedCheckoutIsReadAgainWithoutGit(t *testing.T) {
	main, linked := withWorktree(t)
	linked.Write("staged", "1\n")
	linked.Git("add", "staged")
	first, firstMain, start := open(t, linked.Dir), open(t, main.Dir), main.Head()
	tree, commit := stagedObjects(t, first)
	file, old := main.Path(".git/objects/"+tree[:2]+"/"+tree[2:]), time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(file, old, old))
	t.Setenv("PATH", "")

	repo := open(t, linked.Dir)
	assert.Equal(t, first, repo)
	assert.Equal(t, firstMain, open(t, main.Dir))
	head, err := repo.Head(t.Context())
	require.NoError(t, err)
	assert.Equal(t, git.Head{Commit: start, Branch: "linked"}, head)
	has, err := repo.Has(t.Context(), start)
	require.NoError(t, err)
	assert.True(t, has)
	treeAgain, commitAgain := stagedObjects(t, repo)
	assert.Equal(t, []string{tree, commit}, []string{treeAgain, commitAgain})
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.True(t, info.ModTime().After(old), "git would collect the tree as old")
}

func TestOpenNoticesDamageToACheckoutThatItKnows(t *testing.T) {
	for name, damage := range map[string]func(main, linked *gitrepo.Repo){
		"no objects":     func(main, _ *gitrepo.Repo) { main.Remove(".git/objects") },
		"no refs":        func(main, _ *gitrepo.Repo) { main.Remove(".git/refs") },
		"no entry":       func(main, _ *gitrepo.Repo) { main.Remove(".git/worktrees") },
		"no commondir":   func(main, _ *gitrepo.Repo) { main.Remove(".git/worktrees/linked/commondir") },
		"broken HEAD":    func(main, _ *gitrepo.Repo) { main.Write(".git/worktrees/linked/HEAD", "nonsense") },
		"broken config":  func(main, _ *gitrepo.Repo) { main.Write(".git/config", "[") },
		"broken pointer": func(_, linked *gitrepo.Repo) { linked.Write(".git", "nonsense") },
	} {
		main, linked := withWorktree(t)
		open(t, linked.Dir)
		damage(main, linked)
		_, err := git.Open(t.Context(), linked.Dir)
		assert.True(t, api.HasCode(err, api.CodeNotARepository), "%s: %v", name, err)
	}
}

func TestObjectsThatGitHasCollectedAreMadeAgain(t *testing.T) {
	r := gitrepo.New(t)
	r.Write("folder/staged", "1\n")
	r.Git("add", "folder")
	repo := open(t, r.Dir)
	_, collected := stagedObjects(t, repo)
	r.Git("gc", "--quiet", "--prune=now")

	for id, want := range map[string]bool{collected: false, r.Head(): true} {
		has, err := repo.Has(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, has)
	}
	_, err := repo.Tree(t.Context(), collected)
	require.Error(t, err)
	_, commit := stagedObjects(t, repo)
	assert.Equal(t, "1", r.Git("show", commit+":folder/staged"))
}
