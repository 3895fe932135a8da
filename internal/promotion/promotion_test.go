package promotion_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestPromoteBringsTheBranchAndItsWorkAndDemoteRestoresExactly(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write(".gitignore", ".env\n") })
	s.user.Git("config", "core.autocrlf", "input")
	s.user.Write(".env", "mine\n")
	s.user.Write("c.txt", "stashed\n")
	s.user.Git("stash", "--quiet")
	dirty(s.user)
	s.work.Write("committed.txt", "one\n")
	s.work.Commit("Work")
	s.work.Write("a.txt", "agent\n")
	s.work.Git("add", "a.txt")
	s.work.Write("new/untracked.txt", "two\n")
	s.work.Write("empty/filled.txt", "three\n")
	s.work.Write(".env", "the agent's\n")
	user, work, index := s.user.State(), s.work.State(), s.user.Fingerprint().Index

	preview, err := s.Preview(t.Context(), s.id)
	require.NoError(t, err)
	parked := func(path string, status api.FileStatus, staged bool) api.ParkedFile {
		return api.ParkedFile{Root: s.user.Dir, Path: path, Status: status, Staged: staged}
	}
	assert.Equal(t, []api.ParkedFile{
		parked("a.txt", api.FileModified, true), parked("b.txt", api.FileModified, false), parked("intended.txt", api.FileAdded, false),
		parked("link", api.FileAdded, false), parked("notes/private.txt", api.FileAdded, false), parked(oddName, api.FileAdded, false),
	}, preview.Parked)
	assert.Equal(t, []api.BranchSwitch{{Root: s.user.Dir, From: "main", To: "spinney/task"}}, preview.Switches)
	assert.Equal(t, user, s.user.State())

	op := s.promote(s.id)
	assert.Equal(t, "spinney/task", branchOf(s.user))
	assert.Equal(t, "M  a.txt\n?? empty/filled.txt\n?? new/untracked.txt", statusOf(s.user))
	assert.Equal(t, lines, s.user.Read("b.txt"))
	assert.Equal(t, "mine\n", s.user.Read(".env"))
	assert.Equal(t, user.Files["c.txt"], s.user.Files()["c.txt"], "a file that neither has changed keeps its permissions")
	agent := s.agent(s.id)
	assert.Equal(t, &api.Promotion{Operation: op.ID, Parked: 6, Roots: []api.PromotedRoot{{Root: s.user.Dir, Worktree: s.work.Dir, UserBranch: "main"}}}, agent.Promotion)
	assert.Equal(t, []any{api.CheckoutMain, s.user.Dir}, []any{agent.Checkouts[0].Kind, agent.Checkouts[0].Path})

	s.user.Git("gc", "--quiet", "--prune=now")
	assert.Empty(t, s.demote(s.id).Warnings)
	assert.Equal(t, user, s.user.State())
	assert.Equal(t, index, s.user.Fingerprint().Index)
	assert.Equal(t, work, s.work.State())
	assert.Nil(t, s.agent(s.id).Promotion)
	assert.Equal(t, s.work.Dir, s.agent(s.id).Checkouts[0].Path)
	s.user.Git("fsck", "--strict")
}

func TestDemoteCarriesWhatWasDoneMeanwhileAndCanBeUndone(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write("windows.txt", "one\ntwo\n") })
	s.user.Git("config", "core.autocrlf", "input")
	s.user.Write("windows.txt", "one\r\ntwo\r\n") // clean, as git sees it
	dirty(s.user)
	user := s.user.State()
	s.promote(s.id)

	s.user.Write("committed.txt", "one\n")
	commit := s.user.Commit("While promoted")
	s.user.Write("windows.txt", "three\n")
	s.user.Git("add", "windows.txt")
	s.user.Remove("b.txt")
	s.user.Chmod("c.txt", 0o644)
	s.user.Write("run.sh", "echo\r\n")
	s.user.Chmod("run.sh", 0o750)
	s.user.Git("add", "--intent-to-add", "run.sh")
	promoted := s.user.State()

	demote := s.demote(s.id)
	assert.Equal(t, withoutRefs(user), withoutRefs(s.user.State()))
	returned := s.work.State()
	assert.Subset(t, promoted.Files, returned.Files)
	assert.Len(t, returned.Files, len(promoted.Files)-3, "all but the user's empty folders")
	returned.Files = promoted.Files
	assert.Equal(t, promoted, returned)
	assert.Equal(t, commit, s.work.Head())

	again := s.undo(demote)
	assert.Equal(t, promoted, s.user.State())
	assert.Equal(t, []any{api.OperationUndo, `Undo: Demote "task"`}, []any{again.Kind, again.Summary})
	s.undo(again)
	assert.Equal(t, withoutRefs(user), withoutRefs(s.user.State()))
}

