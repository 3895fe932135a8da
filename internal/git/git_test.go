package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	require.NoError(t, err)
	return repo
}

func TestFindTopRunsNoGitAndNamesTheCause(t *testing.T) {
	r, plain := gitrepo.New(t), gitrepo.TempDir(t)
	r.Write("sub/file", "x")
	r.Git("init", "--bare", filepath.Join(plain, "bare"))
	require.NoError(t, os.Symlink(r.Path("sub"), filepath.Join(plain, "link")))
	t.Setenv("PATH", "")

	top, err := git.FindTop(filepath.Join(plain, "link"))
	require.NoError(t, err)
	assert.Equal(t, r.Dir, top)
	for path, cause := range map[string]string{
		plain: "git init", filepath.Join(plain, "bare", "refs"): "bare repository", r.Path(".git"): ".git folder",
		r.Path("missing"): "does not exist", r.Path("sub/file"): "is a file",
	} {
		_, err := git.FindTop(path)
		assert.True(t, api.HasCode(err, api.CodeNotARepository), path)
		assert.ErrorContains(t, err, cause)
	}
}

func TestOpen(t *testing.T) {
	r := gitrepo.InitAt(t, filepath.Join(gitrepo.TempDir(t), "new\nline"))
	r.Write("sub/file", "x")
	repo := open(t, r.Path("sub"))
	assert.Equal(t, []string{r.Dir, r.Path(".git"), r.Path(".git")}, []string{repo.Top, repo.GitDir, repo.CommonDir})

	r.Write("sub/.git/damaged", "")
	_, err := git.Open(t.Context(), r.Path("sub"))
	assert.True(t, api.HasCode(err, api.CodeNotARepository), err)
}

func TestACommandNeverReachesAnotherRepository(t *testing.T) {
	outer := gitrepo.New(t)
	inner := gitrepo.InitAt(t, outer.Path("inner"))
	inner.Write("own", "x")
	inner.Commit("Inner")
	t.Setenv("GIT_DIR", outer.Path(".git"))
	t.Setenv("GIT_INDEX_FILE", outer.Path(".git/index"))
	t.Setenv("GIT_GLOB_PATHSPECS", "1")

	repo := open(t, inner.Dir)
	for _, command := range []*git.Command{repo.Command("ls-files", "own"), repo.Command("ls-files").AsUser()} {
		files, err := command.Line(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "own", files)
	}
	inner.Remove(".git")
	err := repo.Command("ls-files").Run(t.Context())
	assert.True(t, api.HasCode(err, api.CodeGitFailed), err)
	assert.Contains(t, api.AsError(err).Output, "not a git repository")
}

func TestHead(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := gitrepo.Init(t, "--object-format="+format)
		repo := open(t, r.Dir)
		expect := func(want git.Head) {
			head, err := repo.Head(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, head)
		}
		expect(git.Head{Branch: "main"})
		commit := r.Commit("First")
		r.Git("switch", "-c", "feature/é")
		r.Git("gc", "--quiet")
		expect(git.Head{Commit: commit, Branch: "feature/é"})
		r.Git("sparse-checkout", "set", "x")
		r.Git("switch", "--detach")
		expect(git.Head{Commit: commit})
		assert.Equal(t, r.Git("rev-parse", "HEAD^{tree}"), repo.EmptyTree())
	}
}

func TestDiff(t *testing.T) {
	r := gitrepo.New(t)
	r.Write("old", "1\n2\n3\n4\n5\n6\n")
	from := r.Commit("From")
	r.Remove("old")
	r.Remove("README.md")
	r.Write(":new\tname", "1\n2\n3\n4\n5\n6\n7\n")
	r.Write("image", "\x00")
	repo := open(t, r.Dir)

	files, err := repo.Diff(t.Context(), from, r.Commit("To"))
	require.NoError(t, err)
	blob := func(name string) string { return r.Git("rev-parse", name) }
	assert.Equal(t, []api.FileChange{
		{Path: ":new\tname", OldPath: "old", Status: api.FileRenamed, Added: 1, OldMode: git.ModeFile, NewMode: git.ModeFile, OldBlob: blob(from + ":old"), NewBlob: blob("HEAD::new\tname")},
		{Path: "README.md", Status: api.FileDeleted, Removed: 1, OldMode: git.ModeFile, OldBlob: blob(from + ":README.md")},
		{Path: "image", Status: api.FileAdded, Binary: true, NewMode: git.ModeFile, NewBlob: blob("HEAD:image")},
	}, files)
	files, err = repo.Diff(t.Context(), from, from)
	require.NoError(t, err)
	assert.Equal(t, []api.FileChange{}, files)
}

func TestCheckVersion(t *testing.T) {
	version, err := git.CheckVersion(t.Context())
	require.NoError(t, err)
	assert.Regexp(t, `^\d+\.\d+`, version)

	bin := t.TempDir()
	t.Setenv("PATH", bin)
	_, err = git.CheckVersion(t.Context())
	assert.ErrorContains(t, err, "not found")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\necho 'git version 2.9.1 (Apple Git-1)'"), 0o700))
	_, err = git.CheckVersion(t.Context())
	assert.ErrorContains(t, err, "too old")
}

// lateReader takes its first chunk only after git has exited and the grace period has passed.
type lateReader struct{ bytes int }

func (r *lateReader) Write(p []byte) (int, error) {
	if r.bytes == 0 {
		<-time.After(3 * time.Second)
	}
	r.bytes += len(p)
	return len(p), nil
}

func TestASlowReaderGetsAllTheOutput(t *testing.T) {
	r := gitrepo.Init(t)
	const size = 60 << 10 // more than one read, and less than a pipe holds
	r.Write("file", strings.Repeat("x", size))
	var reader lateReader
	require.NoError(t, open(t, r.Dir).Command("cat-file", "blob", r.Git("hash-object", "-w", "file")).Stream(t.Context(), &reader))
	assert.Equal(t, size, reader.bytes)
}

func TestAnEntryIsSetInsideACollapsedFolderOfASparseIndex(t *testing.T) {
	user := gitrepo.New(t)
	user.Write("out/a", "1\n")
	user.Commit("A folder")
	user.Git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
	repo, err := git.Open(t.Context(), user.Dir)
	require.NoError(t, err)
	entry := git.Entry{Mode: git.ModeFile, ID: user.Git("rev-parse", "HEAD:README.md")}
	require.NoError(t, repo.SetEntries(map[string]git.Entry{"out/a": entry}).Run(t.Context()))
	assert.Equal(t, "README.md\nout/a", user.Git("ls-files"))
	assert.Equal(t, entry.ID, user.Git("rev-parse", ":out/a"))
}
