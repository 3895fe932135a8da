//go:build unix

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

func TestEachMethodLandsCommittedAndUncommittedWorkAndThenOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	for method, subjects := range map[api.LandMethod][]string{
		api.LandMerge:  {"Merge branch 'spinney/count'", "Count", "Two", "One"},
		api.LandSquash: {"Count"},
		api.LandRebase: {"Count", "Two", "One"},
	} {
		t.Run(string(method), func(t *testing.T) {
			w := newWorld(t)
			a := w.worked("Count", "write n 1", "run git add n; git commit -qm One --author 'Ada <ada@example.com>'", "write n 2", "run git commit -qam Two", "write n 3")
			work := w.checkout(a)
			w.repo.Write("base", "moved on\n")
			tip := w.repo.Commit("Move on")
			left := work.State()

			w.land(a.ID, method, api.LandingLanded)
			assert.Equal(t, subjects, strings.Split(w.repo.Git("log", "--topo-order", "--format=%s", tip+"..main"), "\n"))
			assert.Equal(t, "n", w.repo.Git("diff", "--name-only", tip, "main"))
			assert.Equal(t, "3\n", w.repo.Read("n"))
			if method == api.LandSquash {
				assert.Equal(t, "* One\n* Two", strings.TrimSpace(w.repo.Git("log", "-1", "--format=%b")))
			} else {
				assert.Equal(t, "Ada", w.repo.Git("log", "--grep=^One", "--format=%an"))
			}
			now := work.State()
			now.Refs = left.Refs
			assert.Equal(t, left, now, "the agent's worktree is as it was")
			assert.Nil(t, must(w.c.Apply(w.Ctx, a.ID, api.Apply{}))(t).Operation, "what has landed counts as applied")

			landed := w.repo.Head()
			w.send(a.ID, "write n 4", "run git commit -qam Four")
			assert.Nil(t, w.expect(a.ID, api.StatusDone).Landing)
			w.land(a.ID, method, api.LandingLanded)
			assert.Equal(t, "Four", w.repo.Git("log", "--no-merges", "--format=%s", landed+"..main"))

			work.Write("n", "5\n")
			assert.Empty(t, must(w.c.UpdateFromBase(w.Ctx, a.ID, api.UpdateFromBase{}))(t).Conflicts, "its own landed lines are no conflict")
			landed = w.repo.Head()
			w.landWith(api.Land{Agents: []string{a.ID}, Method: api.LandRebase, Message: "Five"}, api.LandingLanded)
			assert.Equal(t, "Five", w.repo.Git("log", "--format=%s", landed+"..main"))
			assert.Equal(t, "5\n", w.repo.Read("n"))
			assert.Empty(t, w.repo.Git("status", "--porcelain"))
		})
	}
}

func TestALandingKeepsTheUsersEditsAndStagingAndIsUndoneExactly(t *testing.T) {
	w := newWorld(t)
	lines := func(first, middle, last string) string {
		return first + "\n-\n-\n-\n" + middle + "\n+\n+\n+\n" + last + "\n"
	}
	w.repo.Write("shared", lines("a", "b", "c"))
	w.repo.Write(".gitignore", "ignored\n")
	w.repo.Commit("Share")
	w.repo.Write("draft", "the user's\n")
	a := w.finishWith(api.StartAgent{Title: "Edit", WithChanges: true, Prompt: "write applied first"})
	work := w.checkout(a)
	must(w.c.Apply(w.Ctx, a.ID, api.Apply{}))(t)
	work.Write("applied", "second\n")
	work.Write("shared", lines("a", "agent", "c"))
	work.Write("-odd é*\nname", "x\n")
	work.Commit("Everything, with the user's draft")
	w.repo.Write("shared", lines("staged", "b", "c"))
	w.repo.Git("add", "shared")
	w.repo.Write("shared", lines("staged", "b", "unstaged"))
	w.repo.Chmod("shared", 0o600)

	work.Write("draft", "built on\n")
	assert.Contains(t, w.land(a.ID, "", api.LandingRefused).Error.Message, "builds on uncommitted changes of yours")
	work.Git("checkout", "draft")
	work.Write("ignored", "agent\n")
	work.Git("add", "--force", "ignored")
	w.repo.Write("ignored", "precious\n")
	assert.Equal(t, []string{"ignored"}, w.land(a.ID, "", api.LandingRefused).Error.Paths)
	work.Git("rm", "--quiet", "--force", "ignored")

	before := w.repo.State()
	landing := w.land(a.ID, api.LandMerge, api.LandingLanded)
	assert.Equal(t, "MM shared\n?? draft", w.repo.Git("status", "--porcelain"))
	assert.Equal(t, lines("staged", "agent", "unstaged"), w.repo.Read("shared"))
	assert.Equal(t, lines("staged", "agent", "c"), w.repo.Git("show", ":shared")+"\n")
	assert.Equal(t, lines("a", "agent", "c"), w.repo.Git("show", "main:shared")+"\n")
	assert.Equal(t, os.FileMode(0o600), must(os.Stat(w.repo.Path("shared")))(t).Mode())
	assert.Equal(t, "second\n", w.repo.Read("applied"))
	assert.True(t, w.repo.Exists("-odd é*\nname"))
	assert.Empty(t, w.repo.Git("log", "--full-history", "--format=%s", "main", "--", "draft"), "the user's draft is in no commit of the branch")

	after := w.repo.State()
	undo := w.undo(landing.Operation.ID)
	assert.Equal(t, before, w.repo.State())
	redo := w.undo(undo.ID)
	assert.Equal(t, after, w.repo.State())
	assert.Equal(t, api.LandingLanded, must(w.c.Agent(w.Ctx, a.ID))(t).Agent.Landing.State)

	w.repo.Git("commit", "--quiet", "--message", "Mine")
	_, err := w.c.Undo(w.Ctx, redo.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "has committed or switched since")
}

