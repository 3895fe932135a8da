package window

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/bus"
)

// Desktop is a virtual screen with a window manager and a session bus.
type Desktop struct {
	// Bus is the session bus's address.
	Bus string

	t       testing.TB
	home    string
	session []string
}

// NewDesktop starts a desktop that lasts as long as the test.
func NewDesktop(t testing.TB) *Desktop {
	t.Helper()
	d := &Desktop{t: t, home: t.TempDir(), Bus: bus.Start(t)}
	// Only the abstract socket is used. The files in /tmp/.X11-unix are shared with other
	// network namespaces, where the same display number may be somebody's real screen.
	display := startServer(t, d.tool(context.Background(), "Xvfb", "-displayfd", "3", "-screen", "0", "1600x1000x24",
		"-dpi", "96", "-noreset", "-nolisten", "tcp", "-nolisten", "unix"))

	d.session = []string{
		"DISPLAY=:" + display, "DBUS_SESSION_BUS_ADDRESS=" + d.Bus, "XDG_SESSION_TYPE=x11", "LANG=C.UTF-8",
		"NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "SPINNEY_GPU=off",
	}
	ready := filepath.Join(d.home, "ready")
	manager := d.tool(context.Background(), "openbox", "--sm-disable", "--startup", "touch ready")
	start(t, manager)
	poll(t, "the window manager", func() error {
		_, err := os.Stat(ready)
		return err
	})
	return d
}

// Command prepares a program to run on this desktop, with env and nothing from the test's own environment.
func (d *Desktop) Command(program string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.Concat(env, d.session)
	return cmd
}

// Type types text into whatever has the focus.
func (d *Desktop) Type(text string) {
	d.t.Helper()
	d.run("xdotool", "type", "--delay", "15", "--", text)
}

// Press presses keys in turn, by their X names, such as "Return" or "ctrl+n".
func (d *Desktop) Press(keys ...string) {
	d.t.Helper()
	d.run("xdotool", append([]string{"key", "--"}, keys...)...)
}

// Windows returns the IDs of the visible windows whose titles end like this.
func (d *Desktop) Windows(title string) []string {
	ids, _ := d.output("xdotool", "search", "--onlyvisible", "--name", endingIn(title)) // it fails when there are none
	return strings.Fields(ids)
}

// Focus waits for a window whose title ends like this, gives it the keyboard and returns its ID.
func (d *Desktop) Focus(title string) string {
	d.t.Helper()
	id := d.waitForWindow("--name", endingIn(title))
	d.run("xdotool", "windowactivate", "--sync", id)
	return id
}

// ChooseFolder answers the GTK folder dialog that has this title.
func (d *Desktop) ChooseFolder(title, path string) {
	d.t.Helper()
	d.Focus(title)
	// GTK completes names while the cursor is at the end, so the path goes in front of a character that is then deleted.
	d.Press("ctrl+l", "underscore", "Home")
	d.Type(path)
	d.Press("Delete")
	// The Open button does nothing until GTK has looked the folder up.
	poll(d.t, "the folder dialog to close", func() error {
		if len(d.Windows(title)) == 0 {
			return nil
		}
		d.Press("alt+o")
		return errors.New("it is still open")
	})
}

func (d *Desktop) waitForWindow(conditions ...string) (id string) {
	d.t.Helper()
	poll(d.t, "a window with "+strings.Join(conditions, " "), func() (err error) {
		id, err = d.output("xdotool", append([]string{"search", "--all", "--onlyvisible", "--limit", "1"}, conditions...)...)
		return err
	})
	return id
}

func endingIn(title string) string { return regexp.QuoteMeta(title) + "$" }

func (d *Desktop) tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = d.home
	cmd.Env = append([]string{"HOME=" + d.home, "PATH=" + os.Getenv("PATH")}, d.session...)
	return cmd
}

func (d *Desktop) output(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	output, err := d.tool(ctx, name, args...).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (d *Desktop) run(name string, args ...string) {
	d.t.Helper()
	output, err := d.output(name, args...)
	require.NoError(d.t, err, "%s %q: %s", name, args, output)
}
