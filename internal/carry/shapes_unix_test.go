//go:build unix

package carry_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// commitBothWays has each end commit and edit in turn, in a folder, and finds them the same each time.
func (tr *trip) commitBothWays(folder string) {
	tr.t.Helper()
	for i, from := range []*gitrepo.Repo{tr.there, tr.here} {
		from.Write(folder+"/committed", noise(50))
		from.Commit("More")
		from.Write(folder+"/loose", noise(50))
		assert.True(tr.t, []func() carry.Result{tr.pull, tr.push}[i]().Changed)
		tr.requireSame()
	}
}

func cloneOf(t *testing.T, origin *gitrepo.Repo, options ...string) *gitrepo.Repo {
	t.Helper()
	clone := gitrepo.At(t, filepath.Join(gitrepo.TempDir(t), "clone"))
	origin.Git(append(append([]string{"clone", "--quiet", "--config=user.name=Test", "--config=user.email=test@example.com"}, options...), "file://"+origin.Dir, clone.Dir)...)
	return clone
}

func TestClonesThatLackSomething(t *testing.T) {
	t.Parallel()
	origin := gitrepo.New(t)
	for i := range 3 {
		origin.Write("in/file", fmt.Sprintln("version", i))
		origin.Write("out/file", noise(50))
		origin.Write("later/file", noise(50))
		origin.Commit("Again")
	}
	origin.Git("config", "uploadpack.allowFilter", "true")

	t.Run("shallow", func(t *testing.T) {
		main := cloneOf(t, origin, "--depth=1")
		boundary := main.Read(".git/shallow")
		tr := newTrip(t, main.Dir)
		tr.leave()
		tr.commitBothWays("in")
		assert.Equal(t, "3", tr.there.Git("rev-list", "--count", "HEAD"))
		assert.Equal(t, boundary, main.Read(".git/shallow"))

		main.Git("fetch", "--quiet", "--unshallow")
		main.Git("switch", "--quiet", "--detach", "HEAD~2")
		older := tr.another("From before the boundary", main.Dir)
		older.leave()
		older.requireSame()
		older.there.Git("fsck", "--no-dangling")
	})

	t.Run("partial and sparse", func(t *testing.T) {
		main := cloneOf(t, origin, "--filter=blob:none", "--sparse")
		main.Git("sparse-checkout", "set", "--sparse-index", "in")
		tr := newTrip(t, main.Dir)
		missing := func() string { return main.Git("rev-list", "--objects", "--missing=print", "--quiet", "main") }
		before := missing()
		require.NotEmpty(t, before)
		tr.leave()
		tr.requireSame()
		assert.False(t, tr.there.Exists("out"))
		assert.Equal(t, "in", tr.there.Git("sparse-checkout", "list"))
		tr.commitBothWays("in")
		assert.Equal(t, before, missing(), "nothing was fetched for it")

		tr.here.Git("sparse-checkout", "add", "later")
		tr.push()
		tr.requireSame()
		assert.True(t, tr.there.Exists("later/file"))
	})
}

func TestSHA256WithLineEndingsAndAFilter(t *testing.T) {
	t.Parallel()
	main := gitrepo.Init(t, "--object-format=sha256")
	main.Git("config", "core.autocrlf", "true")
	main.Git("config", "filter.secret.clean", "tr a-z n-za-m")
	main.Git("config", "filter.secret.smudge", "tr a-z n-za-m")
	main.Git("config", "filter.unused.clean", "scramble --password=hunter2")
	main.Write(".gitattributes", "*.secret filter=secret -text\n")
	main.Write("key.secret", "plain\n")
	main.Write("text", "one\r\ntwo\r\n")
	main.Commit("Start")
	tr := newTrip(t, main.Dir)
	tr.leave()
	tr.requireSame()
	assert.Equal(t, []string{"plain\n", "one\r\ntwo\r\n"}, []string{tr.there.Read("key.secret"), tr.there.Read("text")})
	assert.NotContains(t, tr.there.Git("config", "--list"), "hunter2")
	tr.there.Write("key.secret", "other\n")
	tr.commitBothWays("in")
	assert.Equal(t, "bgure", tr.here.Git("show", "HEAD:key.secret"))

	// This one works only in the user's own repository, as one that keeps its key there does.
	main.Write(".git/key", "")
	main.Git("config", "filter.secret.clean", `test -f "$(git rev-parse --git-common-dir)/key" && tr a-z n-za-m`)
	for _, required := range []string{"false", "true"} {
		main.Git("config", "filter.secret.required", required)
		locked := tr.another("Locked", main.Dir)
		_, err := locked.tryPush(carry.Request{Moving: true})
		requireCode(t, err, api.CodeHostFailed, `the git filter "secret", which does not work on the host`)
		assert.NoDirExists(t, filepath.Join(tr.site.worktrees(), "repo", filepath.Base(locked.here.Dir)))
	}
}

