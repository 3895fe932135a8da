//go:build !darwin && !windows

package notify

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	service     = "org.freedesktop.Notifications"
	servicePath = dbus.ObjectPath("/org/freedesktop/Notifications")
	// clickAction is the action that the specification keeps for a click on the notification itself.
	clickAction   = "default"
	serverTimeout = int32(-1)
	busPatience   = 5 * time.Second
)

var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// freedesktop speaks the Desktop Notifications Specification on the session bus.
type freedesktop struct {
	clicks    chan string
	listening sync.WaitGroup

	// mu is held through each call, so that a signal cannot overtake the answer that names its notification.
	mu    sync.Mutex
	conn  *dbus.Conn
	shown map[string]handle
}

// handle names a notification. A server that is started again counts from 1, so the number is not enough.
type handle struct {
	server string
	number uint32
}

func platformSystem() System {
	return &freedesktop{clicks: make(chan string, 8), shown: map[string]handle{}}
}

// busAddress goes by the environment alone. The library would also search /run, and then launch a bus that no desktop is on.
func busAddress() string {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" && !strings.HasPrefix(address, "autolaunch:") {
		return address
	}
	socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
	if _, err := os.Stat(socket); err == nil && filepath.IsAbs(socket) {
		return "unix:path=" + dbus.EscapeBusAddressValue(socket)
	}
	return ""
}

func (f *freedesktop) connect(ctx context.Context) error {
	if f.conn != nil && f.conn.Connected() {
		return nil
	}
	address := busAddress()
	if address == "" {
		return api.Errorf(api.CodeUnavailable, "The daemon was started outside a desktop session, so it cannot show notifications. "+
			"Run `spinney daemon stop`, and open Spinney from your desktop. %s", browserAdvice)
	}
	conn, err := dbus.Dial(address, dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err == nil {
		if err = greet(ctx, conn); err != nil {
			_ = conn.Close()
		}
	}
	if err != nil {
		return api.Errorf(api.CodeUnavailable, "The daemon cannot reach its session bus (%v). If you have logged in again since it started, "+
			"run `spinney daemon stop` and open Spinney again.", err)
	}
	signals := make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	f.listening.Go(func() {
		for signal := range signals {
			f.hear(signal)
		}
	})
	f.conn = conn
	clear(f.shown)
	return nil
}

func greet(ctx context.Context, conn *dbus.Conn) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })() // these calls have no time limit of their own
	if err := conn.Auth(nil); err != nil {
		return err
	}
	if err := conn.Hello(); err != nil {
		return err
	}
	return conn.AddMatchSignal(dbus.WithMatchInterface(service), dbus.WithMatchObjectPath(servicePath))
}

// use runs calls on the notification server.
func (f *freedesktop) use(ctx context.Context, calls func(context.Context, dbus.BusObject) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, busPatience)
	defer cancel()
	if err := f.connect(ctx); err != nil {
		return err
	}
	if err := calls(ctx, f.conn.Object(service, servicePath)); err != nil {
		return api.Errorf(api.CodeUnavailable, "No notification server answers on the session bus (%v). Start one, such as dunst or mako. %s", err, browserAdvice)
	}
	return nil
}

func (f *freedesktop) Name(ctx context.Context) (name string, err error) {
	err = f.use(ctx, func(ctx context.Context, server dbus.BusObject) error {
		var vendor, version, specification string
		if err := server.CallWithContext(ctx, service+".GetServerInformation", 0).Store(&name, &vendor, &version, &specification); err != nil {
			return err
		}
		can, err := capabilities(ctx, server)
		if !slices.Contains(can, "actions") {
			name += ", where a click on one opens no agent"
		}
		return err
	})
	return name, err
}

func capabilities(ctx context.Context, server dbus.BusObject) (can []string, err error) {
	err = server.CallWithContext(ctx, service+".GetCapabilities", 0).Store(&can)
	return can, err
}

func (f *freedesktop) Show(ctx context.Context, note api.Notification) error {
	return f.use(ctx, func(ctx context.Context, server dbus.BusObject) error {
		can, err := capabilities(ctx, server)
		if err != nil {
			return err
		}
		if slices.Contains(can, "body-markup") {
			note.Body = escapeMarkup.Replace(note.Body)
		}
		var actions []string
		if slices.Contains(can, "actions") {
			actions = []string{clickAction, "Open"}
		}
		var shown handle
		if err := f.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&shown.server); err != nil {
			return err
		}
		if earlier := f.shown[note.ID]; earlier.server == shown.server {
			shown = earlier
		}
		hints := map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("spinney")}
		err = server.CallWithContext(ctx, service+".Notify", 0, "Spinney", shown.number, icons[note.Kind], note.Title, note.Body, actions, hints, serverTimeout).Store(&shown.number)
		if err == nil {
			f.shown[note.ID] = shown
		}
		return err
	})
}

// icons are names that every icon theme has.
var icons = map[api.NotificationKind]string{api.NotifyNeedsYou: "dialog-question", api.NotifyFailed: "dialog-error", api.NotifyDone: "dialog-information"}

func (f *freedesktop) Withdraw(_ context.Context, id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if shown, ok := f.shown[id]; ok {
		delete(f.shown, id)
		f.conn.Object(shown.server, servicePath).Go(service+".CloseNotification", dbus.FlagNoReplyExpected|dbus.FlagNoAutoStart, nil, shown.number)
	}
}

func (f *freedesktop) hear(signal *dbus.Signal) {
	if len(signal.Body) != 2 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.shown, func(id string, shown handle) bool {
		if shown.server != signal.Sender || signal.Body[0] != shown.number {
			return false
		}
		if signal.Name == service+".ActionInvoked" && signal.Body[1] == clickAction {
			select {
			case f.clicks <- id:
			default:
			}
		}
		return signal.Name == service+".NotificationClosed"
	})
}

func (f *freedesktop) Clicks() <-chan string { return f.clicks }

func (f *freedesktop) Close() {
	f.mu.Lock()
	if f.conn != nil {
		_ = f.conn.Close()
	}
	f.mu.Unlock()
	f.listening.Wait()
}
