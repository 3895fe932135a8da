package catalog

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/acp"
)

// The demo's harness has no package and no login, so it is not in the table.
const demoName, demoLabel = "demo", "Scripted demo"

// preset is all that sets one vendor's harness apart.
type preset struct {
	name, label string
	// untested marks one that was written from its vendor's docs, and never run.
	untested bool
	can      api.Capabilities
	// program is the vendor's own command. command speaks ACP when given args: that program, or an adapter that holds a copy.
	program, command string
	args             []string
	// reports is the name that it gives in its greeting.
	reports string
	npm     npmPackage
	login   login
	account func(environment) account
	// state lists where it keeps its own files.
	state func(environment) []string
	// prepare, if set, adds what makes it ask, and what gives it the other roots. It must edit none of the user's files.
	prepare func(*launch) error
	traits  func(*launch) acp.Traits
}

type npmPackage struct {
	name, version string
	// script is the file in it that Node.js runs. Without one, binary finds the program under node_modules.
	script string
	binary func(modules string) string
	// native matches the package that holds the program for this platform. npm treats it as optional.
	native string
}

type login struct {
	// args log in, given to the program, or to an adapter after passThrough. then is what is left to do there.
	args              []string
	passThrough, then string
	// browser is the ACP method with which it opens a browser by itself.
	browser string
	// variable moves the folder that holds the login.
	variable string
}

const copilotModes = "https://agentclientprotocol.com/protocol/session-modes#"

