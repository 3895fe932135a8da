package e2e

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// limit adds to the scripted settings. It first waits out any cleanup under the old ones.
func (w *world) limit(limits map[string]any) {
	w.gc()
	settings := scriptedSettings(w.t)
	maps.Copy(settings, limits)
	w.WriteSettings(settings)
}

func (w *world) gc() api.CleanupResult {
	w.t.Helper()
	return must(w.c.Cleanup(w.Ctx))(w.t)
}

func (w *world) mark(id string, update api.UpdateAgent) {
	w.t.Helper()
	must(w.c.UpdateAgent(w.Ctx, id, update))(w.t)
}

func isDiscarded(agent api.Agent) bool { return agent.Discarded != nil }

func TestCleanupTakesMergedAndAppliedFirstAndUnreviewedLast(t *testing.T) {
	w := newWorld(t)
	unreviewed, reviewed := w.finish("write unreviewed.txt x"), w.finish("write reviewed.txt x")
	applied, squashed := w.finish("write applied.txt x"), w.finish("write squashed.txt x")
	pinned, working := w.finish("say nothing"), w.start("say ready", "wait")
	queued := w.start("say ready", "wait")
	w.untilSaid(working.ID, "ready")
	w.untilSaid(queued.ID, "ready")
	w.send(queued.ID, "say later")
	must(w.c.Stop(w.Ctx, queued.ID))(t)
	w.mark(pinned.ID, api.UpdateAgent{Pinned: new(true)})
	w.mark(reviewed.ID, api.UpdateAgent{Unread: new(false)})
	w.checkout(reviewed).Commit("The only copy")
	w.checkout(squashed).Commit("One")
	w.checkout(squashed).Write("squashed.txt", "y\n")
	squashedTip := w.checkout(squashed).Commit("Two")
	w.repo.Git("merge", "--quiet", "--squash", squashed.Checkouts[0].Branch)
	w.repo.Commit("Squashed")
	w.repo.Write("squashed.txt", "edited since\n")
	w.repo.Commit("Later")
	w.applied(applied.ID)
	usersOwn := filepath.Join(w.Dir, "worktrees", "repo", "users-own")
	w.repo.Git("worktree", "add", "--quiet", "-b", "spinney/users-own", usersOwn)
	w.repo.Git("branch", "spinney/by-hand")

	w.limit(map[string]any{"worktreeMaxCount": 6})
	var first api.CleanupResult
	require.NoError(t, json.Unmarshal([]byte(w.Run("gc", "--json")), &first))
	assert.Equal(t, api.CleanupResult{Discarded: []string{squashed.ID}, Branches: []string{squashed.Checkouts[0].Branch}}, first)

	w.limit(map[string]any{"worktreeMaxCount": 1})
	rest := w.gc()
	assert.Equal(t, []string{applied.ID, reviewed.ID, unreviewed.ID}, rest.Discarded)
	assert.Contains(t, rest.Warnings[0], "3 worktrees are left")
	assert.NotContains(t, rest.Branches, reviewed.Checkouts[0].Branch)
	assert.DirExists(t, usersOwn)
	w.repo.Git("rev-parse", "--verify", "spinney/by-hand")
	assert.Equal(t, api.OperationApply, must(w.c.Operations(w.Ctx))(t)[4].Kind)
	must(w.c.Undo(w.Ctx, "latest"))(t)
	assert.False(t, w.repo.Exists("applied.txt"), "undo passes over what cleanup did")

	collectGarbage(w.repo)
	w.Run("list")
	w.Run("log", unreviewed.ID)
	for _, id := range []string{unreviewed.ID, applied.ID} {
		assert.True(t, isDiscarded(must(w.c.Agent(w.Ctx, id))(t).Agent), "reading an agent, or undoing its apply, does not restore it")
	}
	assert.Equal(t, []string{"unreviewed.txt"}, w.changed(unreviewed.ID, api.ScopeAll))
	w.send(squashed.ID, "say back")
	w.expect(squashed.ID, api.StatusDone)
	assert.Equal(t, squashedTip, w.repo.Git("rev-parse", squashed.Checkouts[0].Branch))
	again := w.gc()
	assert.Empty(t, again.Discarded)
	assert.Contains(t, again.Warnings[0], "restored within the last hour")
}