func TestLFSFilesGoWithoutAServer(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	main.Git("lfs", "install", "--local", "--skip-repo")
	main.Write(".gitattributes", "*.psd filter=lfs -text\n")
	old, base := noise(3000), noise(3000)
	object := func(content string) string {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		return filepath.Join("lfs", "objects", sum[:2], sum[2:4], sum)
	}
	main.Write("art.psd", old)
	main.Commit("Old")
	main.Write("art.psd", base)
	main.Write("kept.psd", noise(100_000))
	main.Commit("Base")

	for _, installed := range []bool{true, false} {
		t.Run(fmt.Sprint("installed at the site: ", installed), func(t *testing.T) {
			tr := newTrip(t, main.Dir)
			if !installed {
				tr.site.WithoutLFS()
			}
			tr.here.Write("art.psd", noise(3000))
			tr.here.Write("never fetched.psd", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 5\n", 1))
			left := tr.leave()
			tr.requireSame()
			assert.NoFileExists(t, filepath.Join(left.There[0].Root, ".git", object(old)))
			tr.there.Git("checkout", "--", "art.psd")
			assert.Equal(t, base, tr.there.Read("art.psd"))

			between := noise(3000)
			tr.there.Write("art.psd", between)
			tr.there.Commit("Between")
			tr.there.Write("art.psd", noise(3000))
			tr.pull()
			tr.requireSame()
			assert.Less(t, tr.wire.bytes, 30_000)
			assert.Contains(t, tr.here.Git("show", "HEAD:art.psd"), filepath.Base(object(between)))
			assert.Equal(t, between, main.Read(filepath.Join(".git", object(between))))
		})
	}
}

func TestSubmodulesGoWithTheirOwnWork(t *testing.T) {
	t.Parallel()
	deep, library, main := gitrepo.New(t), gitrepo.New(t), gitrepo.New(t)
	library.Write("large", noise(100_000))
	library.Git("submodule", "--quiet", "add", deep.Dir, "deep")
	library.Commit("Deep")
	main.Git("submodule", "--quiet", "add", "--name", "the library", library.Dir, "vendor/lib")
	main.Git("submodule", "--quiet", "update", "--init", "--recursive")
	main.Commit("Library")
	in := func(r *gitrepo.Repo, path string) *gitrepo.Repo {
		return gitrepo.At(t, r.Path(path)).With("GIT_AUTHOR_NAME=T", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=T", "GIT_COMMITTER_EMAIL=t@example.com")
	}
	requireAllSame := func(tr *trip) {
		t.Helper()
		tr.requireSame()
		requireSame(t, in(tr.here, "vendor/lib"), in(tr.there, "vendor/lib"))
		requireSame(t, in(tr.here, "vendor/lib/deep"), in(tr.there, "vendor/lib/deep"))
	}

	working := newTrip(t, main.Dir)
	working.here.Git("submodule", "--quiet", "update", "--init", "--recursive")
	require.NoError(t, os.RemoveAll(library.Dir))
	require.NoError(t, os.RemoveAll(deep.Dir))
	in(working.here, "vendor/lib").Write("own", "committed only here\n")
	in(working.here, "vendor/lib").Commit("Own")
	in(working.here, "vendor/lib/deep").Write("README.md", "dirty\n")
	working.leave()
	requireAllSame(working)
	in(working.there, "vendor/lib/deep").Commit("There")
	in(working.there, "vendor/lib").Write("own", "dirty there\n")
	working.pull()
	requireAllSame(working)

	checkpoint := "/0/turns/1/after"
	main.Git("update-ref", "refs/spinney/agents/"+working.agent.ID+checkpoint, "HEAD")
	refs, forkID := main.Git("for-each-ref"), api.NewID()
	fork, err := working.home.Clone(t.Context(), working.agent, forkID, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"fix-it-2", "spinney/fix-it-2"}, []string{filepath.Base(fork[0].Path), fork[0].Branch})
	assert.Equal(t, working.here.Files(), topOf(t, fork[0]).Files())
	requireSame(t, in(working.here, "vendor/lib"), in(topOf(t, fork[0]), "vendor/lib"))
	assert.Equal(t, main.Head(), main.Git("rev-parse", "refs/spinney/agents/"+forkID+checkpoint))
	for range 2 {
		require.NoError(t, working.home.DropClone(t.Context(), forkID))
	}
	assert.NoDirExists(t, fork[0].Path)
	assert.Equal(t, refs, main.Git("for-each-ref"))

	_, err = working.tryPull(carry.Request{Moving: true})
	require.NoError(t, err)
	spare := in(working.there, "vendor/lib").Git("commit-tree", "-m", "Only there", "HEAD^{tree}")
	in(working.there, "vendor/lib").Git("branch", "spare", spare)
	kept, err := working.site.Tidy(t.Context(), working.agent.ID, false)
	require.NoError(t, err)
	assert.True(t, kept, "a submodule's other branches would go with its worktree")
	in(working.there, "vendor/lib").Git("branch", "--delete", "--force", "spare")
	kept, err = working.site.Tidy(t.Context(), working.agent.ID, false)
	require.NoError(t, err)
	assert.False(t, kept)

	fresh := working.another("Not checked out", main.Dir)
	fresh.leave()
	fresh.requireSame()
	assert.Less(t, fresh.wire.bytes, 30_000, "agents share a submodule's objects")
	fresh.there.Git("submodule", "--quiet", "update", "--init", "--recursive")
	in(fresh.there, "vendor/lib").Write("new", "work\n")
	fresh.here.Write("vendor/lib/stray", "git does not see this\n")
	fresh.pull()
	requireAllSame(fresh)
	assert.Less(t, fresh.wire.bytes, 30_000, "the user's own checkout has the objects")
	assert.Equal(t, []string{"git does not see this\n"}, fresh.home.shelved(t, "vendor/lib/stray"))

	fresh.there.Git("rm", "--quiet", "--force", "vendor/lib")
	fresh.pull()
	fresh.requireSame()
	assert.Equal(t, []string{"work\n"}, fresh.home.shelved(t, "vendor/lib/new"))
}
