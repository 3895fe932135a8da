package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// sshHost is another machine: a real sshd, whose account has its own home folder and only git and a few shell tools.
type sshHost struct {
	*sshd.Server
	w    *world
	Name string
	// Dir is Spinney's folder there, and UserHome the account's.
	Dir, UserHome string
	Spec          api.HostSpec
	Env           []string
}

// addSSHHost adds a host to the settings. It already has the program, and its daemon starts with the first link.
func (w *world) addSSHHost(name string) *sshHost {
	w.t.Helper()
	h := w.newSSHHost(name)
	sshd.Place(w.t, program(w.t, "spinney"), h.Dir)
	h.save()
	return h
}

// newSSHHost is a machine that Spinney has never seen, and that is not in the settings.
func (w *world) newSSHHost(name string) *sshHost {
	w.t.Helper()
	dir := gitrepo.TempDir(w.t)
	h := &sshHost{w: w, Name: name, UserHome: filepath.Join(dir, "user"), Dir: filepath.Join(dir, "user", ".spinney"), Env: testhome.Environment(w.t, dir)}
	h.Server = sshd.Start(w.t, h.Env)
	h.Spec = h.Server.Spec("~/.spinney")
	sshd.Offer(w.t, w.Env)
	w.t.Cleanup(func() {
		h.Close() // first, so that nothing starts the daemon again
		testhome.Stop(w.t, h.Dir)
	})
	return h
}

// save writes the host's Spec to the settings, and keeps the rest of them.
func (h *sshHost) save() {
	t := h.w.t
	t.Helper()
	path := filepath.Join(h.w.Dir, "settings.json")
	var settings map[string]any
	text := must(hujson.Standardize(must(os.ReadFile(path))(t)))(t)
	require.NoError(t, json.Unmarshal(text, &settings))
	if settings["hosts"] == nil {
		settings["hosts"] = map[string]any{}
	}
	settings["hosts"].(map[string]any)[h.Name] = h.Spec
	require.NoError(t, os.WriteFile(path+".new", must(json.Marshal(settings))(t), 0o600))
	require.NoError(t, os.Rename(path+".new", path))
}

func (h *sshHost) cut()  { h.Cut() }
func (h *sshHost) mend() { h.Mend() }

// client goes straight to the host's daemon, and starts it if need be. It is not affected by a cut.
func (h *sshHost) client() *client.Client {
	t := h.w.t
	t.Helper()
	for {
		starter := must(client.Connect(h.w.Ctx, client.Options{Home: h.Dir, Executable: program(t, "spinney"), Env: h.Environment()}))(t)
		_, err := starter.Daemon(h.w.Ctx)
		if starter.Close(); !api.HasCode(err, api.CodeUnavailable) { // one that was just killed listens until it has gone
			require.NoError(t, err)
			break
		}
	}
	c := must(client.Connect(h.w.Ctx, client.Options{Home: h.Dir}))(t)
	t.Cleanup(c.Close)
	return c
}

// killDaemon ends the host's daemon as a crash would, and returns once it has gone. The next link starts another.
func (h *sshHost) killDaemon() {
	t := h.w.t
	t.Helper()
	c, err := client.Connect(h.w.Ctx, client.Options{Home: h.Dir})
	if errors.Is(err, client.ErrNotRunning) {
		return
	}
	require.NoError(t, err)
	defer c.Close()
	pid := must(c.Daemon(h.w.Ctx))(t).PID
	held := must(c.Dial(h.w.Ctx))(t)
	defer func() { _ = held.Close() }()
	require.NoError(t, must(os.FindProcess(pid))(t).Kill())
	_, _ = io.Copy(io.Discard, held)
	for client.Listening(h.w.Ctx, h.Dir) { // its connections may close before its socket does
		if _, err := c.Daemon(h.w.Ctx); err == nil { // a link has already started the next
			return
		}
	}
}
