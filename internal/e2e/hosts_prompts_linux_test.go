package e2e

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
)

func (w *world) nextPrompt() api.HostPrompt {
	w.t.Helper()
	list := must(w.c.HostPrompts(w.Ctx))(w.t)
	for len(list.Prompts) == 0 {
		for event, err := range w.c.Events(w.Ctx, client.EventQuery{After: list.Cursor, Follow: true}) {
			if require.NoError(w.t, err); event.Kind == api.EventHostsUpdated {
				break
			}
		}
		list = must(w.c.HostPrompts(w.Ctx))(w.t)
	}
	return list.Prompts[0]
}

func TestSSHAsksThroughTheAPIAndOnATerminal(t *testing.T) {
	const passphrase = " correct horse "
	w := newWorld(t)
	h := w.addSSHHost("box")
	h.Write(sshd.KnownHosts, "")
	h.Write(sshd.AuthorizedKeys, h.NewKey(sshd.ClientKey, passphrase))

	added := make(chan error)
	go func() {
		_, err := w.c.AddWorkspace(w.Ctx, api.AddWorkspace{Host: "box", Roots: []string{w.repo.Dir}})
		added <- err
	}()
	prompt := w.nextPrompt()
	assert.Equal(t, []string{"box", api.PromptConfirm}, []string{prompt.Host, prompt.Kind})
	assert.Contains(t, prompt.Text, "fingerprint is SHA256:")
	requireCode(t, api.CodeInvalid, w.c.AnswerHostPrompt(w.Ctx, prompt.ID, api.AnswerHostPrompt{Accept: true, Secret: "two\nlines"}))
	require.NoError(t, w.c.AnswerHostPrompt(w.Ctx, prompt.ID, api.AnswerHostPrompt{}))
	requireCode(t, api.CodeNotFound, w.c.AnswerHostPrompt(w.Ctx, prompt.ID, api.AnswerHostPrompt{Accept: true}))
	assert.Contains(t, requireCode(t, api.CodeHostRefused, <-added).Message, "declined")
	assert.Empty(t, must(os.ReadFile(h.Path(sshd.KnownHosts)))(t))

	cmd := w.Command("workspace", "add", "box:"+w.repo.Dir)
	terminal := must(pty.Start(cmd))(t)
	defer func() { _ = terminal.Close() }()
	var shown string
	answer := func(question, line string) {
		for part := make([]byte, 4096); !strings.Contains(shown, question); {
			n, err := terminal.Read(part)
			require.NoError(t, err, shown)
			shown += string(part[:n])
		}
		must(io.WriteString(terminal, line))(t)
	}
	answer("(yes/no", "yes\n")
	answer("Enter passphrase", passphrase+"\n")
	answer("Saved ", "")
	require.NoError(t, cmd.Wait())
	assert.NotContains(t, shown, "horse")
	assert.Contains(t, string(must(os.ReadFile(h.Path(sshd.KnownHosts)))(t)), sshd.Alias)
	assert.Equal(t, 2, h.Accepted(), "one sign-in for each attempt")
	for _, name := range []string{"spinney.db", "spinney.db-wal", client.LogFile} {
		assert.False(t, strings.Contains(string(must(os.ReadFile(filepath.Join(w.Dir, name)))(t)), "horse"), name)
	}
}
