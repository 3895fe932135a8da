//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// Each round has the user and the agent edit a file each, and reverts a third. That pulls over the edit, merges it, operates and pushes.
func TestACrashAtEveryPointOfALoanLosesNothing(t *testing.T) {
	t.Parallel()
	// arm sets up the nth fault, and returns what takes it away and reports whether it came.
	type fault func(w *world, h *sshHost, n int) (disarm func() bool)
	countdown := func(w *world, dir string, n int) func() bool {
		file := filepath.Join(dir, countdownFile)
		require.NoError(w.t, os.WriteFile(file, []byte(strconv.Itoa(n)), 0o600))
		return func() bool { return os.Remove(file) != nil }
	}
	for name, arm := range map[string]fault{
		"here":  func(w *world, _ *sshHost, n int) func() bool { return countdown(w, w.Dir, n) },
		"there": func(w *world, h *sshHost, n int) func() bool { return countdown(w, h.Dir, n) },
		"link": func(w *world, h *sshHost, n int) func() bool {
			h.CutAfter(int64(n) * 6000)
			return func() bool {
				_, err := w.c.RunChecks(w.Ctx, must(w.c.Agents(w.Ctx, false))(w.t)[0].ID, api.RunChecks{})
				h.mend()
				return err != nil
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
			w.WriteSettings(scriptedSettings(t))
			w.Env = append(w.Env, doomedVariable+"=1")
			w.c = w.Connect()
			w.workOn(w.repo.Dir)
			h := w.addSSHHost("box")
			h.Setenv(doomedVariable, "1")
			c := w.finishCopied(h, "Remote", "write unwanted.txt first")

			w.changed(c.ID, api.ScopeAll)
			n, reverts := 1, 0
			for ; ; n++ {
				round := fmt.Sprintln("round", n)
				c.here.Write("user.txt", round)
				c.there.Write("agent.txt", round)

				disarm := arm(w, h, n)
				_, _ = c.revert("unwanted.txt")
				if !disarm() {
					reverts++
					break
				}
				w.c = w.Connect()
				must(w.c.RunChecks(w.Ctx, c.ID, api.RunChecks{})) // as any request of the host, it comes after what is owed
				done := 0
				for _, op := range must(w.c.Operations(w.Ctx))(t) {
					require.Contains(t, []api.OperationState{api.OperationDone, api.OperationFailed}, op.State, round)
					if op.Kind == api.OperationRevert && op.State == api.OperationDone {
						done++
					}
				}
				require.Equal(t, done == reverts, c.there.Exists("unwanted.txt"), "the host has the revert exactly if it was recorded: %s", round)
				reverts = done

				c.there.Write("unwanted.txt", round)
				w.changed(c.ID, api.ScopeAll)
				c.requireInStep()
				require.Equal(t, []string{round, round}, []string{c.there.Read("user.txt"), c.there.Read("agent.txt")})
			}
			assert.Greater(t, n, 3)
			t.Logf("%d faults", n-1)
			assert.Len(t, c.notices("You reverted"), reverts)
			assert.Empty(t, c.notices("The agent's version was kept"))
		})
	}
}
