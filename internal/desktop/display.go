package desktop

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/sandbox"
)

const maxWidth, maxHeight = 3840, 2160

// The files in a display's private folder, where its servers run.
const serverAuthority, passwordFile, vncSocket = "authority", "password", "vnc.sock"

// display is an X server, with what serves it over VNC and manages its windows.
type display struct {
	tracker            *proc.Tracker
	number             int
	size               image.Point
	private, authority string
	cookie             []byte
	password           password
	// It cannot do without its servers, and can without its window manager.
	servers []program
	manager *program
}

func newDisplay(tracker *proc.Tracker, place *seat, number int, size image.Point) *display {
	d := &display{
		tracker: tracker, number: number, size: size, private: filepath.Join(place.dir, "private"), authority: place.authority(),
		cookie: make([]byte, 16), password: newPassword(),
	}
	_, _ = rand.Read(d.cookie) // it never fails
	return d
}

func (d *display) name() string { return fmt.Sprint(":", d.number) }

// start leaves it to the caller to end a display that has only partly started.
func (d *display) start(ctx context.Context, found servers, policy *sandbox.Policy) error {
	if err := d.writeSecrets(); err != nil {
		return fmt.Errorf("prepare the desktop: %w", err)
	}
	x, err := d.serve(d.xArgs(found))
	if err == nil {
		err = x.awaitOutput(ctx)
	}
	vnc := x
	if err == nil && found.x11vnc != "" {
		vnc, err = d.serve(d.x11vncArgs(found.x11vnc))
	}
	if err == nil {
		err = d.awaitVNC(ctx, vnc)
	}
	if err != nil {
		return err
	}
	return d.manageWindows(ctx, policy)
}

// manageWindows starts a window manager if there is one. A display is still of use if that exits.
func (d *display) manageWindows(ctx context.Context, policy *sandbox.Policy) error {
	path := firstProgram(windowManagers...)
	if path == "" {
		return nil
	}
	command, name := d.command(path), filepath.Base(path)
	awaited := name == "openbox" // which can leave a window unshown if that opens while it starts
	if awaited {
		command.Args = append(command.Args, "--startup", "/bin/sh -c echo")
	}
	command, err := policy.Wrap(command)
	if err != nil {
		return err
	}
	manager, err := launch(d.tracker, name, command)
	if err != nil {
		return err
	}
	if d.manager = &manager; awaited && manager.awaitOutput(ctx) != nil {
		slog.Warn("a desktop has no window manager", "program", name, "output", manager.StderrTail())
	}
	return ctx.Err()
}

// writeSecrets gives X its own copy of the cookie, as it lets everyone in once its file is emptied.
func (d *display) writeSecrets() error {
	host, _ := os.Hostname() // most clients do without
	entries := authorityFile(host, d.number, d.cookie)
	return errors.Join(os.MkdirAll(d.private, 0o700),
		os.WriteFile(filepath.Join(d.private, serverAuthority), entries, 0o600),
		os.WriteFile(filepath.Join(d.private, passwordFile), d.password.stored(), 0o600),
		os.WriteFile(d.authority, entries, 0o600))
}

// xArgs has X print a line once it is ready, which also keeps it from leaving a lock file in /tmp.
func (d *display) xArgs(found servers) []string {
	args := []string{found.x, d.name(), "-auth", serverAuthority, "-nolisten", "tcp", "-nolisten", "unix", "-displayfd", "1", "-noreset", "-s", "0", "-dpi", "96"}
	geometry := fmt.Sprintf("%dx%d", d.size.X, d.size.Y)
	if found.x11vnc != "" {
		return append(args, "-screen", "0", geometry+"x24")
	}
	return append(args, "-geometry", geometry, "-depth", "24", "-desktop", "Spinney", "-rfbport=-1", "-rfbunixpath="+vncSocket,
		"-SecurityTypes=VncAuth", "-PasswordFile="+passwordFile, "-UseBlacklist=0", "-AlwaysShared", "-FrameRate=30",
		"-AcceptCutText=0", "-SendCutText=0", "-AcceptSetDesktopSize=0", "-AllowOverride=")
}

func (d *display) x11vncArgs(path string) []string {
	return []string{
		path, "-norc", "-display", d.name(), "-rfbport", "0", "-rfbportv6", "0", "-no6", "-noipv6", "-unixsock", vncSocket, "-rfbauth", passwordFile,
		"-desktop", "Spinney", "-forever", "-shared", "-safer", "-nocmds", "-nosel", "-nolookup", "-xrandr", "-quiet",
		"-onetile", // or each takes dozens of the machine's shared memory segments
	}
}

// command gives a program none of the daemon's secrets.
func (d *display) command(args ...string) proc.Command {
	env := []string{"DISPLAY=" + d.name(), "XAUTHORITY=" + d.authority}
	for _, name := range []string{"PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return proc.Command{Args: args, Dir: "/", Env: env}
}

// tether ends a server when the pipe from the daemon closes, so that a daemon that is killed leaves no display.
const tether = `exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`

func (d *display) serve(args []string) (program, error) {
	command := d.command(slices.Concat([]string{"/bin/sh", "-c", tether, "sh"}, args)...)
	command.Dir = d.private
	server, err := launch(d.tracker, filepath.Base(args[0]), command)
	if err == nil {
		d.servers = append(d.servers, server)
	}
	return server, err
}

// awaitVNC has to ask again and again, since x11vnc gives no sign when its socket is ready.
func (d *display) awaitVNC(ctx context.Context, server program) error {
	limit := time.After(startPatience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		if conn, err := d.dialVNC(ctx); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(pause):
		case <-server.Exited():
			return server.failedToStart()
		case <-limit:
			return server.failedToStart()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// end returns once its processes are gone. The programs that drew on it end by themselves.
func (d *display) end() {
	if d.manager != nil {
		d.manager.end()
	}
	for _, server := range slices.Backward(d.servers) {
		server.end()
	}
	_ = os.Remove(d.authority) // neither opens anything now
	_ = os.RemoveAll(d.private)
}