var presets = []preset{
	{
		name: "claude", label: "Claude Code", program: "claude", command: "claude-agent-acp", reports: "@agentclientprotocol/claude-agent-acp",
		can:     api.Capabilities{Steer: true, Resume: true, ResumeElsewhere: true, Fork: true, Roots: true, MCP: true, Images: true, Cost: true, Tokens: true, Context: true},
		npm:     npmPackage{name: "@agentclientprotocol/claude-agent-acp", version: "0.101.0", script: "dist/index.js", native: "@anthropic-ai/claude-agent-sdk-*"},
		login:   login{args: []string{"auth", "login"}, passThrough: "--cli", variable: "CLAUDE_CONFIG_DIR"},
		account: claudeAccount,
		state:   func(env environment) []string { return []string{claudeDir(env), claudeStateFile(env)} },
		traits: func(l *launch) acp.Traits {
			return acp.Traits{
				Asks: true, Modes: modes("default", "plan"), Meta: claudeMeta(l), PlanDir: filepath.Join(claudeDir(l.env), "plans"),
				Steering: acp.SteerBetweenCalls, ReportsCompaction: true, ResumedCost: claudeSavedCost(l.env),
			}
		},
	},
	{
		name: "codex", label: "Codex", program: "codex", command: "codex-acp", reports: "@agentclientprotocol/codex-acp",
		can:     api.Capabilities{Steer: true, Resume: true, ResumeElsewhere: true, Fork: true, Roots: true, MCP: true, Images: true, Tokens: true, Context: true},
		npm:     npmPackage{name: "@agentclientprotocol/codex-acp", version: "2.13.0", script: "dist/index.js", native: "@openai/codex-*"},
		login:   login{args: []string{"login"}, passThrough: "cli", browser: "chat-gpt", variable: "CODEX_HOME"},
		account: codexAccount,
		state:   func(env environment) []string { return []string{codexDir(env)} },
		traits: func(*launch) acp.Traits {
			// Despite its name, read-only is the mode that asks: in the others Codex writes unasked.
			return acp.Traits{Asks: true, HidesMoves: true, ReportsCompaction: true, Modes: map[string]acp.Mode{
				api.ModeAgent: {ID: "read-only", Options: map[string]string{"collaboration_mode": "default"}},
				api.ModePlan:  {ID: "read-only", Options: map[string]string{"collaboration_mode": "plan"}},
			}}
		},
	},
	{
		name: "gemini", label: "Gemini CLI", program: "gemini", command: "gemini", args: []string{"--acp"}, reports: "gemini-cli",
		can:     api.Capabilities{Resume: true, Roots: true, MCP: true, Images: true, Tokens: true, Context: true},
		npm:     npmPackage{name: "@google/gemini-cli", version: "0.72.0", script: "bundle/gemini.js"},
		login:   login{then: "/auth", browser: "oauth-personal", variable: "GEMINI_CLI_HOME"},
		account: geminiAccount, prepare: prepareGemini,
		state: func(env environment) []string { return []string{geminiDir(env)} },
		traits: func(l *launch) acp.Traits {
			return acp.Traits{
				Asks: l.prepared, Modes: modes("default", "plan"), PlanDir: filepath.Join(geminiDir(l.env), "tmp"),
				CommandInTitle: true, ThoughtsApart: true,
			}
		},
	},
	{
		name: "opencode", label: "OpenCode", program: "opencode", command: "opencode", args: []string{"acp"}, reports: "OpenCode",
		can:     api.Capabilities{Steer: true, Resume: true, Fork: true, Roots: true, MCP: true, Images: true, Cost: true, Tokens: true, Context: true},
		npm:     npmPackage{name: "opencode-ai", version: "1.19.5", binary: openCodeBinary},
		login:   login{args: []string{"auth", "login"}, variable: "XDG_DATA_HOME"},
		account: openCodeAccount, prepare: prepareOpenCode, state: openCodeState,
		traits: func(l *launch) acp.Traits {
			return acp.Traits{
				Asks: l.prepared, Modes: modes("build", "plan"), Steering: acp.SteerByPrompt,
				AsksForFolders: true, TodosInInput: true, CountsLastRequest: true, ThoughtsApart: true, Forget: l.forgetBy("session", "delete"),
			}
		},
	},
	{
		name: "qwen", label: "Qwen Code", program: "qwen", command: "qwen", args: []string{"--acp"}, reports: "qwen-code",
		can:     api.Capabilities{Steer: true, Resume: true, Roots: true, MCP: true, Images: true, Tokens: true, Context: true},
		npm:     npmPackage{name: "@qwen-code/qwen-code", version: "0.24.4", script: "cli-entry.js"},
		login:   login{then: "/auth", variable: "QWEN_HOME"},
		account: qwenAccount, prepare: prepareQwen,
		state: func(env environment) []string {
			return []string{qwenDir(env), cmp.Or(env.get("QWEN_RUNTIME_DIR"), qwenDir(env))}
		},
		traits: func(l *launch) acp.Traits {
			return acp.Traits{Asks: l.prepared, Modes: modes("default", "plan"), Steering: acp.SteerByDrain}
		},
	},
	{
		name: "copilot", label: "GitHub Copilot", program: "copilot", command: "copilot", args: []string{"--acp"}, reports: "Copilot", untested: true,
		can:     api.Capabilities{Resume: true, MCP: true, Images: true},
		npm:     npmPackage{name: "@github/copilot", version: "1.0.102", script: "npm-loader.js", native: "@github/copilot-*"},
		login:   login{args: []string{"login"}, variable: "COPILOT_HOME"},
		account: copilotAccount, prepare: prepareCopilot,
		state: func(env environment) []string {
			return []string{copilotDir(env), env.xdg("CACHE", ".cache", "copilot")}
		},
		traits: func(*launch) acp.Traits {
			asking := map[string]string{"allow_all": "off"}
			return acp.Traits{Modes: map[string]acp.Mode{
				api.ModeAgent: {ID: copilotModes + "agent", Options: asking}, api.ModePlan: {ID: copilotModes + "plan", Options: asking},
			}}
		},
	},
	{
		name: "cursor", label: "Cursor", program: "cursor-agent", command: "cursor-agent", args: []string{"acp"}, untested: true,
		can:     api.Capabilities{Resume: true, MCP: true, Images: true},
		login:   login{args: []string{"login"}, browser: "cursor_login", variable: "CURSOR_CONFIG_DIR"},
		account: cursorAccount,
		state: func(env environment) []string {
			return []string{cursorDir(env), env.xdg("CONFIG", ".config", "cursor")}
		},
		traits: func(*launch) acp.Traits {
			return acp.Traits{Modes: map[string]acp.Mode{api.ModeAgent: {ID: "agent"}, api.ModePlan: {ID: "plan"}, api.ModeAsk: {ID: "ask"}}}
		},
	},
}

func modes(agent, plan string) map[string]acp.Mode {
	return map[string]acp.Mode{api.ModeAgent: {ID: agent}, api.ModePlan: {ID: plan}}
}

func findPreset(matches func(preset) bool) *preset {
	if at := slices.IndexFunc(presets, matches); at >= 0 {
		return &presets[at]
	}
	return nil
}

func presetNamed(name string) *preset {
	return findPreset(func(p preset) bool { return p.name == name })
}

func (p *preset) hasAdapter() bool { return p.command != p.program }
