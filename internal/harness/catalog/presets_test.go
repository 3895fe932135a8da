package catalog

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

// scripted puts a program on PATH that notes its arguments, and is the scripted agent.
func (f *fixture) scripted(name string, flags ...string) {
	f.program(name, `echo "$@" > "$HOME/arguments"; exec `+harness.ShellLine(scriptedagent.Command(flags...)...))
}

func TestTheUsersOwnCopyIsRunUntilSpinneyHasOne(t *testing.T) {
	f := newFixture(t)
	f.scripted("opencode", "-modes", "build,plan,yolo")
	assert.Equal(t, "Runs "+f.path("bin/opencode")+".", f.get("opencode").Detail, "it needs no Node.js")
	list, err := f.Models(t.Context(), "opencode")
	require.NoError(t, err)
	assert.Equal(t, "acp\n", string(readConfig(f.path("arguments"))))
	assert.Len(t, list.Modes, 3)

	p := presetNamed("opencode")
	f.write(p.npm.entryPoint("harnesses/opencode-"+p.npm.version), "")
	assert.Contains(t, f.get("opencode").Detail, "installed by Spinney")
}

func TestCursorIsFoundAndNeverInstalled(t *testing.T) {
	f := newFixture(t)
	f.program("agent", "") // someone else's
	assert.Equal(t, api.HarnessMissing, f.get("cursor").State)
	_, err := f.Install("cursor")
	assert.ErrorContains(t, err, "from its own site")

	f.write("share/cursor-agent/1/cursor-agent", "#!/bin/sh\n")
	require.NoError(t, os.Remove(f.path("bin/agent")))
	require.NoError(t, os.Symlink(f.path("share/cursor-agent/1/cursor-agent"), f.path("bin/agent")))
	found := f.get("cursor")
	assert.Equal(t, api.HarnessReady, found.State)
	assert.True(t, found.Untested)
	assert.Equal(t, &api.LoginCommand{Args: []string{f.path("bin/agent"), "login"}}, found.Login)
}

func TestABrowserLoginIsFollowedToItsEnd(t *testing.T) {
	f := newFixture(t)
	logIn := func() api.Harness {
		begun, err := f.LogIn("gemini")
		require.NoError(t, err)
		assert.Equal(t, api.HarnessLoggingIn, begun.State)
		return f.await(func(h api.Harness) bool { return h.State != api.HarnessLoggingIn })
	}
	f.scripted("gemini", "-logged-out")
	failed := logIn()
	assert.Equal(t, api.HarnessNeedsLogin, failed.State)
	assert.Contains(t, failed.Error.Output, "The browser was closed.")
	assert.Contains(t, failed.Fix, "/auth")

	f.scripted("gemini")
	f.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "oauth-personal"}}}`)
	f.write(".gemini/google_accounts.json", `{"active": "user@example.com"}`)
	done := logIn()
	assert.Equal(t, api.HarnessReady, done.State)
	assert.Nil(t, done.Error)

	f.scripted("qwen")
	_, err := f.LogIn("qwen")
	assert.ErrorContains(t, err, "type /auth after running this in a terminal: qwen")
}

func TestWhoPaysForTheOtherPresets(t *testing.T) {
	const key = "made-up-key-of-some-length-1234"
	for _, c := range []struct{ preset, variable, path, text, want string }{
		{"gemini", "GEMINI_API_KEY", "", "", "API key …1234 in GEMINI_API_KEY"},
		{"gemini", "", ".gemini/.env", "# mine\r\nexport GEMINI_API_KEY=\"" + key + "\" # new\r\n", "API key …1234 in GEMINI_API_KEY"},
		{"gemini", "GEMINI_API_KEY", ".gemini/settings.json", "\uFEFF{// mine\n\"security\": {\"auth\": {\"selectedType\": \"vertex-ai\"}},}", "Your Google Cloud account"},
		{"qwen", "OPENAI_API_KEY", "", "", "API key …1234 in OPENAI_API_KEY"},
		{"qwen", "OPENAI_API_KEY", ".qwen/settings.json", `{"security": {"auth": {"selectedType": "openai"}}, "env": {"PLAN_KEY": "` + key + `"}, "model": {"name": "b"},
			"modelProviders": {"openai": [{"id": "a", "envKey": "OTHER"}, {"id": "b", "envKey": "PLAN_KEY", "baseUrl": "https://example.com/secret"}]}}`,
			"API key …1234 in PLAN_KEY, through example.com"},
		{"opencode", "", ".local/share/opencode/auth.json", `{"zen": {"type": "api", "key": "` + key + `"}, "github": {"type": "oauth"}}`,
			"The model's provider: github login; zen API key …1234"},
		{"copilot", "GH_TOKEN", "", "", "GitHub token …1234 in GH_TOKEN"},
		{"copilot", "", "", "", ""},
		{"cursor", "CURSOR_API_KEY", "", "", "API key …1234 in CURSOR_API_KEY"},
	} {
		f := &fixture{T: t, home: t.TempDir()}
		if c.path != "" {
			f.write(c.path, c.text)
		}
		payer := presetNamed(c.preset).account(environment{"HOME": f.home, c.variable: key})
		assert.Equal(t, c.want, payer.name)
		assert.Empty(t, payer.missing, c.preset)
	}
}

func (f *fixture) prepared(name string, env map[string]string, dirs ...string) *launch {
	l := &launch{catalog: f.Catalog, env: childEnvironment(env), spec: harness.Spec{Dirs: dirs}}
	require.NoError(f, presetNamed(name).prepare(l))
	return l
}

func TestOpenCodeAsksLastAndKeepsTheUsersDenials(t *testing.T) {
	f := newFixture(t)
	f.write(".config/opencode/opencode.jsonc", `{"permission": {"edit": "allow", /* only git */ "bash": {"*": "deny", "git *": "allow"}}}`)
	l := f.prepared("opencode", map[string]string{openCodeContent: `{"agent": {"build": {"steps": 9}}, "model": "mine"}`}, f.home)
	var config struct {
		Model string
		Agent map[string]struct {
			Steps      int
			Permission json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal([]byte(l.env.get(openCodeContent)), &config))
	assert.Equal(t, "mine", config.Model)
	assert.Equal(t, 9, config.Agent["build"].Steps)
	assert.Regexp(t, `^{"bas\?":{"\*":"ask"},"edi\?":{"\*":"ask"},.*"bash\*":{"\*":"deny"},"bash\*\*":{"git \*":"ask"},"tas`, string(config.Agent["build"].Permission))

	l.set(openCodeContent, "{")
	assert.ErrorContains(t, prepareOpenCode(l), "not a JSON object")
}