func TestFilesThatDoNotChangeAreNotWritten(t *testing.T) {
	s := start(t)
	old := time.Now().Add(-time.Hour).Truncate(time.Second)
	require.NoError(t, os.Chtimes(s.user.Path("c.txt"), old, old))
	s.work.Write("a.txt", "agent\n")
	s.undo(s.promote(s.id))
	info, err := os.Stat(s.user.Path("c.txt"))
	require.NoError(t, err)
	assert.Equal(t, old, info.ModTime())
}

func TestPromotingASecondAgentDemotesTheFirstInOneOperation(t *testing.T) {
	s := start(t)
	other, works := s.addAgent("other", s.user.Dir)
	s.work.Write("first.txt", "first\n")
	works[0].Write("second.txt", "second\n")
	dirty(s.user)
	user := s.user.State()
	s.promote(s.id)
	s.user.Write("first.txt", "edited\n")
	first := s.user.State()

	preview, err := s.Preview(t.Context(), other)
	require.NoError(t, err)
	assert.Equal(t, []string{s.id}, preview.Demotes)
	assert.Equal(t, 6, preview.ParkedCount, "the user's work, not the first agent's")
	swap := s.promote(other)
	assert.Equal(t, "?? second.txt", statusOf(s.user))
	assert.Equal(t, "edited\n", s.work.Read("first.txt"))
	assert.Equal(t, "spinney/task", branchOf(s.work))
	assert.Nil(t, s.agent(s.id).Promotion)
	assert.Equal(t, "main", s.agent(other).Promotion.Roots[0].UserBranch)

	back := s.undo(swap)
	assert.Equal(t, first, s.user.State())
	assert.Equal(t, "spinney/other", branchOf(works[0]))

	// Only the latest promote is needed to bring the user's work back.
	expired, err := s.Log.Expire(t.Context(), time.Now(), func(op api.Operation) bool { return op.ID == back.ID })
	require.NoError(t, err)
	assert.Equal(t, 2, expired)
	s.user.Git("gc", "--quiet", "--prune=now")
	s.demote(s.id)
	assert.Equal(t, user, s.user.State())
}

func TestSeveralRootsArePromotedAllOrNone(t *testing.T) {
	s := start(t)
	library := newRepository(t, func(r *gitrepo.Repo) { r.Write(".gitignore", "built\n") })
	both, works := s.addAgent("both", s.user.Dir, library.Dir)
	dirty(s.user)
	dirty(library)
	works[0].Write("a.txt", "agent\n")
	works[1].Write(".gitignore", "")
	works[1].Write("built", "the agent's\n")
	library.Write("built", "the user's\n")
	assert.Equal(t, []string{"built"}, s.refused(api.CodeRefused, s.promoting(both), library, works[0], works[1]).Paths)

	library.Remove("built")
	require.NoError(t, os.WriteFile(library.Path(".git/index.lock"), nil, 0o600))
	assert.Contains(t, s.refused(api.CodeBusy, s.promoting(both), library, works[0], works[1]).Message, "index.lock")
	require.NoError(t, os.Remove(library.Path(".git/index.lock")), "it is not Spinney's to delete")

	user, theirs := s.user.State(), library.State()
	s.promote(both)
	assert.Equal(t, []string{"spinney/both", "spinney/both"}, []string{branchOf(s.user), branchOf(library)})
	s.promote(s.id) // it needs only one of the two
	assert.Equal(t, theirs, library.State())
	s.demote(s.id)
	assert.Equal(t, user, s.user.State())
}

func TestRefusals(t *testing.T) {
	s := start(t)
	assert.Contains(t, s.refused(api.CodeRefused, s.demoting(s.id)).Message, "not promoted")

	worker := s.agent(s.id)
	worker.ID, worker.Title, worker.Status = api.NewID(), "Busy one", api.StatusWorking
	worker.Checkouts = []api.Checkout{{Root: s.user.Dir, Path: s.user.Dir, Kind: api.CheckoutMain}}
	s.put(worker)
	assert.Contains(t, s.refused(api.CodeBusy, s.promoting(s.id)).Message, `"Busy one" is working`)
	worker.Status = api.StatusDone
	s.put(worker)
	assert.Contains(t, s.refused(api.CodeRefused, s.promoting(worker.ID)).Message, "no worktree")

	s.user.Write(".git/MERGE_HEAD", s.user.Head()+"\n")
	assert.Contains(t, s.refused(api.CodeRefused, s.promoting(s.id)).Message, "merge is in progress")
	s.user.Remove(".git/MERGE_HEAD")

	s.promote(s.id)
	op, err := s.Promote(t.Context(), s.id)
	require.NoError(t, err)
	assert.Nil(t, op, "a second promote has nothing to do")
	s.user.Write("a.txt", "here\n")
	s.work.Write("a.txt", "there\n")
	assert.Equal(t, []string{"a.txt"}, s.refused(api.CodeConflict, s.demoting(s.id)).Paths)
	s.work.Write("a.txt", lines)
	s.work.Write("b.txt", "only there\n")
	s.demote(s.id)
	assert.Equal(t, []string{"here\n", "only there\n"}, []string{s.work.Read("a.txt"), s.work.Read("b.txt")})
}

