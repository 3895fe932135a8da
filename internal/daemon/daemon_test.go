package daemon

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/notify"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	_ = os.Setenv(notify.SwitchVariable, "off") // these daemons run in the environment of whoever runs the tests
	goleak.VerifyTestMain(m)
}

func TestABusyDaemonStopsWithNoGoroutineLeft(t *testing.T) {
	home := gitrepo.TempDir(t)
	settings, err := json.Marshal(map[string]any{"maxWorkingAgents": 2, "defaultHarness": "scripted",
		"harnesses": map[string]any{"scripted": map[string]any{"command": scriptedagent.Command("-state", t.TempDir())}}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(home, "settings.json"), settings, 0o600))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ready, ended := make(chan struct{}), make(chan error, 1)
	opts := Options{Home: home, Assets: fstest.MapFS{}, Ready: func(api.Daemon) { close(ready) }}
	go func() { ended <- Run(ctx, opts) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	assert.True(t, api.HasCode(Run(ctx, opts), api.CodeRefused), "a home has one daemon")

	c, err := client.Connect(ctx, client.Options{Home: home})
	require.NoError(t, err)
	defer c.Close()
	workspace, err := c.AddWorkspace(ctx, api.AddWorkspace{Roots: []string{gitrepo.New(t).Dir}, Trust: true})
	require.NoError(t, err)
	// One each of idle, asking, working and waiting for a slot.
	for _, prompt := range []string{"say hi", "run true", "wait", "say never"} {
		state, err := c.StartAgent(ctx, api.StartAgent{Workspace: workspace.ID, Prompt: prompt})
		require.NoError(t, err)
		if prompt == "say hi" || prompt == "run true" {
			_, err = c.Wait(ctx, state, nil)
			require.NoError(t, err)
		}
	}

	interrupted := map[string]bool{}
	for event, err := range c.Events(t.Context(), client.EventQuery{Follow: true}) {
		if stop(); err != nil {
			break
		}
		if event.Agent != nil && event.Agent.Status == api.StatusInterrupted {
			interrupted[event.AgentID] = true
		}
	}
	assert.NoError(t, <-ended)
	assert.Len(t, interrupted, 3, "a client that is listening sees every turn end")
}
