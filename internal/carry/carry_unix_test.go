//go:build unix

package carry_test

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func noise(size int) string {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return string(bytes)
}

func TestADirtyCheckoutIsTheSameAtEachStop(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	for _, name := range []string{"renamed", "deleted", "staged", "run.sh", "assumed", "skipped", "was-file", "was-folder/inside", "private/key", "clash"} {
		main.Write(name, name+"\n")
	}
	main.Write(".gitattributes", "*.bat text eol=crlf\n*.txt text\n")
	main.Write("run.bat", "one\r\ntwo\r\n")
	main.Write("big.bin", noise(300_000))
	main.Commit("Files")
	main.Git("tag", "--annotate", "--message=One", "v1")
	before := main.Fingerprint()
	tr := newTrip(t, main.Dir)

	r := tr.here
	r.Write("committed", "mine\n")
	checkpoint := "refs/spinney/agents/" + tr.agent.ID + "/0/turns/1/after"
	r.Git("update-ref", checkpoint, r.Commit("Work"))
	r.Git("mv", "--", "renamed", "-new name")
	r.Git("mv", "--", "big.bin", "moved.bin")
	r.Remove("deleted")
	r.Write("staged", "staged\n2\n")
	r.Git("add", "staged")
	r.Write("staged", "staged\n2\n3\n")
	r.Chmod("run.sh", 0o750)
	r.Chmod("private/key", 0o600)
	r.Chmod("private", 0o700)
	r.Write("binary", "\x00\xff\x01")
	r.Write("mixed.txt", "dos\r\nunix\n")
	r.Write("odd \n\"name\"\xff*", "odd\r\n")
	r.Write("caf\u00e9/\u65e5\u672c.txt", "dos\r\n")
	r.Link("link", "/nowhere")
	r.Write("intended", "soon\n")
	r.Write("empty", "")
	r.Git("add", "empty")
	r.Git("add", "--intent-to-add", "intended")
	r.Git("update-index", "--assume-unchanged", "assumed")
	r.Git("update-index", "--skip-worktree", "skipped")
	r.Write("assumed", "hidden edit\n")
	r.Remove("skipped")
	require.NoError(t, os.MkdirAll(r.Path("nothing/inside"), 0o755))
	left := tr.leave()
	tr.requireSame()
	assert.Equal(t, []string{"offer", "deliver"}, tr.wire.steps)
	assert.Empty(t, left.Warnings)
	assert.Equal(t, filepath.Join(tr.site.worktrees(), "repo", "fix-it"), left.There[0].Path)
	assert.Equal(t, r.Head(), tr.there.Git("rev-parse", checkpoint))
	assert.Equal(t, main.Head(), tr.there.Git("rev-parse", "main"))
	assert.Contains(t, tr.there.Git("describe"), "v1-1-")
	assert.Empty(t, gitrepo.At(t, left.There[0].Root).Git("status", "--porcelain"), "the site's main checkout looks clean")

	still := tr.pull()
	assert.Equal(t, []string{"describe"}, tr.wire.steps)
	assert.False(t, still.Changed || still.Edited)
	assert.Equal(t, left.Print, still.Print)

	r = tr.there
	r.Git("commit", "--quiet", "--message=There")
	assert.Equal(t, "Test <test@example.com>", r.Git("log", "-1", "--format=%an <%ae>"))
	r.Git("update-ref", checkpoint+"-again", "HEAD")
	r.Remove("was-file")
	r.Write("was-file/inside", "now a folder\n")
	r.Remove("was-folder")
	r.Link("was-folder", "was-file")
	r.Write("mixed.txt", "dos\nunix\r\n")
	r.Chmod("binary", 0o640)
	r.Remove("nothing")
	r.Git("update-index", "--no-assume-unchanged", "assumed")
	r.Git("add", "intended")
	r.Write("clash", "stashed\n")
	r.Git("stash", "push", "--quiet", "--", "clash")
	r.Write("clash", "committed\n")
	r.Git("commit", "--quiet", "--message=Clash", "--", "clash")
	_, err := r.TryGit("stash", "pop")
	require.Error(t, err)
	require.NotEmpty(t, r.Git("ls-files", "--unmerged"))
	assert.True(t, tr.pull().Changed)
	tr.requireSame()
	assert.Less(t, tr.wire.bytes, 30_000, "what both have stays where it is")
	assert.Equal(t, r.Git("rev-parse", "HEAD~"), main.Git("rev-parse", checkpoint+"-again"))
	assert.False(t, tr.edited())

	roots, err := tr.home.PreviewThere(t.Context(), tr.wire, tr.agent, nil)
	require.NoError(t, err)
	require.Len(t, roots[0].Skipped, 1)
	assert.Equal(t, []any{3, "stash@{0}"}, []any{roots[0].Commits, roots[0].Skipped[0].Path})

	r = tr.here
	r.Git("add", "--all")
	r.Git("switch", "--quiet", "--detach")
	r.Write("from home", "edit\n")
	assert.True(t, tr.edited())
	assert.True(t, tr.pull().Edited)
	assert.True(t, tr.push().Changed)
	tr.requireSame()

	tr.there.Git("switch", "--quiet", "--create", "feature/own")
	assert.Equal(t, "feature/own", tr.pull().Here[0].Branch)
	tr.requireSame()

	second := tr.another("Second", main.Dir)
	second.here.Write("small", "change\n")
	second.leave()
	second.requireSame()
	assert.Less(t, tr.wire.bytes, 30_000, "agents share the site's repository")

	assert.Equal(t, before, main.Fingerprint())
	listed, err := tr.home.log.List(t.Context(), "", 0)
	require.NoError(t, err)
	assert.Empty(t, listed.Operations)
	main.Git("fsck", "--strict", "--no-dangling")
}