func TestDemoteAsksFirstAfterASwitchOfBranch(t *testing.T) {
	s := start(t)
	dirty(s.user)
	user := s.user.State()
	s.work.Write("a.txt", "agent\n")
	s.promote(s.id)
	s.user.Git("restore", "a.txt")
	s.user.Git("switch", "--quiet", "-c", "hotfix", "main")
	s.user.Write("fix.txt", "fix\n")
	fix := s.user.Commit("Fix")
	s.user.Write("b.txt", "meanwhile\n")

	assert.Contains(t, s.refused(api.CodeBranchSwitched, s.demoting(s.id)).Message, "hotfix")
	s.must(s.Demote(t.Context(), s.id, true))
	assert.Equal(t, withoutRefs(user), withoutRefs(s.user.State()))
	assert.Equal(t, fix, s.user.Git("rev-parse", "hotfix"))
	assert.Equal(t, "spinney/task", branchOf(s.work))
	assert.Equal(t, " M a.txt\n M b.txt", statusOf(s.work))
}

func TestTheUsersBranchChangesWhileTheirWorkIsParked(t *testing.T) {
	advance := func(name string) func(*scene) {
		return func(s *scene) {
			elsewhere := gitrepo.At(s.t, gitrepo.TempDir(s.t))
			s.user.Git("worktree", "add", "--quiet", elsewhere.Dir, "main")
			elsewhere.Write(name, "upstream\n")
			elsewhere.Commit("Upstream")
			s.user.Git("worktree", "remove", elsewhere.Dir)
		}
	}
	for name, c := range map[string]struct {
		meanwhile       func(*scene)
		branch, warning string
	}{
		"it moves":              {advance("new.txt"), "main", "on top of its new commits"},
		"it moves, and clashes": {advance("a.txt"), "", "clash with your parked changes"},
		"it is deleted":         {func(s *scene) { s.user.Git("branch", "--quiet", "-D", "main") }, "", "no longer exists"},
		"it is checked out":     {func(s *scene) { s.user.Git("worktree", "add", "--quiet", gitrepo.TempDir(s.t), "main") }, "", "now checked out in"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			dirty(s.user)
			files, status := s.user.Files(), statusOf(s.user)
			s.promote(s.id)
			c.meanwhile(s)
			assert.Contains(t, strings.Join(s.demote(s.id).Warnings, " "), c.warning)
			assert.Equal(t, c.branch, branchOf(s.user))
			assert.Equal(t, status, statusOf(s.user))
			assert.Subset(t, s.user.Files(), files)
		})
	}
}

func TestSparseCheckoutsAndSplitIndexes(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) {
		user.Write("web/page", "page\n")
		user.Write("api/route", "route\n")
	})
	s.user.Git("sparse-checkout", "set", "web")
	s.user.Git("update-index", "--split-index")
	s.work.Git("sparse-checkout", "set", "api")
	s.work.Git("update-index", "--split-index")
	s.work.Write("api/route", "agent\n")
	s.user.Write("web/page", "user\n")
	user, work := s.user.State(), s.work.State()
	s.promote(s.id)
	assert.Equal(t, " M api/route", statusOf(s.user))
	s.demote(s.id)
	assert.Equal(t, user, s.user.State())
	assert.Equal(t, work, s.work.State())
}

func TestASubfolderRootOutlivesItsLastFile(t *testing.T) {
	s := start(t)
	s.user.Write("drafts/one", "untracked\n")
	id, _ := s.addAgent("drafts", s.user.Path("drafts"))
	s.promote(id)
	assert.DirExists(t, s.user.Path("drafts"))
	s.demote(id)
	assert.Equal(t, "untracked\n", s.user.Read("drafts/one"))
}

func TestAnIndexWithConflictsComesBackWholeAfterGC(t *testing.T) {
	s := start(t)
	s.user.Write("a.txt", "stashed\n")
	s.user.Write("b.txt", "stashed too\n")
	s.user.Git("stash", "--quiet")
	s.user.Write("a.txt", "committed\n")
	s.user.Write("b.txt", "committed\n")
	s.user.Commit("Clash")
	_, err := s.user.TryGit("stash", "pop")
	require.Error(t, err)
	s.user.Git("stash", "drop", "--quiet")
	s.user.Git("add", "b.txt")
	user := s.user.State()
	s.promote(s.id)
	s.user.Git("gc", "--quiet", "--prune=now")
	s.demote(s.id)
	assert.Equal(t, user, s.user.State())
	s.user.Git("fsck", "--strict")
}
