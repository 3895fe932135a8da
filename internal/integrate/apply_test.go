package integrate_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func ignoring(patterns string) func(*gitrepo.Repo) {
	return func(user *gitrepo.Repo) { user.Write(".gitignore", patterns) }
}

func TestApplyMergesIntoADirtyCheckout(t *testing.T) {
	s := start(t)
	s.user.Write("b.txt", "stashed\n")
	s.user.Git("stash")
	edit(s.user, "a.txt", "a1\n", "staged\n")
	s.user.Git("add", "a.txt")
	edit(s.user, "a.txt", "a5\n", "unstaged\n")
	s.user.Write("planned.txt", "mine\n")
	s.user.Git("add", "--intent-to-add", "planned.txt")
	untouched, err := os.Stat(s.user.Path("b.txt"))
	require.NoError(t, err)
	edit(s.work, "a.txt", "a15\n", "committed\n")
	s.work.Commit("Work")
	s.work.Write("new/file.txt", "untracked\n")

	result := s.apply()

	assert.Equal(t, text("a", "a1", "staged", "a5", "unstaged", "a15", "committed"), s.user.Read("a.txt"))
	assert.Equal(t, []api.OperationFile{
		{Root: s.user.Dir, Path: "a.txt", Status: api.FileModified},
		{Root: s.user.Dir, Path: "new/file.txt", Status: api.FileAdded},
	}, result.Operation.Files)
	assert.Empty(t, result.Warnings)
	after, err := os.Stat(s.user.Path("b.txt"))
	require.NoError(t, err)
	assert.Equal(t, untouched.ModTime(), after.ModTime())
}

func TestALaterApplyBringsOnlyWhatIsNew(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	s.work.Write("unwanted.txt", "x\n")
	s.apply()
	assert.Nil(t, s.apply().Operation)

	edit(s.user, "a.txt", "first\n", "first, improved\n")
	s.user.Remove("unwanted.txt")
	edit(s.work, "a.txt", "a15\n", "second\n")
	result := s.apply()
	assert.Equal(t, []string{"a.txt"}, written(result))
	assert.Equal(t, text("a", "a3", "first, improved", "a15", "second"), s.user.Read("a.txt"))
	assert.Contains(t, warnings(result), `"unwanted.txt" is no longer in your checkout`)

	edit(s.work, "a.txt", "second\n", "a15\n")
	s.apply()
	assert.Equal(t, text("a", "a3", "first, improved"), s.user.Read("a.txt"))
}

func TestApplyUndoApplyBringsItAgainEvenAfterGarbageCollection(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	s.apply()
	edit(s.work, "a.txt", "first\n", "second\n")
	s.apply()
	edit(s.work, "a.txt", "second\n", "third\n")
	s.user.Git("gc", "--quiet", "--prune=now")
	s.undo(oplog.Latest)
	assert.Equal(t, text("a", "a3", "first"), s.user.Read("a.txt"))
	s.user.Git("gc", "--quiet", "--prune=now")
	s.apply()
	assert.Equal(t, text("a", "a3", "third"), s.user.Read("a.txt"))
	s.user.Git("fsck", "--strict")
}

func TestUndoOutlivesSpinneysRefs(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	s.apply()
	edit(s.work, "a.txt", "first\n", "second\n")
	for _, ref := range strings.Fields(s.user.Git("for-each-ref", "--format=%(refname)", "refs/spinney")) {
		s.user.Git("update-ref", "-d", ref)
	}
	s.user.Git("gc", "--quiet", "--prune=now")
	s.undo(oplog.Latest)
	assert.Equal(t, text("a"), s.user.Read("a.txt"))
	s.apply()
	assert.Equal(t, text("a", "a3", "second"), s.user.Read("a.txt"))
}

