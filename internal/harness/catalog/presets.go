package catalog

import (
	"slices"

	"github.com/spinney-app/spinney/internal/harness/acp"
)

// The demo's harness has no adapter and no login, so it is not in the table.
const demoName, demoLabel = "demo", "Scripted demo"

// preset is all that sets one vendor's harness apart.
type preset struct {
	name, label string
	// program is the vendor's own command, which Spinney looks for and never runs.
	program string
	// The adapter is an npm package, with a command, that makes the program speak ACP.
	adapter, version, command string
	// native matches the package that holds the program for this platform. npm treats it as optional.
	native string
	// loginArgs log in, given to the program, or to the adapter after passThrough.
	loginArgs   []string
	passThrough string
	// configVariable moves the folder that holds the login.
	configVariable string
	account        func(environment) account
	traits         func(env environment, dir string) acp.Traits
}

var presets = []preset{
	{
		name: "claude", label: "Claude Code", program: "claude",
		adapter: "@agentclientprotocol/claude-agent-acp", version: "0.101.0", command: "claude-agent-acp",
		native:    "@anthropic-ai/claude-agent-sdk-*",
		loginArgs: []string{"auth", "login"}, passThrough: "--cli", configVariable: "CLAUDE_CONFIG_DIR",
		account: claudeAccount,
		traits: func(env environment, dir string) acp.Traits {
			return acp.Traits{AskMode: "default", Meta: claudeMeta(env, dir), ResumedCost: claudeSavedCost(env)}
		},
	},
	{
		name: "codex", label: "Codex", program: "codex",
		adapter: "@agentclientprotocol/codex-acp", version: "2.13.0", command: "codex-acp",
		native:    "@openai/codex-*",
		loginArgs: []string{"login"}, passThrough: "cli", configVariable: "CODEX_HOME",
		account: codexAccount,
		traits: func(environment, string) acp.Traits {
			// Despite its name, read-only is the mode that asks: in the others Codex writes unasked.
			return acp.Traits{AskMode: "read-only", OutlivesCancel: true, HidesMoves: true}
		},
	},
}

func findPreset(matches func(preset) bool) *preset {
	if at := slices.IndexFunc(presets, matches); at >= 0 {
		return &presets[at]
	}
	return nil
}

// traitsOf goes by the name that a program reports, so an adapter is known under any name in settings.
func traitsOf(program string, env environment, dir string) acp.Traits {
	if p := findPreset(func(p preset) bool { return p.adapter == program }); p != nil {
		return p.traits(env, dir)
	}
	return acp.Traits{}
}
