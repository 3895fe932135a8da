package rewind_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rewind"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestRewindGoesBackAndForwardAndIsUndone(t *testing.T) {
	a := newScene(t, "untouched", "x\n", "folder/old", "old\n").inWorktree()
	states := []map[string]string{a.work.Files()}
	a.turn(func() {
		a.work.Write("a", "one\n")
		for _, name := range []string{":(top)*", "line\nbreak", "-rf", "日本語"} {
			a.work.Write(name, name)
		}
		if runtime.GOOS == "linux" {
			a.work.Write("latin1-\xe9", "x")
		}
	})
	states = append(states, a.work.Files())
	a.turn(func() {
		a.work.Remove("folder")
		a.work.Link("folder", "untouched")
		a.work.Chmod("a", 0o755)
		a.work.Write("deep/er/image", "\x00")
	})
	states = append(states, a.work.Files())
	untouched, err := os.Stat(a.work.Path("untouched"))
	require.NoError(t, err)

	for _, turn := range []int{1, 0, 2} {
		assert.Empty(t, a.rewind(turn), "an earlier rewind is no one else's edit")
		assert.Equal(t, states[turn], a.work.Files())
	}
	op, err := rewind.Run(t.Context(), a.records, a.Agent, api.Rewind{Turn: 2})
	require.NoError(t, err)
	assert.Nil(t, op)
	a.undo()
	assert.Equal(t, states[0], a.work.Files())
	after, err := os.Stat(a.work.Path("untouched"))
	require.NoError(t, err)
	assert.Equal(t, untouched.ModTime(), after.ModTime())
}

func TestWhatACheckpointLeftOutIsNeverDeleted(t *testing.T) {
	a := newScene(t, ".gitignore", ".env\nbuild/\n*.log\n").inMain("Task")
	a.work.Write(".git/info/exclude", "notes\n")
	for _, name := range []string{".env", "build/out", "notes", "logs/old.log", "venv/lib/x", "nested/file", "huge"} {
		a.work.Write(name, "precious\n")
	}
	a.work.Write("venv/.gitignore", "*\n")
	gitrepo.InitAt(t, a.work.Path("nested"))
	require.NoError(t, os.Truncate(a.work.Path("huge"), snapshot.MaxUntrackedBytes+1))
	a.turn(func() {
		a.work.Write(".gitignore", "")
		for _, name := range []string{".git/info/exclude", "venv/.gitignore", "nested/.git"} {
			a.work.Remove(name)
		}
		a.work.Write("huge", "precious\n")
		a.work.Write("new.log", "precious\n")
		a.work.Write("logs/readme", "the agent's\n")
	})

	assert.Contains(t, a.rewind(0), `Not deleted, because the checkpoint left them out as ignored or skipped: ".env"`)
	for _, name := range []string{".env", "build/out", "notes", "logs/old.log", "new.log", "venv/lib/x", "nested/file", "huge"} {
		assert.Equal(t, "precious\n", a.work.Read(name), name)
	}
	assert.False(t, a.work.Exists("logs/readme"))
}

func TestWhatIsLeftOutNowIsNeverOverwritten(t *testing.T) {
	a := newScene(t, "config", "old\n", "out", "a file\n", "nested/file", "old\n").inWorktree()
	a.work.Write("grows", "small\n")
	a.turn(func() {
		a.work.Write(".gitignore", "config\nout/\nnode_modules/\n")
		a.work.Git("rm", "-r", "--cached", "config", "out", "nested")
		a.work.Remove("out")
		for _, name := range []string{"config", "out/binary", "node_modules/x", "nested/file"} {
			a.work.Write(name, "precious\n")
		}
		gitrepo.InitAt(t, a.work.Path("nested"))
		require.NoError(t, os.Truncate(a.work.Path("grows"), snapshot.MaxUntrackedBytes+1))
	})

	warnings := a.rewind(0)
	assert.Contains(t, warnings, `in the way: "config", "out"`)
	assert.Contains(t, warnings, `no longer ignore them: "node_modules/", "out/"`)
	assert.Contains(t, warnings, `"grows" stays as it is`)
	for _, name := range []string{"config", "out/binary", "node_modules/x", "nested/file"} {
		assert.Equal(t, "precious\n", a.work.Read(name), name)
	}
	assert.False(t, a.work.Exists(".gitignore"))
}