func TestUndoOutOfOrderRestoresOnlyItsPartOfTheBase(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	first := s.apply().Operation
	edit(s.work, "a.txt", "a15\n", "second\n")
	s.apply()
	edit(s.user, "a.txt", "second\n", "second, improved\n")

	undo := s.undo(first.ID)
	assert.Equal(t, text("a", "a15", "second, improved"), s.user.Read("a.txt"))
	s.undo(undo.ID)
	assert.Nil(t, s.apply().Operation, "the redo advanced the base again")
	s.undo(first.ID)
	s.apply()
	assert.Equal(t, text("a", "a3", "first", "a15", "second, improved"), s.user.Read("a.txt"))
}

func TestAppliesAtTheSameMomentTakeTurns(t *testing.T) {
	s := start(t)
	var group errgroup.Group
	var agents []api.Agent
	for _, line := range []string{"a2", "a8", "a14", "a19"} {
		s.agent = api.Agent{ID: api.NewID()}
		edit(s.addRoot(s.user.Dir), "a.txt", line+"\n", "new\n")
		agents = append(agents, s.agent, s.agent) // each is also clicked twice
	}
	for _, agent := range agents {
		group.Go(func() error {
			_, err := integrate.Apply(t.Context(), s.log, s.agents, agent, api.Apply{})
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, text("a", "a2", "new", "a8", "new", "a14", "new", "a19", "new"), s.user.Read("a.txt"))
	list, err := s.log.List(t.Context(), "", 0)
	require.NoError(t, err)
	assert.Len(t, list.Operations, 4)
}

func TestAConflictChangesNothingInAnyRoot(t *testing.T) {
	s := start(t)
	other := gitrepo.New(t)
	otherWork := s.addRoot(other.Dir)
	s.work.Write("clean.txt", "x\n")
	other.Write("README.md", "mine\n")
	otherWork.Write("README.md", "the agent's\n")
	s.refuse(api.CodeConflict, "README.md")
	assert.Equal(t, "mine\n", other.Read("README.md"))
	assert.Empty(t, s.user.Git("for-each-ref", "refs/spinney"))

	other.Write("README.md", "# Sample\n")
	assert.Equal(t, []string{"clean.txt", "README.md"}, written(s.apply()))
	s.undo(oplog.Latest)
	assert.False(t, s.user.Exists("clean.txt"))
	assert.Equal(t, "# Sample\n", other.Read("README.md"))
}

func TestUnsavedFilesInTheWayAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		user    func(*gitrepo.Repo)
		add     string
		blocked string
	}{
		"ignored file":              {func(r *gitrepo.Repo) { r.Write("local", "secret") }, "local", "local"},
		"ignored file for a folder": {func(r *gitrepo.Repo) { r.Write("local", "secret") }, "local/x", "local"},
		"ignored folder for a file": {func(r *gitrepo.Repo) { r.Write("local/deep/x", "secret") }, "local", "local/deep/x"},
		"ignored link for a folder": {func(r *gitrepo.Repo) { r.Link("local", ".git") }, "local/x", "local"},
		"huge file": {func(r *gitrepo.Repo) {
			r.Write("data", "")
			require.NoError(t, os.Truncate(r.Path("data"), snapshot.MaxUntrackedBytes+1))
		}, "data", "data"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, ignoring("local\n"))
			c.user(s.user)
			s.work.Write(".gitignore", "")
			s.work.Write(c.add, "the agent's\n")
			s.refuse(api.CodeRefused, c.blocked)
		})
	}
}