func TestALandingFindsTheBaseBranchWhereverItIsCheckedOut(t *testing.T) {
	w := newWorld(t)
	a := w.worked("Add", "write new x", "run git add new; git commit -qm Add")
	start := w.repo.Head()
	w.repo.Git("switch", "--quiet", "--create", "other")
	beside := gitrepo.At(t, filepath.Join(filepath.Dir(w.repo.Dir), "beside"))
	w.repo.Git("worktree", "add", "--quiet", beside.Dir, "main")

	beside.With("GIT_SEQUENCE_EDITOR=echo break >").Git("rebase", "--interactive", "--root")
	assert.Contains(t, w.land(a.ID, api.LandRebase, api.LandingRefused).Error.Message, "being rebased")
	beside.Git("rebase", "--abort")

	beside.Write("README.md", "edited\n")
	landing := w.land(a.ID, api.LandRebase, api.LandingLanded)
	assert.Equal(t, w.checkout(a).Head(), beside.Head(), "commits that follow the tip are kept as they are")
	assert.Equal(t, " M README.md", beside.Git("status", "--porcelain"))
	assert.False(t, w.repo.Exists("new"))

	must(w.c.Discard(w.Ctx, a.ID))(t)
	w.undo(landing.Operation.ID)
	assert.Equal(t, start, beside.Head())
	assert.False(t, beside.Exists("new"))

	w.restoreAgent(a.ID)
	w.repo.Git("worktree", "remove", "--force", beside.Dir)
	w.land(a.ID, api.LandSquash, api.LandingLanded)
	w.repo.Git("switch", "--quiet", "main")
	w.repo.Remove("new")
	w.checkout(a).Write("more", "x\n")
	landing = w.land(a.ID, api.LandSquash, api.LandingLanded)
	assert.Equal(t, " D new", w.repo.Git("status", "--porcelain"), "taking back what landed is the user's own edit")

	assert.Nil(t, w.land(a.ID, "", api.LandingLanded).Operation)
	w.undo(landing.Operation.ID)
	assert.Nil(t, must(w.c.Agent(w.Ctx, a.ID))(t).Agent.Landing, "the branch no longer has all of its work")
}

func TestALandingHonoursHooksAndSigning(t *testing.T) {
	w := newWorld(t)
	a := w.worked("Add code", "write code untidy")
	start := w.repo.Head()

	w.repo.Hook("pre-commit", `echo "lint: $(git diff --cached --name-only)"; exit 1`)
	assert.Equal(t, "Sent back: pre-commit hook failed", w.land(a.ID, api.LandSquash, api.LandingSentBack).Detail)
	w.expect(a.ID, api.StatusDone)
	assert.Contains(t, w.texts(a.ID, api.ItemPrompt)[1], "    lint: code")
	w.undo(w.landWith(api.Land{Agents: []string{a.ID}, SkipHooks: true}, api.LandingLanded).Operation.ID)

	w.repo.Hook("pre-commit", "echo tidy >code; git add code")
	w.repo.Hook("commit-msg", `case "$(cat "$1")" in feat:*) printf '\nChange-Id: 1\n' >>"$1";; *) echo name a type; exit 1;; esac`)
	assert.Contains(t, w.land(a.ID, api.LandSquash, api.LandingRefused).Error.Output, "name a type")

	request := api.Land{Agents: []string{a.ID}, Method: api.LandSquash, Message: "feat: code"}
	w.repo.Git("config", "commit.gpgSign", "true")
	w.repo.Git("config", "gpg.program", "no-such-program")
	assert.Contains(t, w.landWith(request, api.LandingRefused).Error.Output, "sign")
	require.Equal(t, start, w.repo.Head())

	w.repo.Hook("signer", `cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nmade up\n-----END PGP SIGNATURE-----\n'`)
	w.repo.Git("config", "gpg.program", w.repo.Path(".git/hooks/signer"))
	assert.Equal(t, []string{`A git hook changed "code", and its version lands.`}, w.landWith(request, api.LandingLanded).Warnings)
	assert.Equal(t, "tidy\n", w.repo.Read("code"))
	assert.Regexp(t, `(?s)gpgsig .*made up.*feat: code\n\nChange-Id: 1`, w.repo.Git("cat-file", "commit", "main"))
	assert.Equal(t, "Nothing new to land", w.land(a.ID, "", api.LandingLanded).Detail)
}