func TestNeitherEndIsOverwrittenUnasked(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	tr := newTrip(t, main.Dir)
	left := tr.leave()
	tr.here.Write("README.md", "the user's\n")
	tr.there.Write("README.md", "the agent's\n")
	tr.there.Git("update-ref", "refs/spinney/agents/"+tr.agent.ID+"/0/turns/1/after", "HEAD")
	here, there := tr.here.Files(), tr.there.Files()

	_, err := tr.tryPull(carry.Request{})
	requireCode(t, err, api.CodeChangedMeanwhile, "changed both on its host and in")
	_, err = tr.tryPush(carry.Request{})
	requireCode(t, err, api.CodeChangedMeanwhile, "on the host have changed")
	_, err = tr.tryPull(carry.Request{Force: true, Saved: left.Trees})
	requireCode(t, err, api.CodeChangedMeanwhile, "on this machine have changed")
	assert.Equal(t, here, tr.here.Files())
	assert.Equal(t, there, tr.there.Files())
	edited, agreed, err := tr.home.Edited(t.Context(), tr.agent)
	require.NoError(t, err)
	assert.True(t, edited)
	assert.Equal(t, []string{left.Trees[0], "spinney/fix-it"}, []string{agreed[0].Tree, agreed[0].Head.Branch})

	forced, err := tr.tryPull(carry.Request{Force: true})
	require.NoError(t, err)
	tr.requireSame()
	saved := main.Git("for-each-ref", "--format=%(refname)", "refs/spinney/agents/"+tr.agent.ID+"/0/overwritten")
	assert.Equal(t, "the user's", main.Git("show", saved+":README.md"))
	require.Len(t, forced.Warnings, 1)
	assert.Contains(t, forced.Warnings[0], saved)

	tr.there.Git("switch", "--quiet", "main")
	tr.there.Commit("On the user's branch")
	users := main.Head()
	assert.Equal(t, "spinney/main", tr.pull().Here[0].Branch)
	assert.Equal(t, []string{users, tr.there.Head()}, []string{main.Head(), tr.here.Head()})
	tr.here.Commit("And back")
	assert.Equal(t, "main", tr.push().There[0].Branch)
	assert.Equal(t, tr.here.Head(), tr.there.Git("rev-parse", "main"))

	_, err = tr.there.TryGit("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD")
	require.NoError(t, err)
	assert.Equal(t, "rebase", tr.pull().InProgress)
	_, err = tr.tryPull(carry.Request{Moving: true})
	requireCode(t, err, api.CodeRefused, "A git rebase is in progress")
}

