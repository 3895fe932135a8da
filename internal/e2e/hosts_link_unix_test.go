//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/host/ssh"
)

// direct links the test itself to a host, as a daemon would, and returns what it was told on the way.
func (h *sshHost) direct(programs *host.Programs) (*host.Connection, string, error) {
	var told []string
	connection, err := host.Connect(h.w.Ctx, host.Options{
		Name: h.Name, Driver: ssh.Driver{Name: h.Name, Spec: h.Spec, Askpass: "false"}, Programs: programs,
		Progress: func(activity string) { told = append(told, activity) },
	})
	if err == nil {
		h.w.t.Cleanup(connection.End)
	}
	return connection, strings.Join(told, "\n"), err
}

func (w *world) programs() *host.Programs {
	return &host.Programs{Self: program(w.t, "spinney"), Dir: w.t.TempDir()}
}

func TestAHostWithOnlyAShellAndGitGetsTheProgramWholeOrNotAtAll(t *testing.T) {
	w := newWorld(t)
	h, programs := w.newSSHHost("box"), w.programs()
	tools := t.TempDir()
	for _, tool := range []string{"sh", "git"} {
		require.NoError(t, os.Symlink(program(t, tool), filepath.Join(tools, tool)))
	}
	h.Setenv("PATH", tools)
	h.Spec.Home, h.Dir = `~/it's $(a) "home"`, filepath.Join(h.UserHome, `it's $(a) "home"`)
	placed := filepath.Join(h.Dir, host.Program)

	h.CutAfter(1 << 20)
	_, _, err := h.direct(programs)
	requireCode(t, api.CodeHostUnreachable, err)
	assert.NoFileExists(t, placed)

	h.Mend()
	first, told, err := h.direct(programs)
	require.NoError(t, err)
	assert.Contains(t, told, "Uploading Spinney to box")
	assert.Equal(t, must(host.BlobID(programs.Self))(t), must(host.BlobID(placed))(t))
	about := first.About()
	assert.Equal(t, []string{h.Dir, host.Platform, api.Version}, []string{about.Home, about.Platform, about.Version})
	assert.Equal(t, about.PID, must(first.Client().Daemon(w.Ctx))(t).PID)

	h.Drop()
	<-first.Done()
	_, err = first.Client().Daemon(w.Ctx)
	assert.True(t, link.Lost(err), "%v", err)
	second, told, err := h.direct(programs)
	require.NoError(t, err)
	assert.NotContains(t, told, "Uploading")
	assert.Equal(t, about, second.About(), "the daemon outlives the link")

	h.killDaemon()
	<-second.Done()
	third, _, err := h.direct(programs)
	require.NoError(t, err)
	assert.NotEqual(t, about.PID, third.About().PID)
	assert.Equal(t, about.ID, third.About().ID)
}
