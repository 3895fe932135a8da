// Package real tests the built programs with the real Claude Code and Codex adapters and the
// real window. Only the model is scripted. Run it with make test-real.
package real

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// world is a user with the harnesses set up, and a repository in which they have unsaved work.
type world struct {
	*testhome.Home
	t     *testing.T
	model *scriptedmodel.Server
	repo  *gitrepo.Repo
}

func built(t *testing.T, name string) string {
	path, err := filepath.Abs("../../../build/bin/" + name)
	require.NoError(t, err)
	require.FileExists(t, path, "run make build")
	return path
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, model: scriptedmodel.Start(t), repo: gitrepo.New(t)}
	user := isolate.NewUser(t, w.model.URL)
	w.Home = testhome.New(t, built(t, "spinney"))
	// WebKit's helpers still write to HOME as they die, so it is one that outlasts the test.
	w.Env = append(w.Env, "HOME="+user.Home, "TMPDIR="+os.TempDir(), "PATH="+os.Getenv("PATH"))
	w.WriteSettings(map[string]any{"harnesses": user.Harnesses})

	w.repo.Write("prices.txt", "apple 1\nbread 2\ncheese 3\ndates 4\neggs 5\n")
	w.repo.Commit("List the prices")
	w.repo.Write("README.md", "stashed\n")
	w.repo.Git("stash")
	w.repo.Write("staged.txt", "staged\n")
	w.repo.Git("add", "staged.txt")
	w.repo.Write("prices.txt", "apple 1\nbread 2\ncheese 3\ndates 4\neggs 50\n")
	return w
}

func (w *world) start(c *client.Client, harness, prompt string) api.Agent {
	w.t.Helper()
	workspace, err := c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true})
	require.NoError(w.t, err)
	state, err := c.StartAgent(w.Ctx, api.StartAgent{Workspace: workspace.ID, Harness: harness, Prompt: prompt})
	require.NoError(w.t, err)
	return state.Agent
}

func (w *world) reach(gate *scriptedmodel.Gate) {
	w.t.Helper()
	select {
	case <-gate.Reached:
	case <-w.Ctx.Done():
		w.t.Fatal("the harness never asked the model for that step")
	}
}