func TestCleanupKeepsWhatItCannotCheckOrSomeoneUses(t *testing.T) {
	w := newWorld(t)
	broken, locked, merging, opened := w.finish("say a"), w.finish("say b"), w.finish("say c"), w.finish("say d")
	w.checkout(broken).Remove(".git")
	w.repo.Git("worktree", "lock", locked.Checkouts[0].Path)
	w.repo.Commit("Ahead")
	w.checkout(merging).Git("merge", "--quiet", "--no-ff", "--no-commit", "main")
	must(w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{opened.Checkouts[0].Path}}))(t)
	reasons := []string{"needs repair", "git worktree lock", "in progress", "open as a workspace", "not trusted"}
	if runtime.GOOS == "linux" { // only it can tell
		shell := exec.Command("cat")
		shell.Dir, shell.Env = w.finish("say e").Checkouts[0].Path, w.Env
		input := must(shell.StdinPipe())(t)
		require.NoError(t, shell.Start())
		defer func() { _, _ = input.Close(), shell.Wait() }()
		reasons = append(reasons, "One of your programs")
	}
	other := w.repositoryBeside("other")
	w.workOn(other.Dir)
	untrusted := w.finish("write a.txt a")
	w.mark(untrusted.ID, api.UpdateAgent{Archived: new(true)})
	require.NoError(t, w.c.RemoveWorkspace(w.Ctx, w.workspace.ID))
	w.Run("daemon", "stop") // ends the look at its changes that follows an agent's turn
	w.c = w.Connect()
	ran := filepath.Join(t.TempDir(), "ran")
	other.Git("config", "filter.tell.clean", "mkdir "+ran+"; cat")
	other.Write(".git/info/attributes", "* filter=tell\n")
	refs := other.Git("for-each-ref")

	w.limit(map[string]any{"worktreeMaxCount": 1, "snapshotRetentionDays": 0})
	result := w.gc()
	assert.Empty(t, result.Discarded)
	for _, reason := range reasons {
		assert.Contains(t, strings.Join(result.Warnings, "\n"), reason)
	}
	_, err := w.c.Discard(w.Ctx, untrusted.ID)
	requireCode(t, api.CodeUntrusted, err)
	assert.NoDirExists(t, ran)
	assert.Equal(t, refs, other.Git("for-each-ref"))

	gitrepo.At(t, w.Dir).Write("settings.json", "{")
	_, err = w.c.Cleanup(w.Ctx)
	requireCode(t, api.CodeBadSettings, err)
}

func TestCleanupRunsPastTheLimitAfterAStartAndOnItsTimer(t *testing.T) {
	w := newWorld(t)
	w.limit(map[string]any{"worktreeMaxCount": 1})
	unreviewed, reviewed := w.finish("write a.txt a"), w.finish("write b.txt b")
	w.mark(reviewed.ID, api.UpdateAgent{Unread: new(false)})
	newest := w.finish("write c.txt c")
	w.until(reviewed.ID, isDiscarded)
	w.emptyTrash() // waits for that cleanup to end
	assert.DirExists(t, unreviewed.Checkouts[0].Path, "a new worktree does not push out results that no one has seen")

	w.Run("daemon", "stop")
	gitrepo.At(t, w.Dir).Write("last-cleanup", time.Now().Add(-7*time.Hour).Format(time.RFC3339))
	w.c = w.Connect()
	w.until(unreviewed.ID, isDiscarded)

	w.limit(map[string]any{"worktreeMaxCount": 1, "worktreeCleanupIntervalHours": 0.0001})
	w.finish("write d.txt d")
	w.until(newest.ID, isDiscarded)
}

