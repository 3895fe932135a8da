// Package testhome gives a test a Spinney home of its own, and a real spinney program to use it with.
package testhome

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// patience only turns a hang into a failure that names its test.
const patience = 4 * time.Minute

// Home fails its test on any error. Its daemon is stopped when the test ends.
type Home struct {
	Dir string
	// Env is the whole environment of spinney, so it can find no login or agent of the user's.
	Env []string
	Ctx context.Context

	t       testing.TB
	program string
}

// New makes a home for the spinney program at this path.
func New(t testing.TB, program string) *Home {
	t.Helper()
	dir := gitrepo.TempDir(t)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	h := &Home{Dir: filepath.Join(dir, "spinney"), Ctx: ctx, t: t, program: program}
	h.Env = append(Environment(t, dir), "SPINNEY_HOME="+h.Dir)
	require.NoError(t, os.Mkdir(h.Dir, 0o700))
	t.Cleanup(func() {
		cancel()
		Stop(t, h.Dir)
	})
	return h
}

// Environment returns a bare environment with an empty HOME under dir, and a PATH with only git and a few shell tools.
func Environment(t testing.TB, dir string) []string {
	t.Helper()
	for _, name := range []string{"bin", "user", "tmp"} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
	}
	for _, tool := range []string{"git", "sh", "bash", "cat", "cp", "mv", "rm", "mkdir", "sleep", "tail", "env"} {
		path, err := exec.LookPath(tool)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(dir, "bin", tool)))
	}
	return []string{
		"PATH=" + filepath.Join(dir, "bin"), "HOME=" + filepath.Join(dir, "user"), "TMPDIR=" + filepath.Join(dir, "tmp"),
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0", "SPINNEY_DEMO_PACE=0", "SPINNEY_KEYRING=off",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Stop ends a home's daemon, if it has one, and fails the test if any daemon there raced or panicked.
func Stop(t testing.TB, home string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if c, err := client.Connect(ctx, client.Options{Home: home}); err == nil {
		assert.NoError(t, c.StopDaemon(ctx))
	}
	log, _ := os.ReadFile(filepath.Join(home, client.LogFile)) // absent if none started
	assert.NotContains(t, string(log), "DATA RACE")
	assert.NotContains(t, string(log), "panic")
	if t.Failed() {
		t.Logf("the daemon's log:\n%s", log)
	}
}

// WriteSettings saves settings.json.
func (h *Home) WriteSettings(settings map[string]any) {
	h.t.Helper()
	data, err := json.Marshal(settings)
	require.NoError(h.t, err)
	require.NoError(h.t, os.WriteFile(filepath.Join(h.Dir, "settings.json"), data, 0o600))
}

// Command prepares a run of spinney.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Ctx, h.program, args...)
	cmd.Env = h.Env
	return cmd
}

// Run runs spinney, requires it to succeed, and returns its stdout.
func (h *Home) Run(args ...string) string {
	h.t.Helper()
	var stderr bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(h.t, err, "spinney %v: %s", args, &stderr)
	return string(stdout)
}

// Connect starts the daemon if need be, and returns a client that never starts another.
func (h *Home) Connect() *client.Client {
	h.t.Helper()
	err := h.start()
	for api.HasCode(err, api.CodeUnavailable) && h.Ctx.Err() == nil { // one that was just killed listens until it has gone
		err = h.start()
	}
	require.NoError(h.t, err)
	c, err := client.Connect(h.Ctx, client.Options{Home: h.Dir})
	require.NoError(h.t, err)
	h.t.Cleanup(c.Close)
	return c
}

// start returns the error of a first request to the daemon.
func (h *Home) start() error {
	h.t.Helper()
	c, err := client.Connect(h.Ctx, client.Options{Home: h.Dir, Executable: h.program, Env: h.Env})
	require.NoError(h.t, err)
	defer c.Close()
	_, err = c.Daemon(h.Ctx)
	return err
}

// Until waits for an agent to meet a condition, and returns it.
func (h *Home) Until(c *client.Client, id string, met func(api.Agent) bool) api.Agent {
	h.t.Helper()
	state, err := c.Agent(h.Ctx, id)
	require.NoError(h.t, err)
	if met(state.Agent) {
		return state.Agent
	}
	for event, err := range c.Events(h.Ctx, client.EventQuery{After: state.Cursor, Agent: id, Follow: true}) {
		require.NoError(h.t, err, "the agent was last %+v", state.Agent)
		if event.Agent == nil {
			continue
		}
		if state.Agent = *event.Agent; met(state.Agent) {
			break
		}
	}
	return state.Agent
}

// Expect waits until an agent is not busy, and requires it to have this status then.
func (h *Home) Expect(c *client.Client, id string, status api.Status) api.Agent {
	h.t.Helper()
	agent := h.Until(c, id, func(a api.Agent) bool { return !a.Status.Busy() })
	require.Equal(h.t, status, agent.Status, "activity %q, error %+v", agent.Activity, agent.Error)
	return agent
}
