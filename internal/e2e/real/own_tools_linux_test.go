package real

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// A read-only agent is the hardest case: it is confined, and may call no other server's tools.
func TestEveryHarnessUsesSpinneysTools(t *testing.T) {
	for _, harness := range []string{"claude", "codex", "gemini", "opencode", "qwen", api.HarnessBuiltin} {
		t.Run(harness, func(t *testing.T) { useOwnTools(t, harness) })
	}
}

func useOwnTools(t *testing.T, harness string) {
	w := newWorld(t)
	isolate.Install(t, filepath.Join(w.Dir, "harnesses"))
	w.addModelServer()
	c := w.Connect()
	// In a definition, the subagent's prompt stays out of the parent's requests, where the scripted model would answer it.
	w.repo.Write(".cursor/agents/counter.md", "---\nharness: builtin\nshared: true\n---\nCount the prices.\n")
	steps := []model.Step{
		model.CallMCP("spinney", "start_subagent", api.StartSubagent{Definition: "counter"}),
		model.CallMCP("spinney", "wait_for_subagents", map[string]any{}),
	}
	if slices.Contains([]string{"claude", "codex", "qwen"}, harness) {
		steps = slices.Insert(steps, 0, model.FindMCP("spinney", "start_subagent"), model.FindMCP("spinney", "wait_for_subagents"))
	}
	script := w.model.Script("Have them counted.", steps...)
	w.model.Script("Count the prices.", model.Read("prices.txt"), model.Say("There are five walruses."))

	workspace, err := c.AddWorkspace(w.Ctx, api.AddWorkspace{Roots: []string{w.repo.Dir}, Trust: true})
	require.NoError(t, err)
	state, err := c.StartAgent(w.Ctx, api.StartAgent{Workspace: workspace.ID, Harness: harness, Prompt: "Have them counted.", Permissions: api.PermissionsReadOnly})
	require.NoError(t, err)
	parent := w.Expect(c, state.Agent.ID, api.StatusDone)

	assert.False(t, parent.Sandbox.Missing)
	assert.Equal(t, 1, parent.Turns)
	assert.Contains(t, w.Run("log", parent.ID), "[done] Start a subagent")
	requests := script.Requests()
	require.Equal(t, len(steps)+1, len(requests), w.Run("log", parent.ID))
	assert.True(t, strings.Contains(requests[len(steps)].Body, "There are five walruses."), "the model is given the report: %s", w.Run("log", parent.ID))
	assert.Empty(t, w.model.Rejections())
}

// addModelServer gives the built-in harness the scripted model too.
func (w *world) addModelServer() {
	text, err := os.ReadFile(filepath.Join(w.Dir, "settings.json"))
	require.NoError(w.t, err)
	var settings map[string]any
	require.NoError(w.t, json.Unmarshal(text, &settings))
	settings["providers"], settings["defaultModel"] = map[string]any{"lab": map[string]any{"api": "openai-chat", "baseUrl": w.model.URL + "/v1"}}, "lab/m1"
	w.WriteSettings(settings)
}
