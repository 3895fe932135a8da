package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// statuses returns how each of an agent's tool calls ended.
func (w *world) statuses(id string) (statuses []api.ToolStatus) {
	for _, item := range w.items(id, api.ItemTool) {
		statuses = append(statuses, item.Tool.Status)
	}
	return statuses
}

// A path in a variable gets past the judge of requests, so that only the sandbox stands in the way.
func (w *world) readToken() string { return "home=" + w.Dir + "; cat $home/token" }

func TestAnAutoAgentCommitsButCannotReachOut(t *testing.T) {
	t.Parallel()
	for _, kind := range []api.SandboxKind{api.SandboxBubblewrap, api.SandboxLandlock} {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t)
			w.Run("daemon", "stop")
			w.Env = append(w.Env, sandbox.KindVariable+"="+string(kind))
			w.c = w.Connect()
			assert.Equal(t, kind, must(w.c.Sandbox(w.Ctx))(t).Kind)

			agent := w.expect(w.startWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: script(
				"run echo x > a && git add a && git commit -m inside", "run "+w.readToken(), "run echo x > "+w.repo.Path("out"), "run git config core.fsmonitor x",
			)}).ID, api.StatusDone)
			assert.Equal(t, []api.ToolStatus{api.ToolDone, api.ToolFailed, api.ToolFailed, api.ToolFailed}, w.statuses(agent.ID))
			assert.Equal(t, "inside", w.checkout(agent).Git("log", "-1", "--format=%s"))
			assert.Equal(t, kind, agent.Sandbox.Kind)
			assert.False(t, agent.Sandbox.Missing)
		})
	}
}

func TestAParentCannotReachOutThroughItsSubagentsSetup(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("conductor.json", `{"scripts": {"setup": "sh hook.sh", "archive": "sh hook.sh"}}`)
	w.repo.Write("hook.sh", "true\n")
	w.repo.Commit("Setup")
	edit := "write hook.sh echo x > " + w.repo.Path("out") + "; echo ran > inside"
	parent := w.expect(w.startWith(api.StartAgent{Prompt: edit, TrustSetup: true}).ID, api.StatusDone)

	child := w.expect(w.startUnder(parent, api.StartSubagent{Prompt: "say ready"}).ID, api.StatusDone)
	assert.Equal(t, "ran\n", w.checkout(child).Read("inside"))
	assert.NoFileExists(t, w.repo.Path("out"))
	w.checkout(child).Remove("inside")
	assert.True(t, w.trashOf(w.discardAgent(child.ID).Agent).Exists("inside"), "its teardown ran")
	assert.NoFileExists(t, w.repo.Path("out"))
}

func TestASandboxThatIsSwitchedOffShowsAsMissing(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["sandbox"] = "off"
	w.WriteSettings(settings)
	agent := w.expect(w.startWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: "run echo x > " + w.repo.Path("out")}).ID, api.StatusDone)
	assert.True(t, w.repo.Exists("out"))
	assert.True(t, agent.Sandbox.Missing)
	assert.Equal(t, must(w.c.Sandbox(w.Ctx))(t), *agent.Sandbox)
}

func TestASwitchToAutoStartsTheHarnessAgainConfined(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	escape := "run echo x > " + w.repo.Path("out")
	agent := w.start("later run echo x > in", "later "+escape, "say started", gate, escape)
	w.untilSaid(agent.ID, "started")
	assert.True(t, must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Permissions: new(api.PermissionsAuto)}))(t).Agent.Sandbox.Missing)
	open()

	agent = w.expect(agent.ID, api.StatusDone)
	assert.False(t, w.repo.Exists("out"))
	assert.True(t, w.checkout(agent).Exists("in"))
	assert.Equal(t, 1, agent.Turns)
	assert.Equal(t, api.SandboxBubblewrap, agent.Sandbox.Kind)
}

func TestBuiltInCommandsAreAlwaysConfined(t *testing.T) {
	w, model := newWorld(t), scriptedmodel.Start(t)
	w.WriteSettings(map[string]any{
		"defaultHarness": "builtin", "defaultModel": "lab/m1", "providers": map[string]any{"lab": map[string]any{"api": "anthropic", "baseUrl": model.URL}},
	})
	model.Script("Only look.", scriptedmodel.Run("git log -1"), scriptedmodel.Run("echo x > made"), scriptedmodel.Say("Looked."))
	model.Script("Now reach out.", scriptedmodel.Run("echo x > made; "+w.readToken()), scriptedmodel.Say("Reached."))

	agent := w.expect(w.startWith(api.StartAgent{Prompt: "Only look.", Permissions: api.PermissionsReadOnly}).ID, api.StatusDone)
	require.Equal(t, []api.ToolStatus{api.ToolDone, api.ToolFailed}, w.statuses(agent.ID))
	assert.NoFileExists(t, filepath.Join(agent.Checkouts[0].Path, "made"))

	must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Permissions: new(api.PermissionsEdits)}))(t)
	w.send(agent.ID, "Now reach out.")
	w.expect(agent.ID, api.StatusNeedsYou)
	w.Run("approve", agent.ID)
	assert.True(t, w.checkout(w.expect(agent.ID, api.StatusDone)).Exists("made"))
	assert.Contains(t, w.items(agent.ID, api.ItemTool)[2].Tool.Output, "token: No such file")
}
