//go:build unix

package review_test

import (
	"context"
	"io"
	"os"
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
			user.Hook(hook, "trap '' TERM; exec 3>'"+pipe+"'; sleep 3600 & wait")
			a := inMain(t, user)
			user.Write("new", "x\n")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error, 1)
			go func() {
				_, err := review.Commit(ctx, a, api.Commit{Message: "Work"})
				ended <- err
			}()
			running, err := os.Open(pipe)
			require.NoError(t, err)
			_, err = review.Commit(t.Context(), a, api.Commit{Message: "A second click"})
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