func TestRetentionNeverTakesTheOnlyCopyOfUnmergedWork(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitignore", ".env\n")
	w.repo.Write(".gitattributes", "README.md merge=keep\n")
	w.repo.Git("config", "merge.keep.driver", "true")
	w.repo.Commit("Files")
	live, promised := w.finish("write live.txt 1"), w.finish("write .env SECRET")
	merged, unmerged, dropped := w.finish("write merged.txt x"), w.finish("write unmerged.txt x"), w.finish("write README.md the agent's")
	w.send(live.ID, "write live.txt 2")
	w.expect(live.ID, api.StatusDone)
	w.applied(live.ID)
	w.applied(merged.ID)
	w.repo.Write("README.md", "the user's\n")
	w.repo.Commit("Applied")
	w.repo.Hook("pre-commit", "echo formatted > live.txt")
	must(w.c.Commit(w.Ctx, live.ID, "Saved before its hook"))(t)
	require.Contains(t, w.repo.Git("for-each-ref", "refs/spinney/agents"), live.ID+"/0/commits/")
	trash := w.trashOf(w.discardAgent(promised.ID).Agent)
	assert.Zero(t, w.gc().SnapshotsExpired)

	w.limit(map[string]any{"trashRetentionDays": 0, "snapshotRetentionDays": 0})
	for _, agent := range []api.Agent{merged, unmerged, dropped} {
		w.discardAgent(agent.ID)
	}
	result := w.gc()
	assert.Empty(t, result.Warnings)
	assert.Equal(t, 3, result.TrashEmptied)
	assert.True(t, trash.Exists(".env"), "the date that the user was given stands")
	refs := w.repo.Git("for-each-ref", "refs/spinney/agents")
	assert.NotContains(t, refs, merged.ID)
	assert.NotContains(t, refs, live.ID+"/0/turns/1/")
	assert.NotContains(t, refs, live.ID+"/0/commits/")
	assert.Contains(t, refs, live.ID+"/0/turns/2/")
	for _, op := range must(w.c.Operations(w.Ctx))(t) {
		assert.Equal(t, op.Kind == api.OperationApply || op.Agent == merged.ID, op.Expired, op.Summary)
	}
	assert.Zero(t, w.gc().SnapshotsExpired)

	collectGarbage(w.repo)
	assert.Equal(t, "x\n", w.checkout(w.restoreAgent(unmerged.ID).Agent).Read("unmerged.txt"))
	assert.Equal(t, "the agent's\n", w.checkout(w.restoreAgent(dropped.ID).Agent).Read("README.md"), "a merge driver proves nothing")
	assert.Equal(t, "x\n", w.checkout(w.restoreAgent(merged.ID).Agent).Read("merged.txt"))
	assert.Empty(t, w.changed(merged.ID, api.ScopeAll))
	w.checkout(live).Write("live.txt", "3\n")
	assert.Equal(t, []string{"live.txt"}, w.applied(live.ID))
	w.repo.Git("fsck", "--no-dangling")
}

func TestABranchIsPrunedOnlyIfSpinneyMadeItAndNothingUsesIt(t *testing.T) {
	w := newWorld(t)
	named := func(name string) api.Agent {
		return w.expect(w.startWith(api.StartAgent{Prompt: "say hi", WorktreeName: name}).ID, api.StatusDone)
	}
	agents := []api.Agent{named("switched"), named("checked-out"), named("base"), named("remade")}
	w.checkout(agents[0]).Git("switch", "--quiet", "--create", "feature")
	w.checkout(agents[3]).Git("switch", "--quiet", "--detach")
	w.repo.Git("branch", "-D", "spinney/remade")
	w.checkout(agents[3]).Git("switch", "--quiet", "--create", "spinney/remade")
	w.expect(w.startWith(api.StartAgent{Prompt: "say hi", WorktreeBase: "spinney/base"}).ID, api.StatusDone)
	for _, agent := range agents {
		w.discardAgent(agent.ID)
	}
	w.repo.Git("worktree", "add", "--quiet", filepath.Join(gitrepo.TempDir(t), "elsewhere"), "spinney/checked-out")
	before := w.repo.Git("for-each-ref", "refs/heads")

	assert.Equal(t, "Pruned the merged branch spinney/switched.\n", w.Run("gc"))
	assert.Equal(t, "Nothing to clean up.\n", w.Run("gc"))
	w.Run("restore", agents[0].ID)
	assert.Equal(t, before, w.repo.Git("for-each-ref", "refs/heads"))
}

func TestDiskUseCountsEachFileOnceAndFollowsALinkedFolderOfWorktrees(t *testing.T) {
	w := newWorld(t)
	elsewhere := gitrepo.TempDir(t)
	gitrepo.At(t, w.Dir).Link("worktrees", elsewhere)
	small, large := w.finish("huge-write a.bin 100000"), w.finish("huge-write a.bin 300000")
	w.checkout(small).Link("twin", large.Checkouts[0].Path)
	use := must(w.c.DiskUse(w.Ctx))(t)
	require.Len(t, use.Worktrees, 2)
	assert.Equal(t, large.ID, use.Worktrees[0].Agent)
	assert.InDelta(t, 400000, use.WorktreeBytes, 1000)
	assert.Positive(t, use.OtherBytes)

	w.discardAgent(large.ID)
	use = must(w.c.DiskUse(w.Ctx))(t)
	assert.Equal(t, filepath.Join(elsewhere, ".trash"), use.TrashPath, "a rename cannot cross disks")
	assert.InDelta(t, 100000, use.WorktreeBytes, 1000)
	assert.InDelta(t, 300000, use.TrashBytes, 2000)
	assert.Equal(t, use.TrashBytes, use.Trash[0].Bytes)
	assert.Greater(t, use.JournalBytes, int64(300000))
}
