package real

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/sshd"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestClaudeCodeGoesOverSSHAndBackWithItsOwnHistory(t *testing.T) {
	w := newWorld(t)
	// The two machines share no home folder, so its history is there only if it was carried.
	there := isolate.NewUser(t, w.model.URL)
	server, home := sshd.Start(t, append(there.Env, "SPINNEY_KEYRING=off")), filepath.Join(there.Home, ".spinney")
	t.Cleanup(func() {
		server.Close()
		testhome.Stop(t, home)
	})
	sshd.Place(t, built(t, "spinney"), home)
	claude, box := there.Harnesses["claude"], server.Spec(home)
	maps.DeleteFunc(claude.Env, func(name, _ string) bool { return name == "HOME" || name == "TMPDIR" })
	box.Secrets = []string{"ANTHROPIC_API_KEY"}
	w.WriteSettings(map[string]any{"harnesses": map[string]any{"claude": claude}, "hosts": map[string]any{"box": box}})
	w.model.RequireKey(isolate.Key)

	c := w.Connect()
	said := []string{"Remember the walrus."}
	w.model.Script(said[0], model.Write("first.txt", "x\n"))
	agent := w.Expect(c, w.start(c, "claude", said[0]).ID, api.StatusDone)
	work := gitrepo.At(t, agent.Checkouts[0].Path)
	work.Write("picture.bin", "\x00\xff\r\n")
	work.Link("latest", "picture.bin")
	work.Chmod("first.txt", 0o755)
	work.Git("mv", "README.md", "READ.md")
	work.Write("prices.txt", "staged\n")
	work.Git("add", "prices.txt")
	work.Write("prices.txt", "unstaged\n")
	state := func() []any {
		all := gitrepo.At(t, agent.Checkouts[0].Path).State()
		return []any{all.Files, all.Index, all.Head}
	}

	for i, to := range []string{"box", "local"} {
		before, was := state(), agent.Checkouts[0].Path
		w.Run("move", agent.ID, "--to", to)
		agent = w.Expect(c, agent.ID, api.StatusDone)
		require.Equal(t, to, agent.Host)
		require.NotEqual(t, was, agent.Checkouts[0].Path)
		require.Equal(t, before, state(), to)

		task := fmt.Sprintf("Do task %d.", i)
		script := w.model.Script(task, model.Write(to+".txt", "y\n"))
		w.Run("send", agent.ID, task)
		assert.Equal(t, "y\n", gitrepo.At(t, agent.Checkouts[0].Path).Read(to+".txt"))
		for _, earlier := range said {
			assert.Contains(t, script.Requests()[0].Body, earlier, to)
		}
		said = append(said, task)
	}
	assert.NotContains(t, w.Run("log", agent.ID), "Spinney's record", "Claude Code itself remembered")
	projects, err := os.ReadDir(filepath.Join(there.Home, ".claude", "projects"))
	require.NoError(t, err)
	assert.NotEmpty(t, projects)
}
