//go:build unix

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// pause is a shell command that blocks, as a slow hook or filter would.
type pause struct {
	t                     *testing.T
	dir, command, pidFile string
}

func newPause(t *testing.T) *pause {
	p := &pause{t: t, dir: t.TempDir()}
	p.pidFile = filepath.Join(p.dir, "pid")
	for _, name := range []string{"reached", "release"} {
		require.NoError(t, syscall.Mkfifo(filepath.Join(p.dir, name), 0o600))
	}
	p.command = `d='` + p.dir + `'; if mkdir "$d/once" 2>/dev/null; then echo $$ > "$d/pid"; echo > "$d/reached"; cat "$d/release" > /dev/null; fi`
	return p
}

func (p *pause) reached() { must(os.ReadFile(filepath.Join(p.dir, "reached")))(p.t) }

func (p *pause) release() {
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, "release"), nil, 0o600))
}

func TestACrashDuringACommitNeverLeavesItsReverseStaged(t *testing.T) {
	t.Parallel()
	for hook, status := range map[string]string{
		"pre-commit":  " M README.md\nAM staged.txt\n?? new.txt\n?? untracked.txt",
		"post-commit": "AM staged.txt\n?? untracked.txt",
	} {
		t.Run(hook, func(t *testing.T) {
			w := newWorld(t)
			w.makeDirty()
			agent := w.startWith(api.StartAgent{Prompt: script("write README.md edited", "write new.txt x"), Checkout: api.CheckoutMain})
			w.expect(agent.ID, api.StatusDone)
			slow := newPause(t)
			w.repo.Hook(hook, "echo rewritten >untracked.txt; "+slow.command)

			commit := w.Command("commit", agent.ID, "-m", "Edit")
			require.NoError(t, commit.Start())
			slow.reached()
			w.killDaemon()
			require.Error(t, commit.Wait())

			w.c = w.Connect()
			assert.False(t, alive(t, slow.pidFile))
			assert.Equal(t, status, w.repo.Git("status", "--porcelain"))
			assert.False(t, w.repo.Exists(".git/index.lock"))
			assert.Regexp(t, `stopped during a commit.*"untracked.txt".*git restore`, script(w.texts(agent.ID, api.ItemNotice)...))
		})
	}
}

func TestACrashWhileAWorktreeIsMadeLeavesItsNameFree(t *testing.T) {
	w := newWorld(t)
	slow := newPause(t)
	w.repo.Hook("post-checkout", slow.command)
	run := []string{"run", "--workspace", w.repo.Dir, "--worktree=mine", "say hi"}

	first := w.Command(run...)
	require.NoError(t, first.Start())
	slow.reached()
	w.killDaemon()
	require.Error(t, first.Wait())

	w.c = w.Connect()
	assert.False(t, alive(t, slow.pidFile))
	assert.Equal(t, "* main", w.repo.Git("branch"))
	w.Run(run...)

	w.Run("daemon", "stop")
	w.Connect()
	assert.DirExists(t, filepath.Join(w.Dir, "worktrees", filepath.Base(w.repo.Dir), "mine"), "one that has its agent stays")
}

func TestGivingUpWhileAWorktreeIsMadeStartsNoAgent(t *testing.T) {
	w := newWorld(t)
	slow := newPause(t)
	w.repo.Hook("post-checkout", slow.command)
	ctx, cancel := context.WithCancel(w.Ctx)
	go func() { slow.reached(); cancel() }()
	_, err := w.c.StartAgent(ctx, api.StartAgent{Workspace: w.workspace.ID, Prompt: "say hi"})
	require.ErrorIs(t, err, context.Canceled)

	w.Run("daemon", "stop") // waits for the request to end
	assert.False(t, alive(t, slow.pidFile))
	assert.Equal(t, "* main", w.repo.Git("branch"))
	assert.Equal(t, "[]\n", w.Run("list", "--json"))
}

func TestAStopAfterTheReplyStillHoldsTheQueueAndSaysSo(t *testing.T) {
	w := newWorld(t)
	slow := newPause(t)
	w.repo.Write(".gitattributes", "*.slow filter=slow\n")
	w.repo.Commit("Filter")
	w.repo.Git("config", "filter.slow.clean", slow.command+"; cat")
	wait, open := w.gate()
	agent := w.start(wait)
	w.until(agent.ID, func(a api.Agent) bool { return a.Status == api.StatusWorking })
	w.send(agent.ID, "say queued")
	w.checkout(agent).Write("a.slow", "x\n")
	open()
	slow.reached() // in the checkpoint after the turn

	stop := w.Command("stop", agent.ID)
	require.NoError(t, stop.Start())
	w.until(agent.ID, func(a api.Agent) bool { return a.Activity == "Stopping" })
	slow.release()
	require.NoError(t, stop.Wait())
	assert.Len(t, w.expect(agent.ID, api.StatusStopped).Queue, 1)

	w.Run("continue", agent.ID)
	assert.Equal(t, []string{wait, "say queued"}, w.texts(agent.ID, api.ItemPrompt))
}
