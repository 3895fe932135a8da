//go:build unix

package cloud

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/terminal"
)

func TestAScriptPutsOffAnUpgradeExceptInAPod(t *testing.T) {
	pool := terminal.NewPool(terminal.Options{Dir: t.TempDir(), Tracker: proc.NewTracker(t.TempDir()), Changed: func(string) {}})
	defer pool.Close()
	script, err := pool.Open(terminal.Spec{AgentID: "a", Purpose: api.TerminalRun})
	require.NoError(t, err)
	_, err = script.Run(terminal.Command{Args: []string{"/bin/sh", "-c", "read -r line"}, Dir: t.TempDir()})
	require.NoError(t, err)

	opts := ResidentOptions{Terminals: pool, Desktop: func(id string) (running, recording bool) { return id != "a", id == "recorded" }}
	machine, pod := &Resident{opts: opts}, &Resident{opts: opts, inPod: true}
	a := api.Agent{ID: "a", Host: api.HostLocal, Status: api.StatusDone}
	assert.True(t, machine.NeedsDaemon(a))
	assert.False(t, pod.NeedsDaemon(a))
	a.Status = api.StatusWorking
	assert.True(t, pod.NeedsDaemon(a))

	a.ID, a.Status = "shown", api.StatusDone
	assert.True(t, machine.NeedsDaemon(a), "a desktop counts as a script does")
	assert.False(t, pod.NeedsDaemon(a))
	a.ID = "recorded"
	assert.True(t, pod.NeedsDaemon(a))
}
