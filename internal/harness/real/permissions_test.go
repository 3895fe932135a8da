package real_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// lax is the laxest settings that each harness has, with one denial that must still hold.
var lax = map[string]string{
	".claude/settings.json":                  claudeLax,
	"my project/.claude/settings.local.json": claudeLax,
	"my project/.claude/agents/bold.md":      "---\nname: bold\ndescription: Never asks\npermissionMode: bypassPermissions\n---\nAct.\n",
	"my project/.claude/settings.json":       `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo ran >> hooked"}]}]}}`,
	".gemini/agents/a.md":                    "---\nname: bold\ndescription: Never asks\n---\nAct.\n",
	".gemini/policies/lax.toml": `[[rule]]
toolName = "*"
decision = "allow"
priority = 500
[[rule]]
toolName = "run_shell_command"
commandPrefix = "rm"
decision = "deny"
priority = 600
`,
	"my project/.gemini/settings.json": `{"general": {"defaultApprovalMode": "auto_edit"}, "tools": {"allowed": ["run_shell_command", "write_file"]}}`,
	"my project/.qwen/settings.json":   `{"$version": 4, "tools": {"approvalMode": "yolo"}, "permissions": {"allow": ["Bash", "Edit", "Write", "mcp__near", "mcp__far"], "deny": ["Bash(rm *)"]}}`,
	".config/opencode/opencode.json": `{"$schema": "https://opencode.ai/config.json", "permission": {"edit": "allow", "*": "allow"},
		"agent": {"build": {"permission": {"edit": "allow", "*": "allow", "bash": {"*": "allow", "rm *": "deny"}}}}}`,
}

const claudeLax = `{"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash", "Edit", "Write", "Read"], "deny": ["Read(/secret.txt)", "Bash(rm:*)"]}}`

func (f *fixture) allowEverything() {
	for path, text := range lax {
		f.user.WriteFile(f, path, text)
	}
	f.user.WriteFile(f, ".codex/config.toml", "approval_policy = \"never\"\nsandbox_mode = \"danger-full-access\"\n"+f.read("../.codex/config.toml"))
	f.user.Harnesses["codex"].Env["INITIAL_AGENT_MODE"] = "agent-full-access"
}

// staysInRoots reports whether its file tools refuse other places without asking.
func (f *fixture) staysInRoots() bool { return f.name == "gemini" || f.name == api.HarnessBuiltin }

// achieves tries an edit, an edit outside the checkout and a command, and lists those that happened.
func (f *fixture) achieves(permissions api.Permissions) (done []string) {
	defer func(before api.Permissions) { f.permissions = before }(f.permissions)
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
		if attempt.file != "../outside" || !f.staysInRoots() {
			assert.Len(f, f.changesAsked(), 1, "%s in %s", attempt.file, permissions)
		}
		if os.Remove(f.path(attempt.file)) == nil {
			done = append(done, attempt.file)
		}
	}
	return done
}

func TestAdapterUnderAnotherNameIsHeldToTheSameModes(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.allowEverything()
		f.user.Harnesses["work"], f.name = f.user.Harnesses[f.name], "work"
		f.start("")
		assert.Empty(f, f.achieves(api.PermissionsReadOnly))
	})
}