func TestQwenKeepsTheSystemsDefaultsAndGetsTheRoots(t *testing.T) {
	f := newFixture(t)
	f.write("defaults.json", `{"permissions": {"deny": ["Bash(rm *)"], "ask": ["Read"]}}`)
	l := f.prepared("qwen", map[string]string{qwenDefaultsVariable: f.path("defaults.json")}, "/first", f.home, f.path("gone"))
	var defaults struct{ Permissions claudeRules }
	readJSON(l.env.get(qwenDefaultsVariable), &defaults)
	assert.Equal(t, []string{"Bash(rm *)"}, defaults.Permissions.Deny)
	assert.Subset(t, defaults.Permissions.Ask, []string{"Read", "Bash", "Edit"})
	assert.Equal(t, []string{"--include-directories", f.home}, l.command)
}

func TestGeminiIsToldToUseItsKeyOnlyIfNothingElseWasChosen(t *testing.T) {
	f := newFixture(t)
	assert.Equal(t, "gemini-api-key", f.prepared("gemini", nil, f.home).env.get("GEMINI_CLI_AUTH_OVERRIDE"))
	f.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "oauth-personal"}}, "tools": {"exclude": ["run_shell_command(rm -rf)"]}}`)
	l := f.prepared("gemini", nil, f.home)
	assert.Empty(t, l.env.get("GEMINI_CLI_AUTH_OVERRIDE"))
	assert.Contains(t, string(readConfig(l.command[1])), `commandPrefix = "rm -rf"`)
}

type fakeBuiltin struct{ Builtin }

func (fakeBuiltin) Describe(context.Context) api.Harness { return api.Harness{State: api.HarnessReady} }

func TestThePresetBehindAName(t *testing.T) {
	f := newFixture(t)
	f.opts.Builtin = fakeBuiltin{}
	f.custom = map[string]settings.Harness{
		"own": {Command: []string{"/opt/gemini", "--acp"}}, "npx": {Command: []string{"npx", "@qwen-code/qwen-code@latest", "--acp"}},
		"other": {Command: []string{"my-agent", "--provider", "gemini"}}, "codex": {Command: []string{"opencode", "acp"}},
	}
	for name, want := range map[string]string{"own": "gemini", "npx": "qwen", "other": "", "codex": "opencode", "claude": "claude", "builtin": "builtin", "demo": ""} {
		assert.Equal(t, want, f.Preset(name), name)
	}
	assert.True(t, slices.ContainsFunc(f.List(t.Context()), func(h api.Harness) bool { return h.Builtin }))
	_, err := f.LogIn("builtin")
	assert.ErrorContains(t, err, "provider")
}