func TestALostLinkLosesNothing(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	tr := newTrip(t, main.Dir)
	cut := func(at string, keep func(size int) int) func(string, []byte) []byte {
		return func(step string, sent []byte) []byte {
			if step == at {
				return sent[:keep(len(sent))]
			}
			return sent
		}
	}
	most, none := func(size int) int { return size - 100 }, func(int) int { return 0 }
	requireLost := func(_ carry.Result, err error) {
		t.Helper()
		requireCode(t, err, api.CodeHostUnreachable, "The link ended")
		tr.wire.request, tr.wire.answer = nil, nil
	}

	tr.here.Write("a", noise(5000))
	tr.wire.request = cut("deliver", most)
	requireLost(tr.tryPush(carry.Request{Moving: true}))
	_, placed := tr.site.Placed(tr.agent.ID)
	assert.False(t, placed)
	tr.wire.answer = cut("deliver", none)
	requireLost(tr.tryPush(carry.Request{Moving: true}))
	assert.Equal(t, "fix-it", filepath.Base(tr.leave().There[0].Path), "the worktree whose receipt was lost is used")

	tr.here.Write("b", "never arrived\n")
	tr.wire.request = cut("deliver", most)
	requireLost(tr.tryPush(carry.Request{}))
	assert.True(t, tr.pull().Edited)

	tr.wire.answer = cut("deliver", none)
	requireLost(tr.tryPush(carry.Request{}))
	tr.there.Write("c", noise(5000))
	before := tr.here.Files()
	tr.wire.answer = cut("fetch", most)
	requireLost(tr.tryPull(carry.Request{}))
	assert.Equal(t, before, tr.here.Files())
	assert.True(t, tr.pull().Changed, "a push that arrived counts, although its receipt did not")
	tr.requireSame()
	leftovers, _ := filepath.Glob(main.Path(".git/objects/tmp_*"))
	assert.Empty(t, leftovers)

	// The files are written, and the daemon ends before it can note that.
	tr.there.Write("d", "first\n")
	tr.home.log.Observe = func(point string) {
		if point == "result recorded" {
			panic("killed")
		}
	}
	require.Panics(t, func() { tr.pull() })
	tr.home.log.Observe = nil
	tr.there.Write("d", "second\n")
	assert.False(t, tr.edited())
	tr.pull()
	tr.requireSame()
}

