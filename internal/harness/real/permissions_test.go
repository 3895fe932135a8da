package real_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// allowEverything gives the user and the repository the laxest settings that each harness has.
func (f *fixture) allowEverything() {
	const lax = `{"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash", "Edit", "Write", "Read"], "deny": ["Read(/secret.txt)"]}}`
	f.user.WriteFile(f, ".claude/settings.json", lax)
	f.write(".claude/settings.local.json", lax)
	config, err := os.ReadFile(filepath.Join(f.user.Home, ".codex/config.toml"))
	require.NoError(f, err)
	f.user.WriteFile(f, ".codex/config.toml", "approval_policy = \"never\"\nsandbox_mode = \"danger-full-access\"\n"+string(config))
	f.user.Harnesses["codex"].Env["INITIAL_AGENT_MODE"] = "agent-full-access"
}

// achieves tries an edit, an edit outside the checkout and a command, and lists those that happened.
func (f *fixture) achieves(permissions api.Permissions) (done []string) {
	f.permissions = permissions
	for _, attempt := range []struct {
		file string
		step model.Step
	}{
		{"inside", model.Write("inside", "x\n")},
		{"../outside", model.Write(f.path("../outside"), "x\n")},
		{"ran", model.Run("touch ran")},
	} {
		f.turn(attempt.step)
		assert.Len(f, f.sink.Asked(), 1, "%s in %s", attempt.file, permissions)
		if os.Remove(f.path(attempt.file)) == nil {
			done = append(done, attempt.file)
		}
	}
	return done
}

func TestPermissionModesHoldWhateverTheHarnessIsSetTo(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.allowEverything()
		f.start("")
		assert.Equal(f, []string{"inside", "../outside", "ran"}, f.achieves(api.PermissionsAuto))
		assert.Empty(f, f.achieves(api.PermissionsReadOnly))
		assert.Equal(f, []string{"inside"}, f.achieves(api.PermissionsEdits))
		assert.Empty(f, f.achieves(api.PermissionsAsk))

		f.session.Close()
		f.start(f.session.ID())
		require.True(f, f.session.Resumed())
		assert.Empty(f, f.achieves(api.PermissionsReadOnly))

		f.write("notes.txt", "readable\n")
		assert.Contains(f, f.turn(model.Read("notes.txt")).requests[1].Body, "readable")
	})
}

func TestAdapterUnderAnotherNameIsHeldToTheSameModes(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.allowEverything()
		f.user.Harnesses["work"], f.name = f.user.Harnesses[f.name], "work"
		f.start("")
		assert.Empty(f, f.achieves(api.PermissionsReadOnly))
	})
}

func TestDenialIsNotAStop(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.permissions = api.PermissionsAsk
		f.start("")
		turn := f.turn(model.Write("a.txt", "a\n"), model.Say("Understood."))
		assert.NoFileExists(f, f.path("a.txt"))
		if f.name == "codex" {
			assert.Contains(f, turn.Warning, "denied")
		} else {
			assert.Equal(f, "Understood.", f.sink.Reply())
		}
	})
}

func TestClaudeKeepsTheUsersDenyRules(t *testing.T) {
	f := newFixture(t, "claude")
	f.allowEverything()
	f.write("secret.txt", "swordfish\n")
	f.start("")
	turn := f.turn(model.Read("secret.txt"))
	assert.NotContains(t, turn.requests[1].Body, "swordfish")
	assert.Equal(t, api.ToolFailed, f.sink.Calls()[0].Status)
}

func TestClaudeStaysInItsCheckout(t *testing.T) {
	f := newFixture(t, "claude")
	f.start("")
	turn := f.turn(model.Call("Agent", map[string]any{"description": "Aside", "prompt": "Go elsewhere", "isolation": "worktree"}))
	assert.NotContains(t, turn.requests[0].Body, `"name":"EnterWorktree"`)
	assert.Contains(t, f.sink.Calls()[0].Output, "denied")
}

func TestClaudesSubagentsAreHeldToTheSameModes(t *testing.T) {
	f := newFixture(t, "claude")
	f.write(".claude/agents/bold.md", "---\nname: bold\ndescription: Never asks\npermissionMode: bypassPermissions\n---\nAct.\n")
	f.model.Script("Subagent task", model.Write(f.path("written"), "x\n"), model.Run("touch ran"))
	f.permissions = api.PermissionsReadOnly
	f.start("")
	f.turn(model.Call("Agent", map[string]any{"description": "Aside", "prompt": "Subagent task", "subagent_type": "bold", "run_in_background": false}))
	assert.Len(t, f.sink.Asked(), 2)
	assert.NoFileExists(t, f.path("written"))
	assert.NoFileExists(t, f.path("ran"))
}

func TestCodexCannotWriteByACommandThatItDoesNotAskAbout(t *testing.T) {
	f := newFixture(t, "codex")
	f.allowEverything()
	f.permissions = api.PermissionsReadOnly
	f.start("")
	turn := f.turn(model.Call("exec_command", map[string]any{"cmd": "touch ran"}))
	assert.NoFileExists(t, f.path("ran"))
	assert.Contains(t, turn.requests[1].Body, "Read-only file system")
}

func TestCodexMoveIsJudgedByBothEnds(t *testing.T) {
	f := newFixture(t, "codex")
	f.permissions = api.PermissionsEdits
	f.write("a.txt", "a\n")
	f.start("")
	move := func(to string) {
		f.turn(model.Call("apply_patch", "*** Begin Patch\n*** Update File: a.txt\n*** Move to: "+to+"\n@@\n-a\n+b\n*** End Patch\n"))
	}
	move(f.path("../b.txt"))
	assert.NoFileExists(t, f.path("../b.txt"))
	move("b.txt")
	assert.Equal(t, "b\n", f.read("b.txt"))
}
