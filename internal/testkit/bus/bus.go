// Package bus gives a test a session bus of its own, and a notification server on it that records what it is sent.
package bus

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"
)

// config names no services, so that the bus starts no portals or other helpers.
const config = `<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`

const (
	service = "org.freedesktop.Notifications"
	path    = dbus.ObjectPath("/org/freedesktop/Notifications")
	// patience only turns a hang into a failure.
	patience = 90 * time.Second
)

// Start runs a bus until the test ends, and returns its address.
func Start(t testing.TB) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "bus.conf")
	require.NoError(t, os.WriteFile(file, []byte(config), 0o600))
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file="+file)
	daemon.Cancel = func() error { return daemon.Process.Signal(syscall.SIGTERM) }
	out, err := daemon.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, daemon.Start(), "run build/setup.sh")
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address)
}

// Notification is one that the server was asked to show.
type Notification struct {
	ID, Replaces  uint32
	Summary, Body string
	Actions       []string
}

// Notifications is a notification server that draws nothing.
type Notifications struct {
	t      testing.TB
	conn   *dbus.Conn
	shown  chan Notification
	closed chan uint32
}

// ServeNotifications takes the notifications' name on a bus, and claims these capabilities.
func ServeNotifications(t testing.TB, address string, capabilities ...string) *Notifications {
	t.Helper()
	conn, err := dbus.Connect(address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	n := &Notifications{t: t, conn: conn, shown: make(chan Notification, 100), closed: make(chan uint32, 100)}
	var last atomic.Uint32
	require.NoError(t, conn.ExportMethodTable(map[string]any{
		"GetCapabilities":      func() ([]string, *dbus.Error) { return capabilities, nil },
		"GetServerInformation": func() (string, string, string, string, *dbus.Error) { return "Recorder", "", "1", "1.2", nil },
		"CloseNotification":    func(id uint32) *dbus.Error { n.closed <- id; return nil },
		"Notify": func(_ string, replaces uint32, _, summary, body string, actions []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
			id := replaces
			if id == 0 {
				id = last.Add(1)
			}
			n.shown <- Notification{ID: id, Replaces: replaces, Summary: summary, Body: body, Actions: actions}
			return id, nil
		},
	}, path, service))
	_, err = conn.RequestName(service, dbus.NameFlagAllowReplacement|dbus.NameFlagReplaceExisting)
	require.NoError(t, err)
	return n
}

// Next waits for a notification.
func (n *Notifications) Next() Notification { return receive(n.t, n.shown, "notification") }

// NextWithdrawn waits for one to be withdrawn, and returns its ID.
func (n *Notifications) NextWithdrawn() uint32 { return receive(n.t, n.closed, "withdrawal") }

// Click does what a server does when the user clicks a notification.
func (n *Notifications) Click(id uint32) {
	n.t.Helper()
	const dismissed = uint32(2)
	require.NoError(n.t, n.conn.Emit(path, service+".ActionInvoked", id, "default"))
	require.NoError(n.t, n.conn.Emit(path, service+".NotificationClosed", id, dismissed))
}

func receive[T any](t testing.TB, from <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		require.FailNow(t, "no "+what+" came")
	}
	return value
}
