package catalog

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func TestPinsAreTheVersionsThatAreTested(t *testing.T) {
	var manifest struct{ Dependencies map[string]string }
	var lock struct {
		Packages map[string]struct{ Version string }
	}
	readJSON("../../../build/adapters/package.json", &manifest)
	readJSON("../../../build/adapters/package-lock.json", &lock)
	for _, p := range presets {
		if _, run := manifest.Dependencies[p.npm.name]; assert.Equal(t, !run, p.untested, p.name) && run {
			assert.Equal(t, p.npm.version, manifest.Dependencies[p.npm.name])
			assert.Equal(t, p.npm.version, lock.Packages["node_modules/"+p.npm.name].Version)
		}
	}
}

func TestFirstRunNamesOneStepAtATime(t *testing.T) {
	f := newFixture(t)
	expect := func(state api.HarnessState, detail string, starts bool) api.Harness {
		t.Helper()
		found, err := f.get("claude"), f.Check(t.Context(), "claude")
		assert.Equal(t, state, found.State)
		assert.Contains(t, found.Detail, detail)
		assert.Equal(t, !starts, api.HasCode(err, api.CodeHarnessMissing), "%v", err)
		return found
	}
	expect(api.HarnessNeedsNode, "not found", false)
	assert.Equal(t, api.LevelWarning, f.Node(t.Context()).Level)
	f.program("node", "exit 1")
	expect(api.HarnessNeedsNode, "does not run", false)
	f.program("node", "echo v20.9.0")
	expect(api.HarnessNeedsNode, "too old", false)
	f.program("node", "echo v22.1.0")
	assert.Equal(t, api.Finding{Name: "Node.js", Level: api.LevelInfo, Detail: "v22.1.0 at " + f.path("bin/node")}, f.Node(t.Context()))
	expect(api.HarnessNeedsNode, "npm", false)
	f.program("npm", "")
	expect(api.HarnessNeedsInstall, "not installed", false)

	script := presets[0].npm.entryPoint("harnesses/claude-" + presets[0].npm.version)
	f.write(script, "")
	f.custom["claude"] = settings.Harness{Env: map[string]string{"ANTHROPIC_API_KEY": "short"}}
	assert.Equal(t, "API key in ANTHROPIC_API_KEY", expect(api.HarnessReady, "installed by Spinney", true).Account)
}

func TestLoginCommandIsOneThatTheUserHas(t *testing.T) {
	f := newFixture(t)
	f.program("node", "echo v22.1.0")
	script := presets[1].npm.entryPoint("harnesses/codex-" + presets[1].npm.version)
	f.write(script, "")
	assert.Equal(t, api.HarnessNeedsLogin, f.get("codex").State)
	assert.NoError(t, f.Check(t.Context(), "codex"))
	assert.Equal(t, harness.ShellLine(f.path("bin/node"), f.path(script), "cli", "login"), f.get("codex").Command)

	f.program("codex", `: > "$HOME/ran"`)
	f.custom["codex"] = settings.Harness{Env: map[string]string{"CODEX_HOME": "/my codex"}}
	assert.Equal(t, "CODEX_HOME='/my codex' codex login", f.get("codex").Command)
	assert.Equal(t, f.path("bin/codex"), f.get("codex").Found)
	assert.NoFileExists(t, f.path("ran"))
}

func TestAdapterOnPathIsUsed(t *testing.T) {
	f := newFixture(t)
	f.write("bin/codex-acp", "#!/usr/bin/env node\n")
	assert.Equal(t, api.HarnessNeedsNode, f.get("codex").State)
	f.program("node", "echo v22.1.0")
	assert.NoError(t, f.Check(t.Context(), "codex"))
}