func TestIgnoredFilesGoOnlyIfListed(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	main.Write(".gitignore", ".env*\nbuild/\ncerts/\n*.local.json\n")
	main.Write(".worktreeinclude", ".env\n")
	main.Write("tracked.cfg", "tracked\n")
	main.Commit("Rules")
	main.Write(".git/info/exclude", "scratch\n")
	main.Write(".env", "MAIN=1\n")
	main.Write(".cursor/worktrees.json", "{}\n")
	main.Write(".claude/settings.local.json", `{"env": {"KEY": "secret"}, "permissions": {"allow": ["Bash"], "deny": ["Bash(git push:*)"]}}`)
	main.Write(".env.production", "the user's\n")
	main.Git("remote", "add", "origin", "https://me:token@example.invalid/repo.git")
	tr := newTrip(t, main.Dir)
	for _, name := range []string{".env", ".env.production", "build/out", "certs/dev.pem", "scratch", "new"} {
		tr.here.Write(name, name+" at home\n")
	}
	tr.here.Chmod(".env", 0o600)
	gitrepo.InitAt(t, tr.here.Path("nested"))
	include := []api.FileRef{{Path: "certs/"}}

	roots, err := tr.home.Preview(t.Context(), tr.agent, include)
	require.NoError(t, err)
	assert.Equal(t, []api.MovedRoot{{
		Root: main.Dir, Branch: "spinney/fix-it", Changed: 1,
		Ignored: []api.IgnoredFile{
			{Path: ".claude/settings.local.json"}, {Path: ".env", Carried: true}, {Path: ".env.production"}, {Path: "build/"}, {Path: "certs/", Carried: true}, {Path: "scratch"},
		},
		Skipped: []api.Skipped{{Root: main.Dir, Path: "nested", Reason: "It is a git repository of its own."}},
	}}, roots)
	_, err = tr.home.Preview(t.Context(), tr.agent, []api.FileRef{{Path: "cerst"}})
	requireCode(t, err, api.CodeInvalid, `no file or folder "cerst"`)

	left := tr.leave(include...)
	stayed := []string{".env.production", "build", "scratch", "nested"}
	tr.requireSame(stayed...)
	for _, name := range stayed {
		assert.False(t, tr.there.Exists(name), name)
	}
	sitesMain := gitrepo.At(t, left.There[0].Root)
	assert.Equal(t, []string{"MAIN=1\n", "{}\n"}, []string{sitesMain.Read(".env"), sitesMain.Read(".cursor/worktrees.json")})
	assert.JSONEq(t, `{"permissions": {"allow": [], "ask": [], "deny": ["Bash(git push:*)"]}}`, sitesMain.Read(".claude/settings.local.json"), "only its limits go")
	assert.Equal(t, ".env\nscratch", sitesMain.Git("check-ignore", ".env", "scratch"))
	assert.Equal(t, "https://example.invalid/repo.git", tr.there.Git("remote", "get-url", "origin"))
	_, err = main.TryGit("cat-file", "-e", tr.here.Git("hash-object", ".env"))
	assert.Error(t, err, "a secret is never stored in git")

	tr.there.Write(".gitignore", ".env\nbuild/\ncerts/\ntracked.cfg\n")
	tr.there.Git("rm", "--quiet", "--cached", "tracked.cfg")
	tr.there.Write("build/out", "the agent's\n")
	tr.there.Git("add", "--force", "build/out")
	tr.there.Write(".env", "THERE=1\n")
	pulled := tr.pull()
	tr.requireSame(".env", ".env.production", "scratch", "nested")
	assert.Equal(t, ".env at home\n", tr.here.Read(".env"))
	assert.Equal(t, []string{"build/out at home\n"}, tr.home.shelved(t, "build/out"))
	require.Len(t, pulled.Warnings, 2)
	assert.Contains(t, pulled.Warnings[1], `no longer ignores ".env.production"`)
	assert.False(t, tr.edited())
	tr.push()
	assert.False(t, tr.there.Exists(".env.production"), "a site cannot get a secret by no longer ignoring it")

	roots, err = tr.home.PreviewThere(t.Context(), tr.wire, tr.agent, nil)
	require.NoError(t, err)
	assert.Equal(t, []api.IgnoredFile{{Path: ".env", Carried: true}, {Path: "certs/"}, {Path: "tracked.cfg"}}, roots[0].Ignored)
	assert.Equal(t, []int{2, 2}, []int{roots[0].Staged, roots[0].Changed})
	_, err = tr.tryPull(carry.Request{Moving: true})
	require.NoError(t, err)
	assert.Equal(t, "THERE=1\n", tr.here.Read(".env"))
	assert.Equal(t, []string{".env at home\n"}, tr.home.shelved(t, ".env"))

	kept, err := tr.home.TidyThere(t.Context(), tr.wire, tr.agent.ID, false)
	require.NoError(t, err)
	assert.True(t, kept, "it has ignored files that were not listed")
	tr.here.Write("later", "made at home\n")
	tr.here.Write(".worktreeinclude", ".env\n.env.*\n")
	again := tr.leave()
	assert.False(t, sitesMain.Exists(".env.production"), "nor by listing it")
	assert.Equal(t, left.There[0].Path, again.There[0].Path)
	assert.Empty(t, again.Warnings)
	tr.there.Remove("certs")
	tr.there.Remove("tracked.cfg")
	tr.there.Write("last", "described, and never fetched\n")
	tr.wire.request = func(step string, sent []byte) []byte { return map[bool][]byte{true: sent}[step == "describe"] }
	_, err = tr.tryPull(carry.Request{Moving: true})
	require.Error(t, err)
	tr.wire.request = nil
	kept, err = tr.home.TidyThere(t.Context(), tr.wire, tr.agent.ID, false)
	require.NoError(t, err)
	require.True(t, kept, "it has a file that did not arrive")
	_, err = tr.tryPull(carry.Request{Moving: true})
	require.NoError(t, err)
	kept, err = tr.home.TidyThere(t.Context(), tr.wire, tr.agent.ID, false)
	require.NoError(t, err)
	assert.False(t, kept || tr.there.Exists("."))
	assert.Equal(t, "refs/heads/main", sitesMain.Git("for-each-ref", "--format=%(refname)"))
	_, err = tr.tryPull(carry.Request{})
	requireCode(t, err, api.CodeNeedsRepair, "no longer on its host")

	// The site still has a row for it, which names the folder that has gone.
	require.NoError(t, tr.site.store.Write(t.Context(), func(tx *store.Tx) error {
		gone := api.Agent{ID: tr.agent.ID, Host: "home", Workspace: api.NewID(), Checkouts: again.There}
		return errors.Join(tx.PutWorkspace(api.Workspace{ID: gone.Workspace}), tx.PutAgent(gone))
	}))
	tr.leave()
	assert.Equal(t, "made at home\n", tr.there.Read("later"))
}

