//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// crashIn runs a command, and kills the daemon once it has reached the pause.
func (w *world) crashIn(slow *pause, args ...string) {
	w.t.Helper()
	command := w.Command(args...)
	require.NoError(w.t, command.Start())
	slow.reached()
	w.killDaemon()
	require.Error(w.t, command.Wait())
}

func TestACrashWhileCommittingRootsLeavesAllOrNone(t *testing.T) {
	t.Parallel()
	for hook, want := range map[string]string{"pre-commit": "Start ?? a.txt", "post-commit": "Both "} {
		t.Run(hook, func(t *testing.T) {
			w := newWorld(t)
			lib := w.repositoryBeside("lib")
			w.workOn(w.repo.Dir, lib.Dir)
			agent := w.finish("write a.txt x", "write ../lib/a.txt y")
			slow := newPause(t)
			lib.Hook(hook, slow.command)

			w.crashIn(slow, "commit", agent.ID, "-m", "Both")

			w.c = w.Connect()
			for _, checkout := range agent.Checkouts {
				made := gitrepo.At(t, checkout.Path)
				assert.Equal(t, want, made.Git("log", "-1", "--format=%s")+" "+made.Git("status", "--porcelain"), checkout.Path)
			}
		})
	}
}

func TestACommitThatTheUserMadeAfterACrashIsKept(t *testing.T) {
	w := newWorld(t)
	lib := w.repositoryBeside("lib")
	w.workOn(w.repo.Dir, lib.Dir)
	agent := w.expect(w.startWith(api.StartAgent{Prompt: script("write a.txt x", "write ../lib/a.txt y"), Checkout: api.CheckoutMain}).ID, api.StatusDone)
	slow := newPause(t)
	w.repo.Hook("pre-commit", slow.command)

	w.crashIn(slow, "commit", agent.ID, "-m", "Both")
	mine := w.repo.Commit("By hand")

	w.c = w.Connect()
	assert.Equal(t, mine, w.repo.Head())
}

func TestACrashWhileTheLastRootIsCheckedOutLeavesNoWorktree(t *testing.T) {
	w := newWorld(t)
	lib, notes := w.repositoryBeside("lib"), gitrepo.At(t, filepath.Join(filepath.Dir(w.repo.Dir), "notes"))
	notes.Write("todo.txt", "plan\n")
	lib.Write(".gitattributes", "*.slow filter=slow\n")
	lib.Write("z.slow", "x\n")
	lib.Commit("Filter")
	slow := newPause(t)
	lib.Git("config", "filter.slow.smudge", slow.command+"; cat")
	lib.Git("config", "filter.slow.required", "true")
	lib.Git("config", "filter.slow.clean", "cat")

	w.crashIn(slow, "run", "--trust", "--workspace", w.repo.Dir, "--workspace", lib.Dir, "--workspace", notes.Dir, "--worktree=mine", "say hi")

	w.c = w.Connect()
	assert.Equal(t, "* main* main", w.repo.Git("branch")+lib.Git("branch"))
	assert.Empty(t, must(filepath.Glob(filepath.Join(w.Dir, "worktrees", "*")))(t))
	assert.True(t, notes.Exists("todo.txt"))
}

func TestACrashWhileAMoveMakesItsWorktreesLeavesTheAgentWhereItWas(t *testing.T) {
	w := newWorld(t)
	lib := w.repositoryBeside("lib")
	w.workOn(w.repo.Dir, lib.Dir)
	id := w.finishInMain("write a.txt x", "write ../lib/a.txt y").ID
	before := []map[string]string{exactly(t, w.repo), exactly(t, lib)}
	slow := newPause(t)
	lib.Hook("post-checkout", slow.command)

	w.crashIn(slow, "move", id, "--to", "worktree")

	w.c = w.Connect()
	assert.Equal(t, before, []map[string]string{exactly(t, w.repo), exactly(t, lib)})
	assert.Equal(t, "spinney/fix", w.moved(id).Agent.Checkouts[1].Branch)
}
