//go:build unix

package builtin

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
)

// configure reads the folder's configuration and that of the home beside it, with everything approved.
func (f *fixture) configure() {
	found := repoconfig.Load([]api.Checkout{{Root: f.Dir, Path: f.Dir, NotIsolated: true}}, f.folder("home").Dir)
	require.Empty(f.t, found.Warnings)
	f.spec.Config = found.Select(repoconfig.Builtin, nil).Config
	f.spec.Hooks = hook.New(hook.Options{
		Hooks: f.spec.Config.Hooks, Dirs: f.spec.Dirs, Env: []string{"PATH=" + os.Getenv("PATH")}, Tracker: f.harness.opts.Tracker,
		Notify: func(_ api.Level, text string) { f.t.Log(text) },
	})
	f.t.Cleanup(func() { f.spec.Hooks.Close(api.StatusDone) })
}

// hooks configures hooks in Cursor's format, from events and their commands.
func (f *fixture) hooks(commands map[string]string) {
	entries := map[string][]map[string]string{}
	for event, command := range commands {
		entries[event] = []map[string]string{{"command": command}}
	}
	data, err := json.Marshal(map[string]any{"version": 1, "hooks": entries})
	require.NoError(f.t, err)
	f.Write(".cursor/hooks.json", string(data))
	f.configure()
}

func TestRulesArriveWhenTheyApplyAndOnlyOnce(t *testing.T) {
	f := newFixture(t)
	f.Write("AGENTS.md", "ALWAYS RULE")
	f.Write("web/AGENTS.md", "NESTED RULE")
	f.Write(".cursor/rules/go.mdc", "---\nglobs: **/*.go\n---\nGLOB RULE")
	f.Write(".cursor/rules/release.mdc", "---\ndescription: How to release\n---\nDESCRIBED RULE")
	f.Write("web/a.ts", "x")
	f.configure()
	count := func() []int {
		return []int{strings.Count(f.heard(), "NESTED RULE"), strings.Count(f.heard(), "GLOB RULE")}
	}

	f.ok("list")
	assert.Regexp(t, `(?s)ALWAYS RULE.*How to release`, f.lastRequest().System)
	assert.NotRegexp(t, "NESTED|GLOB|DESCRIBED", f.lastRequest().System+f.heard())
	assert.Len(t, harnesstest.All[harness.Context](f.sink)[0].Parts, 5)

	f.run(use("read", "path", "web/a.ts"), use("read", "path", "web/a.ts", "limit", 1))
	assert.Equal(t, []int{1, 0}, count())
	f.restart()
	f.ok("write", "path", "web/b.go", "content", "x")
	assert.Equal(t, []int{1, 1}, count())

	f.turn("/compact", says("A summary."))
	f.ok("read", "path", "web/a.ts")
	assert.Equal(t, []int{1, 0}, count(), "a summary does not stand in for a rule")

	assert.Contains(t, f.ok("skill", "name", ".cursor/rules/release.mdc"), "DESCRIBED RULE")
	assert.Contains(t, f.refused("skill", "name", "other"), "no skill or rule")
}

func TestASkillInTheUsersHomeCanBeReadAndNoMore(t *testing.T) {
	f := newFixture(t)
	home := f.folder("home")
	home.Write(".claude/skills/pdf/SKILL.md", "---\ndescription: Fill in forms\n---\nSee forms.md")
	home.Write(".claude/skills/pdf/forms.md", "THE FORMS")
	home.Write("diary", "private")
	home.Link(".claude/skills/pdf/link", home.Path("diary"))
	f.configure()

	assert.Contains(t, f.ok("skill", "name", "pdf"), "See forms.md")
	assert.Contains(t, f.ok("read", "path", home.Path(".claude/skills/pdf/forms.md")), "THE FORMS")
	assert.Contains(t, f.refused("write", "path", home.Path(".claude/skills/pdf/forms.md"), "content", "x"), "leads outside")
	for _, name := range []string{"diary", ".claude/skills/pdf/link", ".claude/skills/pdf/../../../diary"} {
		assert.Contains(t, f.refused("read", "path", home.Dir+"/"+name), "leads outside")
	}
}

func TestCursorignoreHidesFilesFromEveryFileTool(t *testing.T) {
	f := newFixture(t)
	f.Write(".cursorignore", "vault/\n*.pem\n")
	f.Write("vault/a", "private\n")
	f.Write("key.pem", "private\n")
	f.Write("open", "public\n")
	f.Link("to-vault", "vault")
	f.Link("named.pem", "open")
	f.configure()

	for _, path := range []string{"vault", "vault/a", "vault/new", "key.pem", "new.pem", "to-vault/a", "named.pem", "open/../key.pem"} {
		for _, result := range f.run(everyFileTool(path)...) {
			assert.Contains(t, result.Text, ".cursorignore", path)
		}
	}
	assert.Equal(t, ".cursorignore\nopen\nto-vault (a link)\n", f.ok("list", "depth", 3, "include_ignored", true))
	assert.Equal(t, "No matches.", f.ok("search", "pattern", "private", "include_ignored", true))
}

