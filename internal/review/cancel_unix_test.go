//go:build unix

package review_test

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestCancellingACommitEndsItsHook(t *testing.T) {
	for hook, status := range map[string]string{"pre-commit": "?? new", "post-commit": ""} {
		t.Run(hook, func(t *testing.T) {
			t.Parallel()
			user := gitrepo.New(t)
			// The pipe opens when the hook starts, and ends when the last of its processes has.
			pipe := filepath.Join(t.TempDir(), "pipe")
			require.NoError(t, syscall.Mkfifo(pipe, 0o600))
			user.Hook(hook, "trap '' INT TERM; exec 3>'"+pipe+"'; sleep 3600 & wait")
			a := inMain(t, user)
			user.Write("new", "x\n")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error, 1)
			go func() {
				_, err := commitAs(ctx, a, api.Commit{Message: "Work"})
				ended <- err
			}()
			running, err := os.Open(pipe)
			require.NoError(t, err)
			_, err = commitAs(t.Context(), a, api.Commit{Message: "A second click"})
			assert.True(t, api.HasCode(err, api.CodeBusy), err)
			cancel()
			_, err = io.ReadAll(running)
			require.NoError(t, err)
			require.NoError(t, running.Close())

			assert.Equal(t, hook == "pre-commit", api.HasCode(<-ended, api.CodeInterrupted))
			assert.Equal(t, status, user.Git("status", "--porcelain"))
			locks, _ := filepath.Glob(user.Path(".git/*.lock"))
			assert.Empty(t, locks)
		})
	}
}

// Hook runners take the changes that are not being committed off the disk, and put them back on Ctrl+C.
func TestNothingElseChangesACheckoutDuringAHookWhichCanTidyUpOnCancel(t *testing.T) {
	d := newDesk(t, "a", "1\n")
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt) // as in the daemon, which a shell may have started with it ignored
	t.Cleanup(func() { signal.Stop(interrupts) })
	d.work.Write("a", "not chosen\n")
	d.work.Write("new", "x\n")
	scratch := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(scratch, "started"), 0o600))
	require.NoError(t, syscall.Mkfifo(filepath.Join(scratch, "never"), 0o600))
	gitrepo.At(t, d.Agent.Checkouts[0].Root).Hook("pre-commit", "s='"+scratch+`'
		exec 3<>"$s/never"; cp a "$s/a"; git checkout -- a
		trap 'cp "$s/a" a; exit 1' INT
		sh -c 'echo >"$0/started"; exec cat <&3' "$s"`)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := review.Commit(ctx, d.Store, d.log, d.Agent, api.Commit{Message: "Work", Files: []api.FileChoice{{Path: "new"}}}, func() error { return nil })
		ended <- err
	}()
	_, err := os.ReadFile(filepath.Join(scratch, "started"))
	require.NoError(t, err)
	_, err = d.revert(nil, "new")
	assertCode(t, api.CodeBusy, err)
	cancel()
	assertCode(t, api.CodeInterrupted, <-ended)
	assert.Equal(t, "not chosen\n", d.work.Read("a"))
	_, err = d.revert(nil, "new")
	assert.NoError(t, err)
}
