package acp

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// running reports on the process whose PID is in a file.
func (f *fixture) running(pidFile string) bool {
	pid, err := os.ReadFile(f.path(pidFile))
	require.NoError(f, err)
	if stat, err := os.ReadFile("/proc/" + string(pid) + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	return exec.Command("sh", "-c", "kill -0 "+string(pid)).Run() == nil
}

func TestStartFailures(t *testing.T) {
	for name, c := range map[string]struct {
		spoil           func(*fixture)
		code            api.Code
		message, output string
	}{
		"missing command": {func(f *fixture) { f.config.Command = []string{f.path("absent")} }, api.CodeHarnessMissing, "absent", ""},
		"missing folder":  {func(f *fixture) { f.dir = f.path("gone") }, api.CodeNeedsRepair, "gone", ""},
		"exits at once":   {withFlag("-exit"), api.CodeHarnessFailed, "exit status 2", "scripted exit"},
		"logged out":      {withFlag("-logged-out"), api.CodeHarnessLogin, "Run scripted login.", "Authentication required"},
		"not ACP": {func(f *fixture) { f.config.Command = []string{"sh", "-c", "echo usage: tool"} },
			api.CodeHarnessFailed, "exit status 0", "usage: tool"},
		"never answers": {func(f *fixture) { withFlag("-silent")(f); f.config.limits.greeting = 200 * time.Millisecond },
			api.CodeHarnessFailed, "did not answer initialize", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.spoil(f)
			failure := f.failure(f.tryStart("earlier"), c.code)
			assert.Contains(t, failure.Message, c.message)
			assert.Equal(t, c.output, failure.Output)
		})
	}
}

func withFlag(flag string) func(*fixture) {
	return func(f *fixture) { f.config.Command = append(f.config.Command, flag) }
}

func TestStartCanBeCancelled(t *testing.T) {
	f := newFixture(t, "-silent")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Start(ctx, f.config, harness.Spec{Dirs: []string{f.dir}})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestNoiseIsShownOnce(t *testing.T) {
	f := started(t, "-banner")
	f.play("noise more", "say Hello")
	assert.Equal(t, "Hello", f.sink.Reply())
	assert.Equal(t, []string{"Scripted printed text that is not ACP, which was ignored:\nWelcome to the scripted agent!\n{\"level\":\"info\"}"}, f.notices())
}

func TestCrashKeepsWhatWasSaidAndLeavesNothing(t *testing.T) {
	f := started(t)
	_, err := f.tryPlay(t.Context(), "spawn child", "chunks 2000", "crash")
	failure := f.failure(err, api.CodeHarnessFailed)
	assert.Contains(t, failure.Message, "exit status 3")
	assert.Equal(t, "scripted crash", failure.Output)
	assert.True(t, strings.HasSuffix(f.sink.Reply(), " 2000 "))
	<-f.session.Done()
	assert.False(t, f.running("child"))
	_, err = f.tryPlay(t.Context(), "say again")
	assert.Equal(t, failure, err)
}

func TestErrorsLeaveTheSessionUsable(t *testing.T) {
	f := started(t)
	for step, code := range map[string]api.Code{
		"fail Bad request": api.CodeHarnessFailed, "logged-out": api.CodeHarnessLogin, "fail Invalid API key": api.CodeHarnessLogin,
	} {
		_, err := f.tryPlay(t.Context(), step)
		assert.True(t, api.HasCode(err, code), "%s: %v", step, err)
		f.play("say fine")
	}
}

func TestCancelKeepsTheSession(t *testing.T) {
	f := started(t)
	f.stopAfter()
	f.play("say again")
	assert.Equal(t, "again", f.sink.Reply())
}

func TestCancelAnswersOpenApprovals(t *testing.T) {
	f := started(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.sink.Decide = func(ctx context.Context, _ harness.ToolCall) api.Decision {
		cancel()
		<-ctx.Done()
		return api.DecisionApproved // too late
	}
	outcome, err := f.tryPlay(ctx, "write a.txt one")
	require.NoError(t, err)
	assert.True(t, outcome.Cancelled)
	assert.NoFileExists(t, f.path("a.txt"))
	f.play("say again")
}

func TestHarnessThatIgnoresCancelIsEnded(t *testing.T) {
	f := newFixture(t)
	f.config.limits.cancel = 100 * time.Millisecond
	f.start("").stopAfter("ignore-cancel", "pid agent", "spawn child")
	assert.False(t, f.running("agent"))
	assert.False(t, f.running("child"))
	assert.Regexp(t, "did not stop", f.notices())
}

func TestCommandsThatOutliveCancelAreEnded(t *testing.T) {
	f := started(t)
	f.play("spawn earlier")
	f.stopAfter("pid agent")
	assert.True(t, f.running("agent") && f.running("earlier"), "a turn that left nothing ends nothing")
	f.stopAfter("spawn child")
	assert.False(t, f.running("child"))
	<-f.session.Done()
}

func TestCloseEndsDescendants(t *testing.T) {
	f := started(t)
	f.play("spawn child")
	require.True(t, f.running("child"))
	f.session.Close()
	assert.False(t, f.running("child"))
}

func TestUpdatesBetweenTurnsReachTheSink(t *testing.T) {
	f := newFixture(t)
	// A second writer on the program's stdout speaks when it is told to, after some noise on the same line.
	const late = `Loading... {"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"plan"}}}`
	f.config.Command = append([]string{"sh", "-c", `(until [ -e now ]; do sleep 0.02; done; echo "$0") & exec "$@"`, late}, f.config.Command...)
	planned := make(chan struct{})
	f.sink.Seen = func(update harness.Update) {
		if _, ok := update.(harness.Plan); ok {
			close(planned)
		}
	}
	f.start("").play("say first")
	require.NoError(t, os.WriteFile(f.path("now"), nil, 0o600))
	<-planned
	assert.Regexp(t, "Loading", f.notices())
}
