//go:build unix

package terminal

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

func poolIn(t *testing.T, dir string) *Pool {
	pool := NewPool(Options{Tracker: proc.NewTracker(filepath.Join(dir, "processes")), Dir: dir})
	pool.answerPatience = time.Minute
	t.Cleanup(pool.Close)
	return pool
}

func open(t *testing.T) *Terminal {
	t.Parallel()
	terminal, err := poolIn(t, t.TempDir()).Open(Spec{AgentID: "a", Purpose: api.TerminalShell})
	require.NoError(t, err)
	return terminal
}

func run(t *testing.T, terminal *Terminal, script string) *Program {
	program, err := terminal.Run(Command{Args: Script(script), Dir: terminal.pool.opts.Dir, Env: []string{"PATH=" + os.Getenv("PATH")}})
	require.NoError(t, err)
	return program
}

type screen struct {
	*Viewer
	t      *testing.T
	output string
	resets int
}

func view(t *testing.T, terminal *Terminal) *screen {
	viewer, err := terminal.Attach()
	require.NoError(t, err)
	t.Cleanup(viewer.Detach)
	return &screen{Viewer: viewer, t: t}
}

func (s *screen) until(text string) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for !strings.Contains(s.output, text) {
		frame, err := s.Next(ctx)
		require.NoError(s.t, err, "waiting for %q in %q", text, s.output[max(0, len(s.output)-500):])
		if s.output += string(frame.Output); frame.Message != nil && frame.Message.Kind == api.TerminalReset {
			s.output, s.resets = "", s.resets+1
		}
	}
}

func TestViewersShareInputOutputAndSize(t *testing.T) {
	terminal := open(t)
	program := run(t, terminal, `read word; echo "got $word at $(stty size)"; exit 3`)
	first, second := view(t, terminal), view(t, terminal)
	first.Resize(api.TerminalSize{Columns: 61, Rows: 17})
	require.NoError(t, second.Type([]byte("日\x7f本\r")))
	first.until("got 本 at 17 61")
	second.until("got 本 at 17 61")
	assert.Equal(t, api.TerminalExit{Code: 3}, program.Exit())

	run(t, terminal, "echo again")
	first.until("again")
	assert.Contains(t, first.output, "got 本", "the output outlasts its program")
	terminal.Close()
	var err error
	for err == nil {
		_, err = first.Next(t.Context())
	}
	assert.ErrorIs(t, err, io.EOF)
	assert.Empty(t, terminal.pool.Of("a"))
}

func TestAQueryIsAnsweredOnce(t *testing.T) {
	terminal := open(t)
	const ask = `printf '\033[6n'; head -c 6 | tr '\033' E; echo .; `
	program := run(t, terminal, "stty raw -echo; "+ask+"head -c 1; "+ask)
	require.Eventually(t, func() bool { return strings.Contains(program.Text(), "E[1;1R.") }, time.Minute, 5*time.Millisecond, "the daemon answers when nobody looks")

	idle, typist := view(t, terminal), view(t, terminal)
	typist.until("E[1;1R.")
	assert.NotContains(t, typist.output, "\x1b[6n", "a replay asks nothing again")
	require.NoError(t, typist.Type([]byte("x")))
	typist.until("\x1b[6n")
	require.NoError(t, typist.Type([]byte("\x1b[7;9R")))
	idle.until("E[7;9R.")
	assert.NotContains(t, idle.output, "\x1b[6n")
}

func TestAViewerThatDoesNotAnswerKeepsNoProgramWaiting(t *testing.T) {
	terminal := open(t)
	const ask = `printf '\033[6n'; head -c 6 | tr '\033' E; echo .; `
	program := run(t, terminal, "stty raw -echo; echo ready; head -c 1; "+ask+"head -c 1; "+ask+"head -c 1; echo :")
	gone, stuck := view(t, terminal), view(t, terminal)
	gone.until("ready")
	require.NoError(t, gone.Type([]byte("a")))
	gone.until("\x1b[6n")
	gone.Detach()
	stuck.until("aE[1;1R.")

	terminal.mu.Lock()
	terminal.pool.answerPatience = 200 * time.Millisecond
	terminal.mu.Unlock()
	require.NoError(t, stuck.Type([]byte("b")))
	require.Eventually(t, func() bool { return strings.Contains(program.Text(), "bE[1;1R.") }, time.Minute, 5*time.Millisecond)
	require.NoError(t, stuck.Type([]byte("\x1b[I")), "no program has asked about the focus")
	require.NoError(t, stuck.Type([]byte("c")))
	assert.Zero(t, program.Exit().Code)
	assert.Contains(t, program.Text(), "c:")
}