func TestHooksDenyRewriteAndAskBeforeApproval(t *testing.T) {
	f := newFixture(t)
	f.hooks(map[string]string{
		"preToolUse": `case "$(cat)" in *REWRITE*) echo '{"updated_input":{"command":"echo rewritten"}}';;` +
			` *ASTRAY*) echo '{"updated_input":{"file_path":"../astray"}}';; esac`,
		"beforeShellExecution": `case "$(cat)" in *DENY*) echo '{"permission":"deny","agent_message":"Not here."}';; *ASK*) echo '{"permission":"ask"}';; esac`,
	})

	assert.Contains(t, f.refused("shell", "command", "echo >DENY"), "Not here.")
	assert.Empty(t, f.sink.Asked())
	assert.False(t, f.Exists("DENY"))

	assert.Equal(t, "rewritten\n", f.ok("shell", "command", "echo REWRITE"))
	assert.Equal(t, "echo rewritten", f.sink.Asked()[0].Command)

	f.ok("shell", "command", "echo ASK")
	assert.Equal(t, api.EffectAsk, f.sink.Asked()[0].Hook.Effect)

	assert.Contains(t, f.refused("write", "path", "a", "content", "ASTRAY"), "leads outside")
}

func TestAHookKeepsAFilesContentFromEveryTool(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "the word is CLASSIFIED\n")
	f.Write("b", "the word is plain\n")
	f.hooks(map[string]string{"beforeReadFile": `if grep -q 'CLASS[I]FIED'; then exit 2; fi`})

	assert.Contains(t, f.refused("read", "path", "a"), "denied by a hook")
	assert.Equal(t, "b:1:the word is plain\n", f.ok("search", "pattern", "word"))
	f.refused("edit", "path", "a", "old_text", "the  word", "new_text", "x")
	assert.NotContains(t, f.heard(), "CLASSIFIED")
}

func TestHooksAfterAnEditAndBeforeASummary(t *testing.T) {
	f := newFixture(t)
	f.hooks(map[string]string{"afterFileEdit": "echo formatted >>a", "postToolUse": `echo '{"additional_context":"Mind the linter."}'`, "preCompact": "cat >compacting"})

	f.ok("write", "path", "a", "content", "x\n")
	assert.Contains(t, f.heard(), "Mind the linter.")
	assert.Contains(t, f.refused("write", "path", "a", "content", "y\n"), "changed since you read it")
	assert.Equal(t, "x\nformatted\n", f.Read("a"))

	f.turn("/compact", says("A summary."))
	assert.Contains(t, f.Read("compacting"), `"trigger":"manual"`)
}

func TestAHookCanEndTheTurn(t *testing.T) {
	f := newFixture(t)
	f.Write(".claude/settings.json", `{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"echo '{\"continue\":false,\"stopReason\":\"Enough.\"}'"}]}]}}`)
	f.configure()
	outcome := f.turn("Go.", replies(use("write", "path", "a", "content", "x"), use("write", "path", "b", "content", "x")))
	assert.Contains(t, outcome.Warning, "Enough.")
	assert.True(t, f.Exists("a"))
	assert.False(t, f.Exists("b"))
	f.turn("Again.", says("Yes."))
}

func TestMCPTools(t *testing.T) {
	f := newFixture(t)
	t.Setenv("FAKE_API_KEY", testKey)
	f.spec.Config.MCP = []repoconfig.MCPServer{{Name: "local", Command: mcpserver.Command(), Dir: f.Dir}}

	assert.Equal(t, "echo: hi", f.ok("mcp__local__echo", "text", "hi"))
	asked := f.sink.Asked()[0]
	assert.Equal(t, []string{"local:echo", `{"text":"hi"}`}, []string{asked.MCP, asked.Input})
	assert.Equal(t, "FAKE_API_KEY=", f.ok("mcp__local__env", "name", "FAKE_API_KEY"))
	assert.Len(t, f.run(use("mcp__local__picture"))[0].Images, 1)
	f.refused("mcp__local__fail")
	assert.Contains(t, f.run(model.Block{Kind: model.ToolCall, Name: "mcp__local__echo", Arguments: "{"})[0].Text, "not valid JSON")
	assert.Contains(t, f.refused("mcp__local__die"), "local")
	assert.Equal(t, "echo: back", f.ok("mcp__local__echo", "text", "back"))

	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision { return api.DecisionDenied }
	assert.Contains(t, f.refused("mcp__local__echo", "text", "no"), "denied")
}
