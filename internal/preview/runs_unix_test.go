//go:build unix

package preview_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

const onItsPort = "$SERVE 127.0.0.1:$PORT"

func page(port int, path string) string { return fmt.Sprintf("http://localhost:%d%s", port, path) }

func TestOnlyTheApprovedTextRuns(t *testing.T) {
	f := newFixture(t, time.Minute)
	agent, other := f.agent(), f.agent()
	dir := agent.Checkouts[0].Path
	f.write(f.repo.Dir, "dev", "echo first > ran; exit 7")

	err := f.try(agent, "dev", "")
	assert.True(t, api.HasCode(err, api.CodeUntrusted), err)
	assert.Contains(t, api.AsError(err).Output, "$ echo first > ran")
	shown := f.script(agent, "dev")
	f.write(dir, "dev", "echo second > ran")
	assert.True(t, api.HasCode(f.try(agent, "dev", shown.Digest), api.CodeChangedMeanwhile))
	assert.NoFileExists(t, filepath.Join(dir, "ran"))

	require.NoError(t, f.try(other, "dev", shown.Digest))
	assert.Equal(t, 7, *f.expect(other, "dev", api.RunExited).ExitCode)
	assert.FileExists(t, filepath.Join(other.Checkouts[0].Path, "ran"))
	assert.False(t, f.repo.Exists("ran"))
	assert.False(t, f.script(agent, "dev").Approved, "the agent's own text is still to approve")

	f.write(dir, "renamed", "echo first > ran; exit 7")
	f.start(agent, "renamed", api.RunExited)
}

func TestScriptsAndAgentsHavePortsOfTheirOwn(t *testing.T) {
	f := newFixture(t, time.Minute)
	f.approved("web", onItsPort, "the-api", "FRAMES=DENY "+onItsPort+" http://127.0.0.1:%d/docs")
	agent, other := f.agent(), f.agent()
	first := agent.Checkouts[0].Port

	backend, web := f.start(agent, "the-api", api.RunServing), f.start(agent, "web", api.RunServing)
	assert.Equal(t, page(first, "/"), web.URL)
	assert.Equal(t, first+1, backend.Port, "whichever starts first")
	assert.Equal(t, []bool{false, true}, []bool{web.RefusesFrames, backend.RefusesFrames})
	assert.Equal(t, fmt.Sprint(first), f.variable(web, "SPINNEY_PORT"))
	assert.Equal(t, fmt.Sprint(first+1), f.variable(web, "SPINNEY_PORT_THE_API"))
	assert.Equal(t, f.repo.Dir, f.variable(web, "ROOT_WORKTREE_PATH"))

	same, err := f.runs.Start(f.ctx, agent, api.StartScript{})
	require.NoError(t, err)
	assert.Equal(t, web, *same.Run, "a second start changes nothing")

	promoted := other
	promoted.Checkouts = []api.Checkout{{Root: f.repo.Dir, Path: f.repo.Dir, Kind: api.CheckoutMain}}
	f.start(other, "web", api.RunServing)
	_, err = f.runs.Start(f.ctx, promoted, api.StartScript{})
	require.NoError(t, err, "the run in the worktree does not count, though it has yet to end")
	inMain := f.expect(promoted, "web", api.RunServing)
	assert.Equal(t, other.Checkouts[0].Port, inMain.Port, "it keeps its worktree's")
	assert.Equal(t, f.repo.Dir, f.variable(inMain, "PWD"))

	f.write(agent.Checkouts[0].Path, "new", onItsPort)
	assert.Equal(t, first+9, f.start(agent, "new", api.RunServing).Port, "web still has the first")
	assert.True(t, f.script(agent, "web").Removed)
	stopped, err := f.runs.Stop(f.ctx, agent, api.ScriptRef{Name: "web"})
	require.NoError(t, err)
	assert.Equal(t, api.RunStopped, stopped.Run.State)
}

func TestAnotherProgramsPortIsNeverThePage(t *testing.T) {
	f := newFixture(t, time.Minute)
	agent := f.agent()
	first, elsewhere := f.stranger(agent.Checkouts[0].Port), f.stranger(0)
	f.daemonPort = f.stranger(0)
	f.approved("dev", onItsPort, "silent", "sleep 600", "talks", fmt.Sprintf("echo %s %s; sleep 600", page(f.daemonPort, "/"), page(elsewhere, "/")))

	moved := f.start(agent, "dev", api.RunServing)
	assert.Equal(t, page(first+9, "/"), moved.URL)
	assert.Equal(t, []string{fmt.Sprintf("Another program has port %d, so this run was given %d.", first, first+9)}, moved.Warnings)

	f.start(agent, "talks", api.RunStarting)
	f.stranger(f.start(agent, "silent", api.RunStarting).Port)
	for name, port := range map[string]int{"talks": elsewhere, "silent": first + 1} {
		run := f.until(agent, name, func(run api.ScriptRun) bool { return run.OtherURL != "" })
		assert.Equal(t, page(port, "/"), run.OtherURL)
		assert.Equal(t, api.RunStarting, run.State)
	}

	for port := first + 3; port < first+9; port++ {
		f.stranger(port)
	}
	assert.ErrorContains(t, f.try(agent, "silent", ""), "are all in use")
}

func TestAPageIsFoundWhereverAndWheneverItIsPrinted(t *testing.T) {
	f := newFixture(t, 0)
	agent := f.agent()
	gate := filepath.Join(agent.Checkouts[0].Path, "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	f.approved("dev", `read line < gate; $SERVE 127.0.0.1:0 'Local: http://127.0.0.1:%d/shop/'; echo crashed; sleep 600`)

	f.start(agent, "dev", api.RunRunning)
	require.NoError(t, os.WriteFile(gate, []byte("\n"), 0o600))
	run := f.expect(agent, "dev", api.RunServing)
	var port int
	_, err := fmt.Sscanf(run.URL, "http://localhost:%d/shop/", &port)
	require.NoError(t, err, run.URL)
	assert.NotEqual(t, run.Port, port)

	_, _ = f.get(port, "quit") // it may end before it answers
	assert.Empty(t, f.expect(agent, "dev", api.RunRunning).URL, "its server is gone, though the script lives")
}

func TestStopAndRestartEndEveryDescendant(t *testing.T) {
	f := newFixture(t, time.Minute)
	agent := f.agent()
	f.approved("dev", "(trap '' HUP; "+onItsPort+" &); sleep 600")

	before := f.start(agent, "dev", api.RunServing)
	pid := f.variable(before, "pid")
	after := f.start(agent, "dev", api.RunServing)
	assert.Equal(t, before.Port, after.Port, "the orphan let go of it")
	assert.NotEqual(t, pid, f.variable(after, "pid"))

	stopped, err := f.runs.Stop(f.ctx, agent, api.ScriptRef{})
	require.NoError(t, err)
	assert.Equal(t, api.RunStopped, stopped.Run.State)
	assert.Nil(t, stopped.Run.ExitCode)
	_, err = f.get(after.Port, "pid")
	assert.ErrorIs(t, err, syscall.ECONNREFUSED)
}