func TestRefusals(t *testing.T) {
	stopRebase := func(r *gitrepo.Repo) {
		r.Commit("Another")
		_, err := r.TryGit("rebase", "--exec", "false", "HEAD~1")
		require.Error(t, err)
	}
	for cause, prepare := range map[string]func(*scene){
		"git rebase is in progress": func(s *scene) { stopRebase(s.user) },
		"git rebase --abort":        func(s *scene) { stopRebase(s.work) },
		"git merge is in progress": func(s *scene) {
			s.work.Commit("Work")
			s.user.Git("merge", "--no-ff", "--no-commit", s.agent.Checkouts[0].Branch)
		},
		"already there": func(s *scene) {
			s.agent.Checkouts = []api.Checkout{{Root: s.user.Dir, Path: s.user.Dir, Kind: api.CheckoutMain}}
		},
	} {
		t.Run(cause, func(t *testing.T) {
			s := start(t)
			prepare(s)
			s.work.Write("new.txt", "x\n")
			assert.Contains(t, s.refuse(api.CodeRefused), cause)
		})
	}
}

func TestAFailingFilterLeavesNoHalfApply(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write(".gitattributes", "*.dat filter=broken\n") })
	s.user.Git("config", "filter.broken.clean", "cat")
	s.user.Git("config", "filter.broken.smudge", "false")
	s.user.Git("config", "filter.broken.required", "true")
	s.work.Write("a.txt", "first in order\n")
	s.work.Write("z.dat", "x\n")
	s.refuse(api.CodeGitFailed)
}

func TestEditsHiddenFromGitAreMerged(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(flag, func(t *testing.T) {
			s := start(t)
			for r, line := range map[*gitrepo.Repo]string{s.user: "a3\n", s.work: "a15\n"} {
				r.Git("update-index", flag, "a.txt")
				edit(r, "a.txt", line, "hidden\n")
			}
			s.apply()
			assert.Equal(t, text("a", "a3", "hidden", "a15", "hidden"), s.user.Read("a.txt"))
		})
	}
}

func TestUntouchedLinesKeepTheirEndings(t *testing.T) {
	for name, c := range map[string]struct{ autocrlf, before, after string }{
		"CRLF that git would strip": {"input", "1\r\n2\r\n3\r\n", "1\r\ntwo\r\n3\r\n"},
		"LF that git would expand":  {"true", "1\n2\n3\n", "1\ntwo\n3\n"},
		"mixed":                     {"input", "1\r\n2\r\n3\n", "1\r\ntwo\r\n3\n"},
		"as git checks it out":      {"true", "1\r\n2\r\n3\r\n", "1\r\ntwo\r\n3\r\n"},
		"no conversion":             {"false", "1\r\n2\n3\r\n", "1\r\ntwo\n3\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, func(user *gitrepo.Repo) {
				user.Git("config", "core.autocrlf", c.autocrlf)
				user.Write("f", c.before)
			})
			edit(s.work, "f", "2", "two")
			s.apply()
			assert.Equal(t, c.after, s.user.Read("f"))
			s.undo(oplog.Latest)
			assert.Equal(t, c.before, s.user.Read("f"))
		})
	}
}

func TestTextThatAFilterStripsIsKept(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) {
		user.Git("config", "filter.strip.clean", "sed /^output/d")
		user.Write(".gitattributes", "a.txt filter=strip\n")
	})
	edit(s.user, "a.txt", "a3\n", "a3\noutput of a long run\n")
	edit(s.work, "a.txt", "a15\n", "new\n")
	assert.Empty(t, s.apply().Warnings)
	assert.Equal(t, text("a", "a3", "a3\noutput of a long run", "a15", "new"), s.user.Read("a.txt"))

	edit(s.work, "a.txt", "a3\na4\n", "replaced\n")
	assert.Contains(t, warnings(s.apply()), "Undo brings it back")
	s.undo(oplog.Latest)
	assert.Contains(t, s.user.Read("a.txt"), "output of a long run")
}

func TestAFilterThatArrivesWithTheChangeIsUsed(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write(".gitattributes", "*.png binary\n") })
	s.user.Git("config", "filter.upper.clean", "tr a-z A-Z")
	s.user.Git("config", "filter.upper.smudge", "tr A-Z a-z")
	s.work.Write(".gitattributes", "*.dat filter=upper\n")
	s.work.Write("x.dat", "content\n")
	s.apply()
	assert.Equal(t, "content\n", s.user.Read("x.dat"))
}

