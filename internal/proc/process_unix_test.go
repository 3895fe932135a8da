//go:build unix

package proc

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary stand in for a descendant. It prints its PID once it is in place.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		os.Exit(m.Run())
	}
	switch os.Args[1] {
	case "escape", "daemon":
		_, _ = syscall.Setsid()
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
	}
	fmt.Println(os.Getpid())
	time.Sleep(time.Hour)
}

// startScript runs a script in which $0 is the stand-in, and reads count PIDs from it.
func startScript(t *testing.T, tracker *Tracker, script string, count int) (*Process, []int) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	p, err := tracker.Start(Command{Args: []string{"/bin/sh", "-c", script, self}, Dir: t.TempDir(), Env: []string{"PATH=/usr/bin:/bin"}})
	require.NoError(t, err)
	t.Cleanup(func() { p.Kill(); _ = p.Stdout.Close() })
	lines := bufio.NewScanner(p.Stdout)
	var pids []int
	for range count {
		require.True(t, lines.Scan(), p.StderrTail())
		pid, err := strconv.Atoi(lines.Text())
		require.NoError(t, err)
		row, _ := lookUp(pid)
		t.Cleanup(func() { row.signal(syscall.SIGKILL) })
		pids = append(pids, pid)
	}
	return p, pids
}

func living(pids []int) (alive []int) {
	for _, pid := range pids {
		if _, ok := lookUp(pid); ok {
			alive = append(alive, pid)
		}
	}
	return alive
}

func TestEndReachesEveryDescendant(t *testing.T) {
	for name, script := range map[string]string{
		"in another session":              `"$0" escape & read x`,
		"orphaned in another session":     `("$0" escape &); read x`,
		"orphaned with no environment":    `(env -i "$0" stay &); read x`,
		"elsewhere with no environment":   `env -i "$0" escape & read x`,
		"deaf to stdin and to the signal": `exec "$0" stubborn`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			tracker := NewTracker(dir)
			p, pids := startScript(t, tracker, script, 1)
			_, bystanders := startScript(t, NewTracker(t.TempDir()), `exec "$0" stay`, 1)
			p.End()
			assert.Empty(t, living(pids))
			assert.Equal(t, bystanders, living(bystanders))
			records, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Empty(t, records)
		})
	}
}

func TestEndClosesStdinFirst(t *testing.T) {
	p, _ := startScript(t, NewTracker(t.TempDir()), `read x; echo saved; echo bye >&2; exit 7`, 0)
	p.End()
	out, err := io.ReadAll(p.Stdout)
	require.NoError(t, err)
	assert.Equal(t, "saved\n", string(out))
	assert.Equal(t, 7, p.Status().ExitCode())
	assert.Equal(t, "bye", p.StderrTail())
}

func TestChildInheritsNothing(t *testing.T) {
	p, err := NewTracker(t.TempDir()).Start(Command{Args: []string{"/usr/bin/env"}})
	require.NoError(t, err)
	defer p.End()
	out, err := io.ReadAll(p.Stdout)
	require.NoError(t, err)
	assert.Regexp(t, `^SPINNEY_PROCESS=\w+\n$`, string(out))
}

func TestDaemonStartedByAToolIsSpared(t *testing.T) {
	p, pids := startScript(t, NewTracker(t.TempDir()), `ln -s "$0" spinney; ./spinney daemon run & read x`, 1)
	p.End()
	assert.Equal(t, pids, living(pids))
}

func TestLeftoversAreEndedByTheNextTracker(t *testing.T) {
	dir := t.TempDir()
	first := NewTracker(dir)
	_, pids := startScript(t, first, `("$0" escape &); exec env -i "$0" stay`, 2)

	ended, err := first.EndLeftovers()
	require.NoError(t, err)
	assert.Zero(t, ended, "its own children are not leftovers")

	ended, err = NewTracker(dir).EndLeftovers()
	require.NoError(t, err)
	assert.Equal(t, 2, ended)
	assert.Empty(t, living(pids))
}

func TestStrangerWithARecordedPIDIsSpared(t *testing.T) {
	stranger := exec.Command("sleep", "3600")
	stranger.SysProcAttr = detached()
	require.NoError(t, stranger.Start())
	t.Cleanup(func() { _ = stranger.Process.Kill(); _ = stranger.Wait() })
	dir := t.TempDir()
	stale, err := json.Marshal(record{PID: stranger.Process.Pid, Started: "long ago"})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "STALE.child"), stale, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "TORN.child"), stale[:5], 0o600))

	ended, err := NewTracker(dir).EndLeftovers()
	require.NoError(t, err)
	assert.Zero(t, ended)
	assert.Len(t, living([]int{stranger.Process.Pid}), 1)
	assert.NoFileExists(t, filepath.Join(dir, "TORN.child"))
}

func TestTailKeepsTheEnd(t *testing.T) {
	var tail Tail
	_, _ = tail.Write([]byte(strings.Repeat("é", tailBytes)))
	_, _ = tail.Write([]byte("end"))
	assert.Equal(t, strings.Repeat("é", (tailBytes-3)/2)+"end", tail.String())
}
