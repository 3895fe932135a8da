package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

type terminalScreen struct {
	w      *world
	viewer *client.TerminalViewer
	unread string
}

func (w *world) viewTerminal(id string) *terminalScreen {
	viewer := must(w.c.AttachTerminal(w.Ctx, id))(w.t)
	w.t.Cleanup(viewer.Close)
	return &terminalScreen{w: w, viewer: viewer}
}

// answer types a line, and returns the first group of a pattern in the output that follows.
func (s *terminalScreen) answer(line, pattern string) string {
	s.w.t.Helper()
	require.NoError(s.w.t, s.viewer.Type(s.w.Ctx, []byte(line+"\r")))
	for {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(s.unread); found != nil {
			s.unread = ""
			return found[1]
		}
		output, _, err := s.viewer.Next(s.w.Ctx)
		require.NoError(s.w.t, err, s.unread)
		s.unread += string(output)
	}
}

// leaveStraggler starts a process that ignores a hang-up and has left the terminal's session.
func (s *terminalScreen) leaveStraggler() (isRunning func() bool) {
	pid := s.answer(program(s.w.t, "setsid")+` sh -c 'trap "" HUP; echo "pid $$."; exec sleep 600' &`, `pid (\d+)\.`)
	return func() bool {
		command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		return len(command) > 0
	}
}

func (w *world) usePlainShell() {
	settings := scriptedSettings(w.t)
	settings["terminalShell"] = []string{"sh"}
	w.WriteSettings(settings)
}

func (w *world) terminalText(id string) string {
	output := must(w.c.TerminalOutput(w.Ctx, id, false))(w.t)
	defer func() { _ = output.Close() }()
	return string(must(io.ReadAll(output))(w.t))
}

func TestAShellFollowsItsCheckoutAndLeavesNothingRunning(t *testing.T) {
	w := newWorld(t)
	w.usePlainShell()
	agent := w.finish("write a.txt a")
	checkout := agent.Checkouts[0]
	_, err := w.c.OpenTerminal(w.Ctx, agent.ID, api.OpenTerminal{Root: "/"})
	requireCode(t, api.CodeInvalid, err)
	shell := must(w.c.OpenTerminal(w.Ctx, agent.ID, api.OpenTerminal{}))(t)
	screen := w.viewTerminal(shell.ID)
	const where, found = `echo "in:$PWD:$SPINNEY_PORT"`, `in:(/.*)\r`
	assert.Equal(t, fmt.Sprint(checkout.Path, ":", checkout.Port), screen.answer(where, found))

	endedBy := func(reason string, change func()) {
		t.Helper()
		isRunning := screen.leaveStraggler()
		change()
		output := must(w.c.TerminalOutput(w.Ctx, shell.ID, true))(t)
		must(io.ReadAll(output))(t)
		require.NoError(t, output.Close())
		assert.False(t, isRunning(), reason)
		assert.Contains(t, must(w.c.Terminal(w.Ctx, shell.ID))(t).Exit.Reason, reason)
		must(w.c.RestartTerminal(w.Ctx, shell.ID))(t)
	}
	endedBy("archived", func() { must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Archived: new(true)}))(t) })
	endedBy("discard", func() {
		must(w.c.Discard(w.Ctx, agent.ID))(t)
		_, err := w.c.RestartTerminal(w.Ctx, shell.ID)
		requireCode(t, api.CodeRefused, err)
		w.Run("restore", agent.ID)
	})
	must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Archived: new(false)}))(t)
	endedBy("moved", func() { must(w.c.Promote(w.Ctx, agent.ID))(t) })
	assert.Contains(t, screen.answer(where, found), checkout.Root+":")

	isRunning := screen.leaveStraggler()
	w.Run("terminal", "close", shell.ID)
	assert.False(t, isRunning())
	assert.Empty(t, must(w.c.Terminals(w.Ctx, agent.ID))(t).Terminals)

	isRunning = w.viewTerminal(must(w.c.OpenTerminal(w.Ctx, agent.ID, api.OpenTerminal{}))(t).ID).leaveStraggler()
	require.NoError(t, syscall.Kill(must(w.c.Daemon(w.Ctx))(t).PID, syscall.SIGKILL))
	assert.True(t, isRunning())
	w.c = w.Connect()
	must(w.c.Terminals(w.Ctx, ""))(t)
	assert.False(t, isRunning(), "the next daemon ends it")
}

func TestTheTerminalSocketNeedsATokenAndAKnownOrigin(t *testing.T) {
	w := newWorld(t)
	agent := w.expect(w.startWith(api.StartAgent{Harness: api.HarnessTerminal, Prompt: "true"}).ID, api.StatusDone)
	url := must(w.c.Daemon(w.Ctx))(t).URL + "/v1/terminals/" + agent.ID + "/socket"
	status := func(origin, token string) int {
		//nolint:bodyclose // the library closes it
		conn, response, err := websocket.Dial(w.Ctx, url, &websocket.DialOptions{
			HTTPHeader: http.Header{"Origin": {origin}}, Subprotocols: []string{api.TerminalProtocol, api.TerminalTokenPrefix + token},
		})
		if err == nil {
			assert.Equal(t, api.TerminalProtocol, conn.Subprotocol(), "the token is not sent back")
			require.NoError(t, conn.CloseNow())
		}
		return response.StatusCode
	}
	assert.Equal(t, http.StatusSwitchingProtocols, status("wails://wails", w.c.Token()))
	assert.Equal(t, http.StatusUnauthorized, status("wails://wails", "wrong"))
	assert.Equal(t, http.StatusUnauthorized, status("wails://wails", ""))
	assert.Equal(t, http.StatusForbidden, status("http://127.0.0.1:3000", w.c.Token()))
}

