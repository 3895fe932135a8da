//go:build unix

package e2e

import (
	"encoding/json"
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
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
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
	h.Dir = filepath.Join(h.UserHome, `it's $(a) "home"`)
	h.Spec.Home = "~/" + filepath.Base(h.Dir)
	tools := t.TempDir()
	for _, tool := range []string{"sh", "git"} {
		require.NoError(t, os.Symlink(program(t, tool), filepath.Join(tools, tool)))
	}
	h.Setenv("PATH", tools)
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

	// An upload takes the program's place while a turn is running.
	there, repo := second.Client(), gitrepo.New(t)
	settings := must(json.Marshal(scriptedSettings(t)))(t)
	require.NoError(t, os.WriteFile(filepath.Join(h.Dir, "settings.json"), settings, 0o600))
	workspace := must(there.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{repo.Dir}, Trust: true}))(t)
	wait, open := w.gate()
	working := must(there.StartAgent(w.Ctx, api.StartAgent{Workspace: workspace.ID, Prompt: wait}))(t).Agent
	second.End()
	require.NoError(t, os.Remove(placed))
	sshd.Place(t, programs.Self, h.Dir)
	third, _, err := h.direct(programs)
	require.NoError(t, err)
	assert.Equal(t, about.PID, third.About().PID)
	assert.True(t, third.About().Outdated)
	open()
	w.Expect(third.Client(), working.ID, api.StatusDone)
	for third.About().PID == about.PID { // until the daemon has seen the last link go
		third.End()
		third, told, err = h.direct(programs)
		require.NoError(t, err)
	}
	assert.Contains(t, told, "Restarting the daemon on box")
	assert.False(t, third.About().Outdated)
	assert.Equal(t, about.ID, third.About().ID)

	h.killDaemon()
	<-third.Done()
}

func TestEachFaultOfAnSSHHostIsExplained(t *testing.T) {
	w := newWorld(t)
	h, programs := w.newSSHHost("box"), w.programs()
	fails := func(code api.Code, words, output string) {
		t.Helper()
		_, _, err := h.direct(programs)
		failure := requireCode(t, code, err)
		assert.Contains(t, failure.Message, words)
		assert.Contains(t, failure.Output, output)
	}
	// with changes one of the server's files for one fault.
	with := func(name, text string, try func()) {
		before := must(os.ReadFile(h.Path(name)))(t)
		h.Write(name, text)
		try()
		h.Write(name, string(before))
	}
	stranger, config := h.NewKey("stranger", ""), string(must(os.ReadFile(h.Path(sshd.ClientConfig)))(t))
	h.Write(sshd.ClientConfig, config+"LogLevel QUIET\n")
	with(sshd.AuthorizedKeys, stranger, func() { fails(api.CodeHostRefused, "box refused your key", "publickey") })
	with(sshd.KnownHosts, sshd.Alias+" "+stranger, func() { fails(api.CodeHostKeyChanged, "host key of box has changed", "ssh-keygen -f") })
	with(sshd.KnownHosts, "", func() { fails(api.CodeHostRefused, "does not know the host key", "") })
	with(sshd.ClientConfig, config+"Colour blue\n", func() { fails(api.CodeHostFailed, "does not accept its configuration", "colour") })
	with("enter", "echo Only backups here", func() { fails(api.CodeHostFailed, "no forced command", "Only backups here") })
	h.Cut()
	fails(api.CodeHostUnreachable, "connection to box", "")
	h.Mend()

	tools := t.TempDir()
	h.Setenv("PATH", tools)
	require.NoError(t, os.Symlink(program(t, "sh"), filepath.Join(tools, "sh")))
	fails(api.CodeHostFailed, "box has no git", "")
	require.NoError(t, os.Symlink(program(t, "git"), filepath.Join(tools, "git")))
	require.NoError(t, os.WriteFile(filepath.Join(tools, "uname"), []byte("#!/bin/sh\necho Linux riscv64\n"), 0o700))
	other := filepath.Join(programs.Dir, "spinney-linux-riscv64")
	fails(api.CodeHostFailed, "save it as "+other, "")
	require.NoError(t, os.WriteFile(other, []byte("\x7fELF, but for no machine\x00"), 0o600))
	fails(api.CodeHostFailed, "does not run there", "")
	assert.NoFileExists(t, filepath.Join(h.Dir, host.Program))
	h.Spec.Home = other + "/below-a-file"
	fails(api.CodeHostRefused, "may not write to", "")
}

func TestTheUsersOwnSSHConfigIsHonoured(t *testing.T) {
	w := newWorld(t)
	h := w.newSSHHost("box")
	sshd.Place(t, program(t, "spinney"), h.Dir)
	config, enter := must(os.ReadFile(h.Path(sshd.ClientConfig)))(t), must(os.ReadFile(h.Path("enter")))(t)
	h.Write(sshd.ClientConfig, "Host inner\nProxyJump "+sshd.Alias+"\nRequestTTY force\nRemoteCommand tmux attach\n"+string(config))
	h.Write("enter", "echo Welcome; printf 'no newline'; echo Mind the step >&2\n"+string(enter))
	h.Spec.SSH = "inner"
	connection, _, err := h.direct(w.programs())
	require.NoError(t, err)
	assert.Equal(t, h.Dir, must(connection.Client().Daemon(w.Ctx))(t).Home)
	assert.Equal(t, 2, h.Accepted(), "the jump host, and the host once")
}
