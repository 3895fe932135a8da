package real

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestTheFirstMoveToCloudSetsUpAMachineAndTheAgentComesBack(t *testing.T) {
	dir := gitrepo.TempDir(t)
	server, there := sshd.Start(t, testhome.Environment(t, dir)), filepath.Join(dir, "user", ".spinney")
	t.Cleanup(func() {
		server.Close()
		testhome.Stop(t, there)
	})
	w := newUser(t).openDemo()
	picture := func(name string) { w.Screenshot(filepath.Join(t.ArtifactDir(), name+".png")) }
	choose := func(action string) { // a demo agent's header has no button for these
		w.Click(window.Role("button", "Agent actions"))
		w.Click(window.Role("menuitem", action))
	}

	choose("Move to cloud")
	w.Fill(window.Label("Address"), strings.Join(server.Spec("").SSHArgs, " ")+" box")
	picture("guide")
	w.Click(window.Role("button", "Add and test"))
	w.WaitFor(window.Text("are free"))
	picture("test")
	w.Click(window.Role("button", "Continue"))
	w.WaitFor(window.Text("Goes with it"))
	picture("preview")
	w.Click(window.Role("button", "Move to box"))
	w.WaitFor(window.Role("link", "Runs on box"))
	w.WaitFor(window.Text("perAccount := limit.New"))
	picture("remote")

	worktrees, err := filepath.Glob(filepath.Join(there, "worktrees", "*", "*"))
	require.NoError(t, err)
	require.Len(t, worktrees, 1)
	require.NoError(t, os.WriteFile(filepath.Join(worktrees[0], "A.txt"), []byte("written on the host\n"), 0o644))
	choose("Move to local")
	w.WaitFor(window.Text("Goes with it"))
	w.Click(window.Role("button", "Move to local"))
	w.WaitFor(window.Text("This agent moved back from box"))
	w.WaitFor(window.Text("written on the host"))
	assert.Empty(t, w.ConsoleErrors())
}
