package oplog_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

const (
	crashVariable = "SPINNEY_TEST_CRASH"
	crashStatus   = 42
)

// crash runs an action in another process, which dies at the nth point that it reaches.
func (f *fixture) crash(action string, n int) {
	f.t.Helper()
	cmd := exec.Command(os.Args[0], "-test.run=^TestACrashAtEveryPoint$")
	cmd.Env = append(os.Environ(), crashVariable+"="+strings.Join([]string{action, strconv.Itoa(n), f.Dir, f.home}, "\n"))
	output, _ := cmd.CombinedOutput()
	require.Equal(f.t, crashStatus, cmd.ProcessState.ExitCode(), "%s", output)
}

func beTheCrashingProcess(t *testing.T, args []string) {
	n, err := strconv.Atoi(args[1])
	require.NoError(t, err)
	f := openFixture(t, gitrepo.At(t, args[2]), args[3])
	f.log.Observe = func(string) {
		if n--; n == 0 {
			os.Exit(crashStatus)
		}
	}
	f.do(args[0])
}

func (f *fixture) do(action string) {
	switch action {
	case "apply":
		f.mustRun()
	case "undo":
		f.undo(oplog.Latest)
	case "recover":
		require.NoError(f.t, f.log.Recover(f.t.Context()))
	}
}

func readyFor(t *testing.T, action string) *fixture {
	f := newFixture(t)
	if action == "undo" {
		f.mustRun()
	}
	return f
}

// rehearse returns the points that an action passes, and the files that it leaves.
func rehearse(t *testing.T, action string) (points []string, files map[string]string) {
	f := readyFor(t, action)
	f.log.Observe = func(point string) { points = append(points, point) }
	f.do(action)
	return points, f.Files()
}

func TestACrashAtEveryPoint(t *testing.T) {
	if args := os.Getenv(crashVariable); args != "" {
		beTheCrashingProcess(t, strings.Split(args, "\n"))
		return
	}
	for _, action := range []string{"apply", "undo"} {
		points, finished := rehearse(t, action)
		lastWrite := slices.Index(points, "verified") - 1
		for i, point := range points {
			t.Run(fmt.Sprint(action, " ", i, " ", point), func(t *testing.T) {
				t.Parallel()
				f := readyFor(t, action)
				want, fingerprint := f.Files(), f.Fingerprint()
				f.crash(action, i+1)
				f.do("recover")
				if i >= lastWrite {
					want = finished
				}
				assert.Equal(t, want, f.Files())
				assert.Equal(t, (i >= lastWrite) == (action == "apply"), f.baseMoved())
				assert.NotContains(t, f.states(), api.OperationOpen)
				assert.Equal(t, fingerprint, f.Fingerprint())
				drafts, _ := filepath.Glob(filepath.Join(f.home, "journal", "*.draft"))
				assert.Empty(t, drafts)
				f.Git("fsck")
			})
		}
	}
}

func TestEditsMadeBetweenACrashAndTheRestartAreKept(t *testing.T) {
	points, _ := rehearse(t, "apply")
	for i := slices.Index(points, "intent recorded"); i < len(points)-1; i++ {
		t.Run(fmt.Sprint(i, " ", points[i]), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.crash("apply", i+1)
			f.Write("edited", "typed after the crash\n")
			f.Write("gone/new", "also typed\n")
			f.do("recover")
			assert.Equal(t, "typed after the crash\n", f.Read("edited"))
			assert.Equal(t, "also typed\n", f.Read("gone/new"))

			op := f.operations()[0]
			other := map[api.OperationState]string{failed: "edited\n" + lines, done: "changed\n" + lines}[op.State]
			kept := regexp.MustCompile(`is at "(.*)"`).FindStringSubmatch(strings.Join(op.Warnings, "\n"))
			require.NotNil(t, kept, op.Warnings)
			content, err := os.ReadFile(kept[1])
			require.NoError(t, err)
			assert.Equal(t, other, string(content))
		})
	}
}

func TestRecoveryItselfCanCrash(t *testing.T) {
	points, _ := rehearse(t, "apply")
	f := newFixture(t)
	before := f.Files()
	f.crash("apply", slices.Index(points, "verified")-1)
	for n := 1; n < 10; n++ {
		f.crash("recover", n)
	}
	f.do("recover")
	assert.Equal(t, before, f.Files())
	assert.Equal(t, []api.OperationState{failed}, f.states())
}

func TestAMissingCheckoutIsSettledOnceItIsBack(t *testing.T) {
	points, finished := rehearse(t, "apply")
	f := newFixture(t)
	f.crash("apply", slices.Index(points, "file staged"))
	require.NoError(t, os.Rename(f.Dir, f.Dir+"-away"))
	f.do("recover")
	assert.Contains(t, f.operations()[0].Warnings[0], "could not be rolled back yet")

	require.NoError(t, os.Rename(f.Dir+"-away", f.Dir))
	f.mustRun()
	assert.Equal(t, finished, f.Files())
	assert.Equal(t, []api.OperationState{done, failed}, f.states())
}

func TestAModeChangedAfterACrashIsKept(t *testing.T) {
	points, _ := rehearse(t, "apply")
	f := newFixture(t)
	f.crash("apply", slices.Index(points, "verified")-1)
	f.Chmod("edited", 0o700)
	f.do("recover")
	assert.Equal(t, "-rwx------ edited\n"+lines, f.Files()["edited"])
}
