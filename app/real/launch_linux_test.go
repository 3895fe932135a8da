package real

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestWindowStartsADaemonThatOutlivesIt(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	pid := u.daemonPID()

	w.Close()
	assert.Equal(t, pid, u.daemonPID(), "after closing")

	w = w.Reopen()
	w.WaitFor(welcome)
	w.Kill()
	assert.Equal(t, pid, u.daemonPID(), "after killing")

	w.Reopen().WaitFor(welcome)
}

func TestSecondLaunchRaisesTheFirstWindow(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	demo, err := u.daemon().Demo(t.Context())
	require.NoError(t, err)
	first, second := demo.Agents[0], demo.Agents[1]
	w.Minimise()

	output, err := u.desktop.Command(u.program, u.env, first.ID).CombinedOutput()
	require.NoError(t, err, string(output))
	w.WaitFor(window.Role("heading", first.Title))
	u.desktop.Focus(title)
	assert.Len(t, u.desktop.Windows(title), 1)

	w.Close()
	w.Reopen(second.ID).WaitFor(window.Role("heading", second.Title))
}

func TestNoDisplayGivesAdvice(t *testing.T) {
	u := newUser(t)
	cmd := exec.Command(u.program)
	cmd.Env = u.env
	output, _ := cmd.CombinedOutput()
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
	assert.Contains(t, string(output), "spinney open --print")
	assert.NotContains(t, string(output), "panic")
}