func TestCustomHarnesses(t *testing.T) {
	f := newFixture(t)
	f.program("mine", "")
	t.Chdir(f.home)
	f.custom = map[string]settings.Harness{
		"mine": {Command: []string{"mine", "--key", "secret"}}, "home": {Command: []string{"~/bin/mine"}},
		"absent": {Command: []string{"absent"}}, "relative": {Command: []string{"./bin/mine"}}, "empty": {},
	}
	assert.Equal(t, api.Harness{Name: "mine", Label: "mine", State: api.HarnessReady, Detail: "Runs " + f.path("bin/mine") + ".", Custom: true}, f.get("mine"))
	assert.Equal(t, api.HarnessReady, f.get("home").State)
	for _, name := range []string{"absent", "relative", "empty"} {
		assert.Equal(t, api.HarnessMissing, f.get(name).State, name)
		assert.ErrorContains(t, f.Check(t.Context(), name), "harnesses."+name+".command")
	}
	err := f.Check(t.Context(), "typo")
	assert.True(t, api.HasCode(err, api.CodeInvalid))
	assert.ErrorContains(t, err, "claude, codex, gemini, opencode, qwen, copilot, cursor, absent, empty, home, mine, relative, terminal, demo")
	assert.True(t, f.get("demo").Scripted)
}

func TestChildrenGetABuiltEnvironment(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"CLAUDECODE", "GIT_DIR", "SPINNEY_TOKEN", "KEPT", "ADDED"} {
		t.Setenv(name, "inherited")
	}
	f.custom["claude"] = settings.Harness{Command: scriptedagent.Command(), Env: map[string]string{"ADDED": "set"}}
	sink := &harnesstest.Sink{}
	session, err := f.Start(t.Context(), "claude", harness.Spec{Dirs: []string{f.home}, Sink: sink})
	require.NoError(t, err)
	defer session.Close()
	_, err = session.Prompt(t.Context(), harness.Message{Text: "env CLAUDECODE\nenv GIT_DIR\nenv SPINNEY_TOKEN\nenv KEPT\nenv ADDED"})
	require.NoError(t, err)
	assert.Equal(t, "CLAUDECODE=GIT_DIR=SPINNEY_TOKEN=KEPT=inheritedADDED=set", sink.Reply())
}

func TestModelsAreAskedForOncePerSetup(t *testing.T) {
	f := newFixture(t)
	f.program("counted", `echo >> "$HOME/starts"; exec `+harness.ShellLine(scriptedagent.Command()...))
	startsAfterListing := func() int {
		list, err := f.Models(t.Context(), "mine")
		require.NoError(t, err)
		assert.Equal(t, "small", list.Default)
		return len(readConfig(f.path("starts")))
	}
	f.custom["mine"] = settings.Harness{Command: []string{"counted"}}
	assert.Equal(t, 1, startsAfterListing())
	assert.Equal(t, 1, startsAfterListing())

	f.custom["mine"] = settings.Harness{Command: []string{"counted"}, Env: map[string]string{"KEY": "other"}}
	session, err := f.Start(t.Context(), "mine", harness.Spec{Dirs: []string{f.home}})
	require.NoError(t, err)
	session.Close()
	assert.Equal(t, 2, startsAfterListing())
	f.custom["mine"].Env["KEY"] = "third"
	assert.Equal(t, 3, startsAfterListing())
	left, err := os.ReadDir(filepath.Join(f.home, "harnesses"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestClaudesDenyRulesAreHandedBackFromEveryPlace(t *testing.T) {
	f := newFixture(t)
	f.write(".claude/settings.json", `{"permissions": {"allow": ["Bash"], "deny": ["Read(/keys/**)"]}}`)
	f.write("tree/.git", "gitdir: "+f.path("main/.git/worktrees/tree")+"\n")
	f.write("tree/.claude/settings.json", `{"permissions": {"deny": ["Bash(rm:*)"], "ask": ["WebSearch"]}}`)
	f.write("main/.claude/settings.local.json", `{"permissions": {"deny": ["Edit(/.env)", "Read(//etc/**)"]}}`)
	options := claudeMeta(&launch{env: childEnvironment(nil), spec: harness.Spec{Dirs: []string{f.path("tree")}}})["claudeCode"].(object)["options"].(object)
	assert.Equal(t, claudeRules{
		Deny: []string{"Read(/" + f.path(".claude/keys/**)"), "Bash(rm:*)", "Edit(/" + f.path("tree/.env)"), "Read(//etc/**)"},
		Ask:  []string{"Edit", "Write", "NotebookEdit", "WebSearch"},
	}, options["managedSettings"].(object)["permissions"])
}