func TestAnAnswerThatComesLateIsNotTyped(t *testing.T) {
	asker := &Program{keyboard: newKeyboard()}
	ask := func(qs *queries) {
		qs.unsent = append(qs.unsent, &query{program: asker, data: []byte("\x1b[6n")})
		require.NotNil(t, qs.nextQuery(0, asker))
	}
	var qs queries
	ask(&qs)
	qs.passOnQueries()
	ask(&qs)
	assert.Equal(t, "\x1b[2;2Rx", string(qs.withoutLateAnswers([]byte("\x1b[9;9R\x1b[2;2Rx"), asker)))
	ask(&qs)
	assert.Empty(t, qs.withoutLateAnswers([]byte("\x1b[3;3R"), &Program{}), "another program runs by now")
}

func TestAFloodLeavesASlowViewerBehind(t *testing.T) {
	terminal := open(t)
	program := run(t, terminal, `echo start; read go; head -c 3000000 /dev/zero | tr '\0' x; echo; echo over`)
	slow := view(t, terminal)
	slow.until("start")
	require.NoError(t, slow.Type([]byte("\r")))
	assert.Zero(t, program.Exit().Code, "nobody read it")
	slow.until("over")
	assert.Equal(t, 2, slow.resets)
	assert.Less(t, len(slow.output), maxScrollbackBytes+3*pageBytes)
}

func TestAFullScreenProgramRedrawsForAReplayThatIsCut(t *testing.T) {
	terminal := open(t)
	program := run(t, terminal, `trap 'echo redrawn' WINCH; printf '\033[?1049h'; head -c 1300000 /dev/zero | tr '\0' x; echo drawn; while :; do sleep 0.05; done`)
	require.Eventually(t, func() bool { return strings.HasSuffix(program.Text(), "drawn\n") }, time.Minute, 50*time.Millisecond)
	late := view(t, terminal)
	late.until("redrawn")
	assert.True(t, strings.HasPrefix(late.output, "\x1b[?1049h"))
}

func TestInputForAProgramThatDoesNotReadIsBounded(t *testing.T) {
	terminal := open(t)
	program := run(t, terminal, "stty raw -echo; echo ready; exec sleep 600")
	viewer := view(t, terminal)
	viewer.until("ready")
	var err error
	for typed := 0; err == nil && typed < 6; typed++ {
		err = viewer.Type(make([]byte, 1<<20))
	}
	assert.True(t, api.HasCode(err, api.CodeTooLarge))
	program.End("Enough.")
	assert.Equal(t, api.TerminalExit{Code: 129, Signal: "SIGHUP", Reason: "Enough."}, program.Exit())
}

// It is not parallel, since it changes the whole process.
func TestAProgramHearsSignalsThatTheDaemonWasStartedDeafTo(t *testing.T) {
	terminal, err := poolIn(t, t.TempDir()).Open(Spec{AgentID: "a", Purpose: api.TerminalShell})
	require.NoError(t, err)
	for name, deaf := range map[string]syscall.Signal{"HUP": syscall.SIGHUP, "INT": syscall.SIGINT} {
		signal.Ignore(deaf)
		assert.Equal(t, "SIG"+name, run(t, terminal, "kill -"+name+" $$").Exit().Signal)
	}
}

func TestOnlyAnAgentsOwnOutputIsKeptForTheNextDaemon(t *testing.T) {
	shell := open(t)
	dir := shell.pool.opts.Dir
	own, err := shell.pool.OfAgent("a")
	require.NoError(t, err)
	run(t, shell, "echo secret").Exit()
	run(t, own, "echo result; exit 2").Exit()
	saved, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	assert.Equal(t, []string{filepath.Join(dir, "a.json")}, saved)

	own, err = poolIn(t, dir).OfAgent("a")
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, own.WriteText(t.Context(), &text, true))
	assert.Equal(t, "result\n", text.String())
	assert.Equal(t, &api.TerminalExit{Code: 2}, own.Describe().Exit)
}

func TestAProgramAfterACrashStartsInPlainModes(t *testing.T) {
	pool := open(t).pool
	crashed, err := pool.OfAgent("a")
	require.NoError(t, err)
	run(t, crashed, `printf '\033[?1049;1003;2004hpicture'; exec sleep 600`)
	view(t, crashed).until("picture")
	crashed.Save()

	own, err := poolIn(t, pool.opts.Dir).OfAgent("a")
	require.NoError(t, err)
	assert.True(t, own.scrollback.modes.fullScreen(), "its last picture is shown")
	own.Say("$ one\ntwo")
	assert.False(t, run(t, own, "exec sleep 600").TakesPastes())
	screen := view(t, own)
	screen.until("two")
	assert.Regexp(t, `(?s)\?1049l.*\?1003l.*\$ one\S*\r\n\S*two`, screen.output)
}

func TestAShellIsNeverTakenFromTheRepository(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("shell", []byte("#!/bin/sh\n"), 0o700))
	_, err := Shell([]string{"./shell"})
	assert.True(t, api.HasCode(err, api.CodeBadSettings))
}
