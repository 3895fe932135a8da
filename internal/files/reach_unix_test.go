//go:build unix

package files

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestNoPathLeavesTheRoots(t *testing.T) {
	repo := gitrepo.New(t)
	outside, _ := plainFolder(t)
	outside.Write("secret", "needle")
	repo.Link("to-file", outside.Path("secret"))
	repo.Link("to-folder", outside.Dir)
	repo.Link("to-nothing", outside.Path("new"))
	repo.Link("to-git", ".git")
	repo.Link("circle", "circle")
	roots := open(t, mainCheckout(repo.Dir))
	for name, code := range map[string]api.Code{
		"../secret": api.CodeInvalid, "a/../../secret": api.CodeInvalid, outside.Path("secret"): api.CodeInvalid, "a\x00b": api.CodeInvalid,
		"to-file": api.CodeForbidden, "to-folder/secret": api.CodeForbidden, "to-folder/new": api.CodeForbidden, "to-nothing": api.CodeForbidden,
		".git": api.CodeForbidden, ".git/config": api.CodeForbidden, "a/.GIT/hooks/x": api.CodeForbidden, "to-git/config": api.CodeForbidden,
		"circle": api.CodeRefused,
	} {
		_, err := roots.Find("", name)
		assertCode(t, code, err, name)
	}
	assert.Empty(t, search(t, roots, api.FileSearch{Text: "needle"}))
	folder, err := find(t, roots, "").List(t.Context())
	require.NoError(t, err)
	require.Len(t, folder.Entries, 6)
	for _, entry := range folder.Entries {
		assert.Equal(t, entry.Link, entry.Kind == kindOther, entry.Name)
	}
}

func TestALinkThatIsSwappedInIsNotFollowed(t *testing.T) {
	repo := gitrepo.New(t)
	outside, _ := plainFolder(t)
	outside.Write("a.txt", "needle")
	repo.Write("folder/a.txt", "needle")
	repo.Commit("Add a folder")
	roots := open(t, mainCheckout(repo.Dir))
	folder, file, newcomer := find(t, roots, "folder"), find(t, roots, "folder/a.txt"), find(t, roots, "folder/new.txt")
	version := read(t, file).Version

	require.NoError(t, os.RemoveAll(repo.Path("folder")))
	repo.Link("folder", outside.Dir)
	_, err := folder.List(t.Context())
	assertCode(t, api.CodeRefused, err)
	_, err = file.Read()
	assertCode(t, api.CodeRefused, err)
	_, err = file.Save("mine", version, nil)
	assertCode(t, api.CodeRefused, err)
	_, err = newcomer.Save("mine", "", nil)
	assertCode(t, api.CodeRefused, err)
	assert.Empty(t, search(t, roots, api.FileSearch{Text: "needle"}), "git still lists the file")
	assert.Equal(t, "needle", outside.Read("a.txt"))
	assert.False(t, outside.Exists("new.txt"))
}

func TestAPipeHoldsNothingUp(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Remove("README.md")
	require.NoError(t, syscall.Mkfifo(repo.Path("README.md"), 0o600))
	roots := open(t, mainCheckout(repo.Dir))
	pipe := find(t, roots, "README.md")
	_, err := pipe.Read()
	assert.ErrorContains(t, err, "pipe")
	_, err = pipe.Bytes()
	assert.ErrorContains(t, err, "pipe")
	_, err = pipe.Save("mine", "", nil)
	assert.ErrorContains(t, err, "pipe")
	_, err = pipe.List(t.Context())
	assert.ErrorContains(t, err, "not a folder")
	assert.Empty(t, search(t, roots, api.FileSearch{Text: "a"}))
}

func TestASaveKeepsTheModeAndTheLink(t *testing.T) {
	dir, checkout := plainFolder(t)
	dir.Write("run.sh", "old")
	dir.Chmod("run.sh", 0o750)
	dir.Link("link", "run.sh")
	place := find(t, open(t, checkout), "link")
	saved, err := place.Save("new", read(t, place).Version, nil)
	require.NoError(t, err)
	info, err := os.Lstat(dir.Path("run.sh"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
	assert.Equal(t, "new", dir.Read("run.sh"))

	dir.Chmod("run.sh", 0o444)
	assert.True(t, read(t, place).ReadOnly)
	_, err = place.Save("newer", saved.Version, nil)
	assert.ErrorContains(t, err, "read-only")
}
