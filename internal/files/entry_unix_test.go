//go:build unix

package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/worktree"
)

func editing(t *testing.T, home string, checkouts ...api.Checkout) Editing {
	agent := api.Agent{ID: api.NewID(), Title: "Task", Checkouts: checkouts}
	gate := idlegate.With(t, &agent)
	roots, err := Open(checkouts, home)
	require.NoError(t, err)
	log := oplog.New(gate.Store, filepath.Join(gitrepo.TempDir(t), "journal"), gate)
	return Editing{Log: log, Agent: agent, Roots: roots, InPlace: func([]worktree.Opened) error { return nil }}
}

func TestARenameAndADeleteAreUndoneExactly(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	repo.Write(".gitignore", ".env\n")
	repo.Write("src/run.sh", "staged\r\n")
	repo.Git("add", ".")
	repo.Chmod("src/run.sh", 0o750)
	repo.Write("src/deep/.env", "ignored")
	require.NoError(t, os.Mkdir(repo.Path("src/empty"), 0o700))
	require.NoError(t, os.Symlink("../README.md", repo.Path("src/link")))
	e, before := editing(t, "", mainCheckout(repo.Dir)), repo.State()

	renamed, err := e.Rename(t.Context(), api.RenameFile{Path: "src", To: "new/日本"})
	require.NoError(t, err)
	assert.Equal(t, `Rename src to new/日本 in "Task"`, renamed.Summary)
	assert.NoDirExists(t, repo.Path("src"))
	assert.DirExists(t, repo.Path("new/日本/empty"))
	assert.Equal(t, "ignored", repo.Read("new/日本/deep/.env"))
	moved := repo.State()

	unlinked, err := e.Delete(t.Context(), api.DeleteFile{Path: "new/日本/link"})
	require.NoError(t, err)
	deleted, err := e.Delete(t.Context(), api.DeleteFile{Path: "new"})
	require.NoError(t, err)
	assert.NoDirExists(t, repo.Path("new"))
	assert.FileExists(t, repo.Path("README.md"), "a link goes, and not what it leads to")
	for _, done := range []*api.Operation{deleted, unlinked} {
		_, err = e.Log.Undo(t.Context(), done.ID)
		require.NoError(t, err)
	}
	assert.Equal(t, moved, repo.State())

	repo.Write("new/日本/run.sh", "edited since")
	_, err = e.Log.Undo(t.Context(), renamed.ID)
	assertCode(t, api.CodeConflict, err)
	repo.Write("new/日本/run.sh", "staged\r\n")
	repo.Chmod("new/日本/run.sh", 0o750)
	_, err = e.Log.Undo(t.Context(), renamed.ID)
	require.NoError(t, err)
	assert.Equal(t, before, repo.State())
	assert.DirExists(t, repo.Path("src/empty"))
	assert.NoDirExists(t, repo.Path("new"))
}

func TestWhatCouldNotBeUndoneIsNeitherRenamedNorDeleted(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	outside, plain := plainFolder(t)
	beyond, _ := plainFolder(t)
	outside.Write("a.txt", "plain")
	beyond.Write("a.txt", "beyond")
	for _, name := range []string{"a.txt", "b.txt", "web/inner/c.txt", "nested/.git/HEAD", "data/home/token", "pipes/d.txt", "large/dump"} {
		repo.Write(name, name)
	}
	repo.Write(".gitignore", "large\n")
	require.NoError(t, os.Truncate(repo.Path("large/dump"), 101<<20))
	require.NoError(t, syscall.Mkfifo(repo.Path("pipes/pipe"), 0o600))
	require.NoError(t, os.Symlink(beyond.Dir, repo.Path("out")))
	e := editing(t, repo.Path("data/home"), mainCheckout(repo.Dir), mainCheckout(repo.Path("web/inner")), plain)

	for name, why := range map[string]string{
		"": "not a path", ".": "not a path", "../x": "not a path", ".git": "git's own", ".git/HEAD": "git's own", "missing": "There is no",
		"out/a.txt": "not inside", "web": "holds one of the agent's roots", "data": "Spinney's own", "data/home/token": "Spinney's own",
		"nested": "a repository of its own", "pipes": "is a pipe", "large": "100 MiB",
	} {
		_, err := e.Delete(t.Context(), api.DeleteFile{Path: name})
		assert.ErrorContains(t, err, why, name)
	}
	_, err := e.Delete(t.Context(), api.DeleteFile{Root: plain.Root, Path: "a.txt"})
	assert.ErrorContains(t, err, "in no repository")
	for to, why := range map[string]string{
		"b.txt": "already exists", "a.txt": "already exists", "web": "already exists", "a.txt/x": "is not a folder", "b.txt/x": "is not a folder",
		"../x": "not a path", ".git/hooks/pre-commit": "git's own", "out/b.txt": "not inside", "data/home/x": "Spinney's own",
	} {
		_, err := e.Rename(t.Context(), api.RenameFile{Path: "a.txt", To: to})
		assert.ErrorContains(t, err, why, to)
	}
	_, err = e.Rename(t.Context(), api.RenameFile{Path: "pipes", To: "pipes/x"})
	assert.ErrorContains(t, err, "into itself")

	done, err := e.Log.List(t.Context(), "", 10)
	require.NoError(t, err)
	assert.Empty(t, done.Operations)
	assert.Equal(t, "a.txt b.txt beyond", repo.Read("a.txt")+" "+repo.Read("b.txt")+" "+beyond.Read("a.txt"))
}

func TestADeletedScriptComesBackExecutable(t *testing.T) {
	dir, checkout := plainFolder(t)
	dir.Write("run.sh", "one\n")
	dir.Chmod("run.sh", 0o755)
	place := find(t, open(t, checkout), "run.sh")
	was := read(t, place)
	dir.Remove("run.sh")

	saved, err := place.Save("two\n", "", &api.FormerFile{SpeltText: was.SpeltText, Executable: was.Executable})
	require.NoError(t, err)
	assert.True(t, saved.Executable)
	info, err := os.Stat(dir.Path("run.sh"))
	require.NoError(t, err)
	assert.NotZero(t, info.Mode()&0o100)
}
