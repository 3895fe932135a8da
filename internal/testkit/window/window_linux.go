package window

import (
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	loaded  = `document.readyState === "complete" && window.go`
	painted = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
)

// Window is one running spinney-desktop. Its methods fail the test when they cannot do their job.
type Window struct {
	*Desktop
	program string
	env     []string
	id      string
	process *process
	page    *inspector
}

// Open launches program with exactly env, and waits for its page to load.
// Add GTK_THEME=Adwaita:dark to env for a desktop that prefers the dark theme.
func (d *Desktop) Open(program string, env []string, args ...string) *Window {
	d.t.Helper()
	address := freeAddress(d.t)
	w := &Window{Desktop: d, program: program, env: env}
	w.process = start(d.t, d.Command(program, append(slices.Clone(env), "WEBKIT_INSPECTOR_HTTP_SERVER="+address), args...))
	poll(d.t, "the inspector", func() (err error) {
		require.False(d.t, w.exited(), "the window exited while it was opening")
		w.page, err = dialInspector(address)
		return err
	})
	d.t.Cleanup(w.finish)
	w.id = d.waitForWindow("--pid", strconv.Itoa(w.process.pid), "--name", endingIn("Spinney"))
	d.run("xdotool", "windowactivate", "--sync", w.id)
	w.WaitUntil(loaded)
	return w
}

// Reopen launches the same program again, after Kill or Close.
func (w *Window) Reopen(args ...string) *Window {
	w.t.Helper()
	return w.Open(w.program, w.env, args...)
}

// Kill ends the window and its process group with SIGKILL.
func (w *Window) Kill() { w.process.kill() }

// Close closes the window as a person would, and requires a clean exit.
func (w *Window) Close() {
	w.t.Helper()
	w.run("xdotool", "windowactivate", "--sync", w.id, "key", "alt+F4")
	poll(w.t, "the window to exit", func() error {
		if !w.exited() {
			return errors.New("it is still running")
		}
		return nil
	})
	w.Kill() // WebKit's helpers, which may still be writing to the test's folders
	require.NoError(w.t, w.process.err)
}

// Minimise minimises the window.
func (w *Window) Minimise() {
	w.t.Helper()
	w.run("xdotool", "windowminimize", "--sync", w.id)
}

// Eval awaits a JavaScript expression in the page and decodes its value, as JSON, into result, which may be nil.
func (w *Window) Eval(expression string, result any) {
	w.t.Helper()
	if result == nil {
		result = new(any)
	}
	require.NoError(w.t, w.page.evaluate(expression, result), expression)
}

// WaitUntil waits for a JavaScript expression to be truthy.
func (w *Window) WaitUntil(expression string) {
	w.t.Helper()
	poll(w.t, expression, func() error {
		var holds bool
		if err := w.page.evaluate("Boolean(await ("+expression+"))", &holds); err != nil || holds {
			return err
		}
		return errors.New("it is false")
	})
}

// Reload loads the page again.
func (w *Window) Reload() {
	w.t.Helper()
	// Not Eval, whose answer could be lost with the page.
	require.NoError(w.t, w.page.call("Runtime.evaluate", map[string]any{"expression": "window.reloading = true; location.reload()"}, new(any)))
	w.WaitUntil("!window.reloading && " + loaded)
}

// ConsoleErrors returns the errors that the page has logged, failed loads and CSP violations among them.
// WebKit keeps none from before the inspector attached, so Reload first to include the page's start.
func (w *Window) ConsoleErrors() []string {
	w.t.Helper()
	w.Eval("null", nil) // reads the events that came before it
	return w.page.errors
}

// Screenshot saves a PNG of the window, without its frame.
func (w *Window) Screenshot(path string) {
	w.t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(w.t, err)
	w.run("xdotool", "mousemove", "0", "0") // a tooltip would leave a black box
	w.Eval("document.fonts.ready.then(() => "+painted+")", nil)
	w.run("import", "-silent", "-window", w.id, "png:"+path)
}

// ScreenshotAll saves a PNG of the whole screen, with any open menu.
func (d *Desktop) ScreenshotAll(path string) {
	d.t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(d.t, err)
	d.run("import", "-silent", "-window", "root", "png:"+path)
}

func (w *Window) exited() bool {
	select {
	case <-w.process.exited:
		return true
	default:
		return false
	}
}

// finish records what a failed test left on the screen.
func (w *Window) finish() {
	defer func() { _ = w.page.conn.CloseNow() }()
	if !w.t.Failed() || w.exited() {
		return
	}
	var text string
	_ = w.page.evaluate("document.body.innerText", &text)
	w.t.Logf("The page says:\n%s\nIts console errors: %q", text, w.page.errors)
	picture := filepath.Join(w.t.ArtifactDir(), "screen.png")
	if _, err := w.output("import", "-silent", "-window", "root", picture); err == nil {
		w.t.Logf("The screen is in %s, which go test -artifacts keeps", picture)
	}
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}