func TestALandingNamesNoSubmoduleCommitThatOnlyTheAgentHas(t *testing.T) {
	w := newWorld(t)
	source := w.repositoryBeside("source")
	allow := []string{"-c", "protocol.file.allow=always", "submodule"}
	w.repo.Git(append(allow, "add", "--quiet", source.Dir, "lib")...)
	w.repo.Commit("Add the library")
	source.Write("new", "x\n")
	newer := source.Commit("Move on")
	a := w.worked("Bump", "say ready")
	w.checkout(a).Git(append(allow, "update", "--quiet", "--init", "--remote")...)

	assert.Equal(t, []string{"lib"}, w.land(a.ID, "", api.LandingRefused).Error.Paths)
	gitrepo.At(t, w.repo.Path("lib")).Git("fetch", "--quiet")
	assert.Contains(t, w.land(a.ID, "", api.LandingLanded).Warnings[0], "git submodule update")
	assert.Equal(t, newer, w.repo.Git("rev-parse", "main:lib"))
}

func TestALandingRecordsTheCommitThatASubmoduleRootLandsAs(t *testing.T) {
	w := newWorld(t)
	w.repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", w.repositoryBeside("source").Dir, "lib")
	start := w.repo.Commit("Add the library")
	lib := gitrepo.At(t, w.repo.Path("lib"))
	lib.Git("config", "user.name", "Ada")
	lib.Git("config", "user.email", "ada@example.com")
	w.workOn(w.repo.Dir, lib.Dir)
	inside, both := w.worked("Inside", "write lib/one 1"), w.worked("Both", "write lib/two 2", "write uses two")
	must(w.c.Commit(w.Ctx, both.ID, "Use two"))(t)
	requireRecorded := func(landing api.Landing) {
		t.Helper()
		require.Empty(t, landing.Warnings)
		require.Equal(t, lib.Head(), w.repo.Git("rev-parse", "main:lib"))
		require.Empty(t, w.repo.Git("status", "--porcelain"))
	}
	requireRecorded(w.land(inside.ID, api.LandSquash, api.LandingLanded))
	assert.True(t, lib.Exists("one"))

	before := w.situation(w.repo, lib)
	landing := w.land(both.ID, api.LandRebase, api.LandingLanded)
	requireRecorded(landing)
	assert.Equal(t, "Use two\nInside", w.repo.Git("log", "--format=%s", start+"..main"), "no commit names the agent's own of the submodule")
	w.undo(landing.Operation.ID)
	assert.Equal(t, before, w.situation(w.repo, lib))

	assert.Empty(t, must(w.c.UpdateFromBase(w.Ctx, both.ID, api.UpdateFromBase{}))(t).Conflicts)
	requireRecorded(w.land(both.ID, api.LandMerge, api.LandingLanded))
	assert.Equal(t, "Nothing new to land", w.land(both.ID, "", api.LandingLanded).Detail)

	lib.Git("switch", "--quiet", "--detach", "main^")
	w.checkout(inside).Write("lib/three", "3\n")
	w.land(inside.ID, api.LandRebase, api.LandingLanded)
	assert.Equal(t, lib.Git("rev-parse", "main"), w.repo.Git("rev-parse", "main:lib"))
	assert.Equal(t, "README.md\none\nthree\ntwo", lib.Git("ls-tree", "--name-only", "main"))
	w.requireNoScratch(w.repo, lib)
}

func TestALandingEndsWhenItsSetupFailsItsBaseKeepsMovingOrAHookHangs(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".cursor/worktrees.json", `{"setup-worktree": ["test ! -e broken"]}`)
	w.repo.Write(".spinney/project.json", `{"teardown": ["echo down >>$ROOT_WORKTREE_PATH/.git/torn"]}`)
	w.repo.Commit("Set up")
	a := w.finishWith(api.StartAgent{TrustSetup: true, Prompt: script("write broken x", "write new x")})

	w.repo.Hook("pre-commit", "git update-ref refs/heads/main $(git commit-tree -p main -m Again main^{tree})")
	assert.Equal(t, "Sent back: setup failed", w.land(a.ID, "", api.LandingSentBack).Detail)
	assert.Equal(t, "down\n", w.repo.Read(".git/torn"))
	w.checkout(w.expect(a.ID, api.StatusDone)).Remove("broken")
	assert.Contains(t, w.land(a.ID, "", api.LandingRefused).Error.Message, "main moved during each of 3")

	w.repo.Hook("pre-commit", "sleep 600")
	settings := scriptedSettings(t)
	settings["checkTimeoutMinutes"] = 0.02
	w.WriteSettings(settings)
	assert.Contains(t, w.land(a.ID, "", api.LandingRefused).Error.Message, "did not end within")
	assert.False(t, w.repo.Exists("new"))
	w.requireNoScratch(w.repo)
}
