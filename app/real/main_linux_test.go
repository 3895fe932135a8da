// Package real tests the built window against the built daemon. Run it with make test-real.
package real

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

const title = "Spinney"

var welcome = window.Role("heading", "Welcome to Spinney")

func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	isolate.Main(m)
}

// user has a desktop, and has never run Spinney.
type user struct {
	t       *testing.T
	desktop *window.Desktop
	program string
	home    string // SPINNEY_HOME
	bin     string // first on the PATH
	env     []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	program, err := filepath.Abs("../../build/bin/spinney-desktop")
	require.NoError(t, err)
	// Not t.TempDir, whose removal would race with WebKit's dying helpers. isolate.Main removes it.
	top, err := os.MkdirTemp("", "u")
	require.NoError(t, err)
	u := &user{t: t, desktop: window.NewDesktop(t), program: program, home: filepath.Join(top, "spinney"), bin: t.TempDir()}
	u.env = []string{"HOME=" + top, "SPINNEY_HOME=" + u.home, "PATH=" + u.bin + ":" + os.Getenv("PATH"), "SPINNEY_DEMO_PACE=0"}
	t.Cleanup(u.stopDaemon)
	return u
}

func (u *user) open(args ...string) *window.Window {
	u.t.Helper()
	return u.desktop.Open(u.program, u.env, args...)
}

// openDemo opens the window on the demo's first agent.
func (u *user) openDemo() *window.Window {
	u.t.Helper()
	w := u.open()
	w.Click(window.Role("button", "Try the demo"))
	waitForDemo(w)
	w.Click(window.Role("link", "Rate limit checkout"))
	w.WaitFor(window.Text("perAccount := limit.New"))
	return w
}

// Rows move until their agents have settled, and a click could land on the wrong one.
func waitForDemo(w *window.Window) {
	w.WaitFor(window.Text("Ready for review · 4"))
	w.WaitFor(window.Text("Needs you · 1"))
}

// daemon connects to a daemon that must already be running.
func (u *user) daemon() *client.Client {
	u.t.Helper()
	c, err := client.Connect(u.t.Context(), client.Options{Home: u.home})
	require.NoError(u.t, err)
	u.t.Cleanup(c.Close)
	return c
}

func (u *user) daemonPID() int {
	u.t.Helper()
	daemon, err := u.daemon().Daemon(u.t.Context())
	require.NoError(u.t, err)
	return daemon.PID
}

func (u *user) stopDaemon() {
	c, err := client.Connect(context.Background(), client.Options{Home: u.home})
	if errors.Is(err, client.ErrNotRunning) {
		return
	}
	require.NoError(u.t, err)
	require.NoError(u.t, c.StopDaemon(context.Background()))
}