func TestIgnoredFilesThatWereApplied(t *testing.T) {
	s := start(t, ignoring("*.gen\n"), func(user *gitrepo.Repo) { user.Write(".env", "shared\n") })
	s.work.Write("x.gen", text("x"))
	s.work.Git("add", "--force", "x.gen")
	s.apply()

	edit(s.user, "x.gen", "x3\n", "mine\n")
	edit(s.work, "x.gen", "x15\n", "theirs\n")
	s.work.Write(".gitignore", "*.gen\n.env\n")
	s.work.Git("rm", "--cached", ".env")
	assert.Contains(t, warnings(s.apply()), `".env"`)
	assert.Equal(t, text("x", "x3", "mine", "x15", "theirs"), s.user.Read("x.gen"))
	assert.Equal(t, "shared\n", s.user.Read(".env"))
	assert.Equal(t, api.ApplyResult{}, s.apply())
}

func TestSkippedFilesAreNeitherAppliedNorDeleted(t *testing.T) {
	s := start(t)
	s.work.Write("grows", "small\n")
	s.work.Write("nested/file", "x\n")
	s.apply()
	require.NoError(t, os.Truncate(s.work.Path("grows"), snapshot.MaxUntrackedBytes+1))
	gitrepo.InitAt(t, s.work.Path("nested"))

	result := s.apply()
	assert.Nil(t, result.Operation)
	assert.Contains(t, warnings(result), "larger than 100 MiB")
	assert.Contains(t, warnings(result), "repository of its own")
	assert.Equal(t, "small\n", s.user.Read("grows"))
}

func TestAnAppliedFileThatTheUserMadeHugeIsNeverDeleted(t *testing.T) {
	s := start(t)
	s.work.Write("grows", "small\n")
	s.apply()
	require.NoError(t, os.Truncate(s.user.Path("grows"), snapshot.MaxUntrackedBytes+1))
	s.work.Remove("grows")
	s.refuse(api.CodeRefused, "grows")
}

func TestSparsePathsWaitUntilTheyCanArrive(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write("far/file", "old\n") })
	s.user.Git("sparse-checkout", "set", "near")
	s.work.Write("far/file", "new\n")
	s.work.Write("a.txt", "new\n")
	result := s.apply()
	assert.Equal(t, []string{"a.txt"}, written(result))
	assert.Contains(t, warnings(result), `"far/file"`)

	s.user.Git("sparse-checkout", "add", "far")
	assert.Equal(t, []string{"far/file"}, written(s.apply()))
}

func TestSubmoduleWorkIsReported(t *testing.T) {
	initialised := func(work *gitrepo.Repo) *gitrepo.Repo {
		work.Git("submodule", "update", "--init")
		return gitrepo.At(t, work.Path("lib"))
	}
	for name, change := range map[string]func(work *gitrepo.Repo){
		"never initialised": func(work *gitrepo.Repo) { work.Write("lib/new", "x") },
		"edited":            func(work *gitrepo.Repo) { initialised(work).Write("README.md", "x") },
		"committed": func(work *gitrepo.Repo) {
			initialised(work).Git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "More")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, func(user *gitrepo.Repo) { user.Git("submodule", "add", gitrepo.New(t).Dir, "lib") })
			change(s.work)
			s.work.Write("a.txt", "new\n")
			result := s.apply()
			assert.Equal(t, []string{"a.txt"}, written(result))
			assert.Contains(t, warnings(result), `"lib"`)
		})
	}
}

func TestMovingAFolderLeavesTheUsersNewFileInIt(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write("old/f", text("f")) })
	s.user.Write("old/notes", "mine\n")
	s.work.Git("mv", "old", "new")
	assert.Equal(t, []string{"new/f", "old/f"}, written(s.apply()))
}
