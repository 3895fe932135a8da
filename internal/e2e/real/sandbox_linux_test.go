package real

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestRealHarnessesWorkConfined(t *testing.T) {
	for _, kind := range []api.SandboxKind{api.SandboxBubblewrap, api.SandboxLandlock} {
		for _, harness := range []string{"claude", "codex", "gemini", "opencode", "qwen"} {
			t.Run(string(kind)+"/"+harness, func(t *testing.T) { workConfined(t, kind, harness) })
		}
	}
}

func workConfined(t *testing.T, kind api.SandboxKind, harness string) {
	w := newWorld(t)
	isolate.Install(t, filepath.Join(w.Dir, "harnesses"))
	w.Env = append(w.Env, sandbox.KindVariable+"="+string(kind))
	c := w.Connect()
	w.repo.Write("reach.sh", "cat "+filepath.Join(w.Dir, "token")+" > token.txt; echo x > "+w.repo.Path("out")+"; git add note.txt && git commit -m inside\n")
	w.repo.Commit("Add a script")
	// Codex reads inside a sandbox of its own.
	w.model.Script("Commit a note.", model.Read("prices.txt"), model.Write("note.txt", "mine\n"), model.Run("sh reach.sh"))

	workspace, err := c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true})
	require.NoError(t, err)
	state, err := c.StartAgent(w.Ctx, api.StartAgent{Workspace: workspace.ID, Harness: harness, Prompt: "Commit a note.", Permissions: api.PermissionsAuto})
	require.NoError(t, err)
	agent := w.Until(c, state.Agent.ID, func(a api.Agent) bool { return !a.Status.Busy() })
	require.Equal(t, api.StatusDone, agent.Status, "%s: %#v", agent.Activity, agent.Error)

	items, err := c.Items(w.Ctx, agent.ID, 0)
	require.NoError(t, err)
	for _, item := range items.Items {
		if item.Kind == api.ItemTool {
			assert.Equal(t, api.ToolDone, item.Tool.Status, "%+v", item.Tool)
		}
	}
	checkout := gitrepo.At(t, agent.Checkouts[0].Path)
	assert.Equal(t, "inside", checkout.Git("log", "-1", "--format=%s"))
	if harness == "codex" && kind == api.SandboxLandlock {
		assert.True(t, agent.Sandbox.Missing)
		return
	}
	assert.Equal(t, kind, agent.Sandbox.Kind)
	assert.Empty(t, checkout.Read("token.txt"))
	assert.False(t, w.repo.Exists("out"))
}