func TestCommitsStagingSubmodulesAndSparsePathsStay(t *testing.T) {
	s := newScene(t, "far/file", "old\n")
	s.user.Git("submodule", "add", gitrepo.New(t).Dir, "lib")
	s.user.Commit("Add a submodule")
	a := s.inMain("Task")
	a.turn(func() {
		a.work.Write("a", "committed\n")
		a.work.Write("far/file", "new\n")
		a.work.Git("-C", "lib", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "More")
		a.work.Commit("Work")
		a.work.Git("sparse-checkout", "set", "near")
		a.work.Write("staged", "x\n")
		a.work.Git("add", "staged")
	})
	head, inner := a.work.Head(), a.work.Git("-C", "lib", "rev-parse", "HEAD")

	warnings := a.rewind(0)
	for _, want := range []string{"on another commit", `submodules, so these stay as they are: "lib"`, `leaves them out: "far/file"`, `"staged" stays staged`} {
		assert.Contains(t, warnings, want)
	}
	assert.Equal(t, "a\n", a.work.Read("a"))
	assert.False(t, a.work.Exists("far") || a.work.Exists("staged"))
	assert.Equal(t, []string{head, inner}, []string{a.work.Head(), a.work.Git("-C", "lib", "rev-parse", "HEAD")})
}

func TestRootsAreRewoundAllOrNone(t *testing.T) {
	s := newScene(t)
	other := gitrepo.New(t)
	other.Write("web/page", "x\n")
	other.Commit("Web")
	a := s.newActor("Task", s.worktreeOf(s.user.Dir), s.worktreeOf(other.Path("web")))
	web := gitrepo.At(t, a.Checkouts[1].Path)
	web.Remove("page")
	a.turn(func() {
		a.work.Write("a", "one\n")
		web.Write("new", "x\n")
	})
	preview := a.preview(0)
	require.Len(t, preview.Files, 2)
	assert.Equal(t, []string{s.user.Dir, other.Path("web")}, []string{preview.Files[0].Root, preview.Files[1].Root})

	saved := a.turns[0].Checkpoints[1].Before
	a.turns[0].Checkpoints[1].Before = ""
	assert.Contains(t, a.refuse(0, api.CodeRefused), "No checkpoint of "+other.Path("web"))
	a.turns[0].Checkpoints[1].Before = saved

	a.rewind(0)
	assert.Equal(t, "a\n", a.work.Read("a"))
	assert.Empty(t, web.Files(), "the agent's folder outlives its last file")
	a.undo()
	assert.Equal(t, "one\nx\n", a.work.Read("a")+web.Read("new"))
}

func TestMissingAndExpiredCheckpoints(t *testing.T) {
	a := newScene(t).inWorktree()
	a.writes("a", "one\n")
	a.writes("a", "two\n")
	a.turns = append(a.turns, api.Turn{Number: 3, StartedAt: a.StatusAt}) // stopped before it ran
	a.writes("a", "four\n")
	a.turns[1].Checkpoints[0].After, a.turns[3].Checkpoints[0].After = "", "" // cut off by crashes

	assert.Contains(t, a.refuse(4, api.CodeRefused), "No checkpoint")
	assert.Contains(t, a.refuse(5, api.CodeInvalid), "no turn 5")
	warnings := a.rewind(2)
	assert.Contains(t, warnings, "stands in")
	assert.Contains(t, warnings, "lacks a checkpoint")
	assert.Equal(t, "two\n", a.work.Read("a"))

	a.user.Git("gc", "--quiet", "--prune=now")
	a.rewind(1)
	assert.Equal(t, "one\n", a.work.Read("a"))
	for _, ref := range strings.Fields(a.user.Git("for-each-ref", "--format=%(refname)", "refs/spinney")) {
		a.user.Git("update-ref", "-d", ref)
	}
	a.user.Git("gc", "--quiet", "--prune=now")
	assert.Contains(t, a.refuse(0, api.CodeRefused), "past its retention")
}

func TestRewindIsRefused(t *testing.T) {
	s := newScene(t)
	a := s.inMain("Task")
	a.writes("a", "one\n")

	a.Status = api.StatusNeedsYou
	assert.Contains(t, a.refuse(0, api.CodeBusy), "stop it")
	a.Status = api.StatusDone

	other := s.inMain("Other")
	other.Promotion = &api.Promotion{}
	assert.Contains(t, a.refuse(0, api.CodeRefused), `"Other" is promoted`)
	other.Promotion = nil

	a.work.Commit("Work")
	_, err := a.work.TryGit("rebase", "--exec", "false", "HEAD~1")
	require.Error(t, err)
	assert.Contains(t, a.refuse(0, api.CodeRefused), "rebase is in progress")
}

func TestTheConversationFollowsTheTurnThatIsRewoundTo(t *testing.T) {
	a := newScene(t).inWorktree()
	both := func(turn int) []int {
		a.rewindWith(api.Rewind{Turn: turn, Conversation: true})
		return a.RewoundTurns
	}
	a.writes("a", "one\n")
	a.writes()
	assert.Equal(t, []int{2}, both(1), "no file need change")
	a.writes("a", "three\n")
	assert.Equal(t, []int{1, 2, 3}, both(0))
	assert.Equal(t, []int{2}, both(3), "turn 2 was out when turn 3 ran")
	assert.Equal(t, []int{3}, both(2))
	a.undo()
	assert.Equal(t, []int{2}, a.RewoundTurns)
	a.rewind(0)
	assert.Equal(t, []int{2}, a.RewoundTurns)
}