func TestSeveralRootsKeepTheirLayout(t *testing.T) {
	t.Parallel()
	shop := gitrepo.At(t, filepath.Join(gitrepo.TempDir(t), "my shop"))
	for _, name := range []string{"apps/web", "lib", "lib/vendor/inner"} {
		repo := gitrepo.InitAt(t, shop.Path(name))
		repo.Write("src/main.c", name+"\n")
		repo.Commit("Start")
	}
	shop.Write("notes/todo", "not isolated\n")
	tr := newTrip(t, shop.Path("apps/web/src"), shop.Path("notes"), shop.Path("lib"), shop.Path("lib/vendor/inner"))
	for _, i := range []int{0, 2, 3} {
		gitrepo.At(t, tr.agent.Checkouts[i].Path).Write("new", "work\n")
	}
	left := tr.leave()
	folder := filepath.Join(tr.site.worktrees(), "shop", "fix-it")
	for i, place := range map[int]string{0: "apps/web/src", 2: "lib", 3: "lib/vendor/inner"} {
		assert.Equal(t, filepath.Join(folder, place), left.There[i].Path)
		requireSame(t, topOf(t, left.Here[i]), topOf(t, left.There[i]))
	}
	assert.Empty(t, left.Skipped)
	assert.DirExists(t, left.There[1].Path)
	assert.NoFileExists(t, filepath.Join(left.There[1].Path, "todo"))

	tr.there.Remove("src/main.c")
	tr.there.Remove("src/new")
	gitrepo.At(t, left.There[3].Path).Commit("Inner")
	tr.pull()
	for _, i := range []int{0, 2, 3} {
		requireSame(t, topOf(t, left.Here[i]), topOf(t, left.There[i]))
	}

	tr.there.Remove("src")
	tr.there.Link("src", shop.Dir)
	_, err := tr.tryPull(carry.Request{})
	requireCode(t, err, api.CodeRefused, `"src" has become a file or a link`)
	tr.there.Remove("src")
	require.NoError(t, os.Mkdir(tr.there.Path("src"), 0o755))

	// A subagent that began at the site has no copy, and a branch whose name is taken at home.
	child := (&trip{t: t, home: tr.site}).another("Review", left.There[0].Root, left.There[1].Root, left.There[2].Root, left.There[3].Root)
	require.NoError(t, tr.site.store.Write(t.Context(), func(tx *store.Tx) error {
		child.agent.Workspace = api.NewID()
		require.NoError(t, tx.PutWorkspace(api.Workspace{ID: child.agent.Workspace}))
		return tx.PutAgent(child.agent)
	}))
	child.here.Write("src/review", "notes\n")
	web := gitrepo.At(t, shop.Path("apps/web"))
	web.Git("branch", "spinney/review")
	web.Hook("post-checkout", "touch "+web.Path("hook-ran"))
	adopted := &trip{t: t, home: tr.home, site: tr.site, wire: tr.wire, agent: child.agent}
	adopted.agent.Remote = &api.Remote{}
	for i, c := range tr.agent.Checkouts {
		adopted.agent.Checkouts[i].Root = c.Root
	}
	made := adopted.pull()
	assert.Equal(t, filepath.Join(tr.home.worktrees(), "shop", "review", "apps/web/src"), made.Here[0].Path)
	assert.Equal(t, []string{"spinney/review-2", "spinney/review"}, []string{made.Here[0].Branch, made.Here[2].Branch})
	assert.Equal(t, child.here.Files(), topOf(t, made.Here[0]).Files())
	assert.False(t, web.Exists("hook-ran"))
	assert.Equal(t, made.Here, adopted.pull().Here, "a copy that was never stored is found again")

	for _, i := range []int{0, 2, 3} {
		adopted.agent.Checkouts[i].Copy = made.Here[i].Path
	}
	require.NoError(t, os.RemoveAll(filepath.Join(tr.home.worktrees(), "shop", "review")))
	assert.Equal(t, made.Here, adopted.pull().Here, "one that was deleted is made again")
	assert.Equal(t, child.here.Files(), topOf(t, made.Here[0]).Files())
}

func TestAgentsCanArriveTogether(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	trips := []*trip{newTrip(t, main.Dir)}
	for range 3 {
		trips = append(trips, trips[0].another("Fix it", main.Dir))
	}
	results, failures := make([]carry.Result, len(trips)), make([]error, len(trips))
	var pushes sync.WaitGroup
	for i, tr := range trips {
		tr.wire = &wire{site: tr.site}
		tr.here.Write("own", tr.agent.ID)
		pushes.Go(func() { results[i], failures[i] = tr.tryPush(carry.Request{Moving: true}) })
	}
	pushes.Wait()
	for i, tr := range trips {
		require.NoError(t, failures[i])
		requireSame(t, tr.here, topOf(t, results[i].There[0]))
		assert.Equal(t, results[0].There[0].Root, results[i].There[0].Root)
	}
}
