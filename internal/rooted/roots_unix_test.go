//go:build unix

package rooted

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// layOut makes the roots "one" and "two", beside a folder that is neither.
func layOut(t *testing.T) (*gitrepo.Repo, Roots) {
	base := gitrepo.At(t, gitrepo.TempDir(t))
	for _, name := range []string{"one/a", "one/sub/a", "one/other/a", "two/b", "one-outside/a"} {
		base.Write(name, name)
	}
	roots, err := NewRoots(base.Path("one"), base.Path("two"))
	require.NoError(t, err)
	return base, roots
}

func resolve(t *testing.T, roots Roots, name string) Path {
	t.Helper()
	path, err := roots.Resolve(name)
	require.NoError(t, err)
	return path
}

func TestPathsStayInTheRoots(t *testing.T) {
	base, roots := layOut(t)
	base.Link("one/in", "sub/a")
	base.Link("one/absolute", base.Path("one/sub"))
	base.Link("one/across", "../two")
	base.Link("one/unborn", "sub/new")
	base.Link("one/out", "../one-outside")
	base.Link("one/out-file", base.Path("one-outside/a"))
	base.Link("one/out-unborn", "../one-outside/new")
	base.Link("one/circle", "circle")

	for name, want := range map[string]string{
		"a": "one/a", "": "one", "sub/../a": "one/a", "../one/a": "one/a", "../two/b": "two/b", base.Path("two/b"): "two/b",
		"in": "one/sub/a", "absolute/a": "one/sub/a", "across/new/c": "two/new/c", "unborn": "one/sub/new",
	} {
		assert.Equal(t, base.Path(want), resolve(t, roots, name).Abs(), name)
	}
	for _, name := range []string{"..", "../one-outside/a", "sub/../../one-outside/a", base.Path("one-outside/a"), "out/a", "out/new/file", "out-file", "out-unborn"} {
		_, err := roots.Resolve(name)
		assert.ErrorContains(t, err, "leads outside", name)
	}
	_, err := roots.Resolve("circle/a")
	assert.ErrorContains(t, err, "circle")
}

func TestARootMayBeReachedByALink(t *testing.T) {
	base, _ := layOut(t)
	base.Link("alias", "one")
	roots, err := NewRoots(base.Path("alias"))
	require.NoError(t, err)
	path := resolve(t, roots, base.Path("one/a"))
	assert.Equal(t, base.Path("alias/a"), path.Abs())
	data, err := path.Load()
	require.NoError(t, err)
	assert.Equal(t, "one/a", string(data))
}

func TestALinkThatAppearsLaterIsNotFollowed(t *testing.T) {
	for name, c := range map[string]struct{ replaced, target string }{
		"a folder, leading out":    {"one/sub", "../one-outside"},
		"a folder, leading within": {"one/sub", "other"},
		"the file":                 {"one/sub/a", "../other/a"},
		"the root":                 {"one", "one-outside"},
	} {
		t.Run(name, func(t *testing.T) {
			base, roots := layOut(t)
			base.Write("one-outside/sub/a", "one/sub/a")
			old, unborn := resolve(t, roots, "sub/a"), resolve(t, roots, "sub/a/deep/new")
			require.NoError(t, os.Rename(base.Path(c.replaced), base.Path("aside")))
			base.Link(c.replaced, c.target)

			_, err := old.Load()
			assert.ErrorIs(t, err, errSwapped)
			assert.ErrorIs(t, old.Replace([]byte("one/sub/a"), []byte("x")), errSwapped)
			assert.ErrorIs(t, unborn.Replace(nil, []byte("x")), errSwapped)
		})
	}
}

func TestAPipeIsRefusedAndBlocksNothing(t *testing.T) {
	base, roots := layOut(t)
	for _, name := range []string{"one/pipe", "one/.gitignore", "one/sub/.git"} {
		require.NoError(t, syscall.Mkfifo(base.Path(name), 0o600))
	}
	_, err := resolve(t, roots, "pipe").Load()
	assert.ErrorContains(t, err, "pipe")
	assert.ErrorContains(t, resolve(t, roots, "pipe").Replace(nil, []byte("x")), "pipe")
	assert.ErrorContains(t, resolve(t, roots, "pipe/a").Replace(nil, []byte("x")), "not a folder")
	assert.Contains(t, walked(t, resolve(t, roots, ".")), "sub/a")
}

func TestReplaceKeepsModesAndNeverLosesAChange(t *testing.T) {
	base, roots := layOut(t)
	base.Chmod("one/a", 0o751)
	path := resolve(t, roots, "a")
	require.NoError(t, path.Replace([]byte("one/a"), []byte{}))
	info, err := path.Stat()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o751), info.Mode())

	assert.ErrorIs(t, path.Replace([]byte("one/a"), []byte("x")), ErrChanged)
	assert.ErrorIs(t, path.Replace(nil, []byte("x")), ErrChanged, "an empty file is still a file")
	assert.ErrorIs(t, resolve(t, roots, "gone").Replace([]byte{}, []byte("x")), ErrChanged)
	base.Chmod("one/a", 0o444)
	assert.ErrorContains(t, path.Replace([]byte{}, []byte("x")), "read-only")

	require.NoError(t, resolve(t, roots, "new/b").Replace(nil, []byte("x")))
	assert.Equal(t, []string{"a", "new/b", "other/a", "sub/a"}, walked(t, resolve(t, roots, ".")), "no draft is left")
	assert.Empty(t, base.Read("one/a"))
}

func walked(t *testing.T, start Path) (names []string) {
	t.Helper()
	require.NoError(t, Walk{}.Run(t.Context(), start, func(entry Entry) bool {
		if !entry.Type.IsDir() {
			names = append(names, entry.Rel)
		}
		return true
	}))
	return names
}

func TestAWalkIgnoresWhatGitDoes(t *testing.T) {
	main := gitrepo.New(t)
	main.Write(".git/info/exclude", "*.mine\n")
	repo := gitrepo.At(t, gitrepo.TempDir(t)+"/worktree")
	main.Git("worktree", "add", "--detach", repo.Dir)
	repo.Write(".gitignore", "\ufeff*.log\r\n!keep.log\n/top\nbuild/\ndocs/**/draft\nall/**\n!all/but\n{a,b}\n\\#hash\nspace\\ \nsrc/gen/\n")
	repo.Write("src/.gitignore", "!debug.log\nlocal\n")
	for name := range strings.SplitSeq("a.log,keep.log,top,src/top,build/x,src/build,docs/draft,docs/x/y/draft,docs/final,all/x,all/but,a,#hash,space ,"+
		"src/debug.log,src/x.log,src/deep/local,local,x.mine,src/y.mine,src/gen/x", ",") {
		repo.Write(name, "x")
	}
	repo.Link("link", "src")

	for _, folder := range []string{".", "src"} {
		roots, err := NewRoots(repo.Path(folder))
		require.NoError(t, err)
		want := strings.Split(repo.Git("-C", folder, "ls-files", "--cached", "--others", "--exclude-standard"), "\n")
		assert.ElementsMatch(t, want, walked(t, resolve(t, roots, ".")), folder)
	}
}