func TestTheTerminalCommandAttachesResizesAndDetaches(t *testing.T) {
	w := newWorld(t)
	w.usePlainShell()
	agent := w.finish("say hello")
	size := program(t, "stty") + " size"
	attach := func(use func(tty *os.File, expect func(string))) {
		cmd := w.Command("terminal", agent.ID)
		tty := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 21, Cols: 90}))(t)
		defer func() { _ = tty.Close() }()
		lines := bufio.NewScanner(tty)
		use(tty, func(text string) {
			for lines.Scan() {
				if strings.Contains(lines.Text(), text) {
					return
				}
			}
			require.FailNow(t, "it did not print "+text)
		})
		require.NoError(t, cmd.Wait())
	}
	attach(func(tty *os.File, expect func(string)) {
		must(tty.WriteString(size + "\r"))(t)
		expect("21 90")
		require.NoError(t, pty.Setsize(tty, &pty.Winsize{Rows: 33, Cols: 70}))
		must(tty.WriteString(`until [ "$(` + size + `)" != "21 90" ]; do sleep 0.05; done; ` + size + "\r"))(t)
		expect("33 70")
		must(tty.WriteString("\x1d"))(t)
		expect("Detached.")
	})
	assert.Contains(t, w.Run("terminal", "list"), "running")
	attach(func(tty *os.File, expect func(string)) {
		expect("33 70")
		must(tty.WriteString("exit 4\r"))(t)
		expect("exited with code 4")
	})
}

func TestAScriptIsAnAgentWithCheckpointsAndKeptOutput(t *testing.T) {
	w := newWorld(t)
	agent := w.startWith(api.StartAgent{Harness: api.HarnessTerminal, Prompt: "echo one > one.txt; echo $((6*7))"})
	assert.Contains(t, w.Run("terminal", "log", "--follow", agent.ID), "\n42", "it waits for the program to start")
	agent = w.expect(agent.ID, api.StatusDone)
	dir := agent.Checkouts[0].Path
	assert.True(t, agent.Terminal)
	assert.Equal(t, 1, agent.Checkouts[0].Changes.Files)
	w.send(agent.ID, "echo two > two.txt; exit 3")
	assert.Contains(t, w.expect(agent.ID, api.StatusFailed).Error.Message, "code 3")

	w.Run("rewind", agent.ID, "1")
	assert.NoFileExists(t, filepath.Join(dir, "two.txt"))
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	assert.Contains(t, w.terminalText(agent.ID), "\n42\n")

	w.Run("apply", agent.ID)
	assert.FileExists(t, filepath.Join(w.repo.Dir, "one.txt"))

	w.send(agent.ID, "echo theirs > one.txt")
	w.expect(agent.ID, api.StatusDone)
	require.NoError(t, os.WriteFile(w.repo.Path("one.txt"), []byte("mine\n"), 0o600))
	_, err := w.c.Resolve(w.Ctx, agent.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "runs each message as a command", "Spinney's own prose must not reach a shell")
	assert.Equal(t, "theirs\n", string(must(os.ReadFile(filepath.Join(dir, "one.txt")))(t)))
	must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Harness: new("scripted")}))(t)
	_, err = w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Harness: new(api.HarnessTerminal)})
	requireCode(t, api.CodeRefused, err)

	saved := filepath.Join(w.Dir, "terminals", agent.ID+".json")
	w.Run("discard", agent.ID)
	w.Run("gc")
	assert.FileExists(t, saved, "it can still be restored whole")
	w.Run("gc", "--empty-trash")
	assert.NoFileExists(t, saved)
	assert.Empty(t, must(w.c.Terminals(w.Ctx, agent.ID))(t).Terminals)
}

func TestAnInteractiveAgentHasTurnsAndLeavesTheOldFolder(t *testing.T) {
	w := newWorld(t)
	const program = `printf '\033[?2004h'; while read -r name; do echo made > "$name"; echo "made $name in $$."; done`
	agent := w.expect(w.startWith(api.StartAgent{Harness: api.HarnessTerminal, Prompt: program}).ID, api.StatusDone)
	assert.Equal(t, program, agent.Program)

	pid := w.viewTerminal(agent.ID).answer("typed.txt", `made typed.txt in (\d+)\.`)
	agent = w.until(agent.ID, func(a api.Agent) bool { return a.Turns == 2 && a.Status == api.StatusDone })
	assert.Equal(t, 1, agent.Checkouts[0].Changes.Files)
	assert.Contains(t, w.Run("diff", agent.ID, "--scope", "turn"), "typed.txt", "the first checkpoint came before the edit")

	must(w.c.Promote(w.Ctx, agent.ID))(t)
	_, err := os.Stat("/proc/" + pid)
	assert.True(t, errors.Is(err, os.ErrNotExist))
	assert.FileExists(t, filepath.Join(w.repo.Dir, "typed.txt"))
}

func TestATerminalAgentRunsInTheSandboxAndAsksInItsTerminal(t *testing.T) {
	w := newWorld(t)
	line := fmt.Sprintf(`printf 'Name? '; read name; echo > "$name"; echo > %q/"$name"`, w.repo.Dir)
	agent := w.expect(w.startWith(api.StartAgent{Harness: api.HarnessTerminal, Prompt: line, Permissions: api.PermissionsAuto}).ID, api.StatusNeedsYou)
	assert.Equal(t, "Name?", agent.Activity)
	require.False(t, agent.Sandbox.Missing, agent.Sandbox.Detail)
	must(w.c.Send(w.Ctx, agent.ID, api.SendMessage{Text: "made", Steer: true}))(t)
	w.expect(agent.ID, api.StatusFailed)
	assert.FileExists(t, filepath.Join(agent.Checkouts[0].Path, "made"))
	assert.NoFileExists(t, filepath.Join(w.repo.Dir, "made"))
}
