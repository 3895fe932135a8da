//go:build unix

package builtin

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// lingering is a command that leaves a descendant in a process group of its own, holding the pipe "held" open.
const lingering = `exec 3>held; set -m; (sleep 600 &); echo started; `

// watchDescendants returns a check that no process holds that pipe any more.
func (f *fixture) watchDescendants() (gone func() bool) {
	require.NoError(f.t, syscall.Mkfifo(f.Path("held"), 0o600))
	pipe, err := syscall.Open(f.Path("held"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = syscall.Close(pipe) })
	return func() bool {
		_, err := syscall.Read(pipe, make([]byte, 1))
		return err == nil // the end of the file, as against "try again"
	}
}

// startLingeringJob returns once the job's descendant is there.
func (f *fixture) startLingeringJob() {
	require.NoError(f.t, syscall.Mkfifo(f.Path("ready"), 0o600))
	require.Contains(f.t, f.ok("shell", "command", lingering+"echo >ready; sleep 600", "background", true), "Running as job 1")
	f.Read("ready")
}

func TestACommandsOutputAndExitCode(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, f.Dir+"\nerr\nout\nError: exit code 3.", f.refused("shell", "command", "pwd; echo err >&2; echo out; exit 3"))
	assert.Equal(t, 3, *f.sink.Calls()[0].ExitCode)
	assert.Equal(t, api.ToolExecute, f.sink.Asked()[0].Kind)
	assert.Equal(t, "(no output)", f.ok("shell", "command", "cat"), "there is no input to wait for")
	assert.Contains(t, strings.ToLower(f.refused("shell", "command", "if then")), "syntax error")
	assert.Equal(t, "red\n100%\n\uFFFD", f.ok("shell", "command", `printf '\033[31mred\033[0m\r\n1%%\r100%%\n\377'`))
	assert.Contains(t, f.refused("shell", "command", "echo \x00"), "could not be started")

	t.Setenv("PATH", "")
	assert.Equal(t, "bare\n", f.ok("shell", "command", "echo bare"))
}

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	f := newFixture(t)
	output := f.ok("shell", "command", "echo first; yes | head -c 3000000; echo last")
	assert.Regexp(t, `^first\n[y\n]+\[\d+ bytes left out\][y\n]+last\n$`, output)
	assert.Less(t, len(output), maxOutput+footerBytes)
	assert.InDelta(t, 512<<10, len(f.sink.Calls()[0].Output), footerBytes)
}

func TestNothingOutlivesACommand(t *testing.T) {
	t.Run("that exits", func(t *testing.T) {
		f := newFixture(t)
		gone := f.watchDescendants()
		assert.Contains(t, f.ok("shell", "command", lingering), "started")
		assert.True(t, gone())
	})
	t.Run("that times out", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		gone := f.watchDescendants()
		assert.Contains(t, f.refused("shell", "command", lingering+"sleep 600", "timeout_seconds", 1), "ended after 1s")
		assert.True(t, gone())
	})
	t.Run("that is stopped once its output shows", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		gone := f.watchDescendants()
		ctx, cancel := context.WithCancel(t.Context())
		f.sink.Seen = func(update harness.Update) {
			if call, ok := update.(harness.ToolCall); ok && call.Status == api.ToolRunning && strings.Contains(call.Output, "started") {
				assert.False(t, gone())
				cancel()
			}
		}
		outcome, err := f.try(ctx, harness.Message{Text: "Go."}, replies(use("shell", "command", lingering+"sleep 600")))
		require.NoError(t, err)
		assert.True(t, outcome.Cancelled)
		assert.True(t, gone())
	})
}

func TestABackgroundJobLastsUntilItIsEnded(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"by the model": func(f *fixture) { assert.Contains(f.t, f.ok("job", "action", "stop", "id", 1), "Job 1 was ended") },
		"by Close":     func(f *fixture) { f.session.Close() },
		"by a stop": func(f *fixture) {
			ctx, cancel := context.WithCancel(f.t.Context())
			_, err := f.try(ctx, harness.Message{Text: "Go."}, hangs("", cancel))
			require.NoError(f.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			gone := f.watchDescendants()
			f.startLingeringJob()
			assert.Contains(t, f.ok("job", "action", "list"), "Job 1 is running")
			assert.False(t, gone())
			end(f)
			assert.True(t, gone())
		})
	}
}

func TestABackgroundJobsOutputIsReadOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	require.NoError(t, syscall.Mkfifo(f.Path("input"), 0o600))
	output := f.ok("shell", "command", "echo one; cat input; exit 4", "background", true)
	input, err := os.OpenFile(f.Path("input"), os.O_WRONLY, 0)
	require.NoError(t, err)
	output += f.ok("job", "action", "read", "id", 1)
	_, err = io.WriteString(input, "two\n")
	require.NoError(t, err)
	require.NoError(t, input.Close())

	output += f.ok("job", "action", "read", "id", 1, "wait_seconds", 60)
	assert.Equal(t, 1, strings.Count(output, "one\n"))
	assert.Contains(t, output, "two\n\n[Job 1 ended with exit code 4.]")
	assert.Contains(t, f.refused("job", "action", "read", "id", 1), "no job 1")
}
