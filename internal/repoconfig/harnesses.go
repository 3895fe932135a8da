package repoconfig

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/spinney-app/spinney/backend/api"
)

// The presets that are treated apart: one gets everything from Spinney, and one can be told to leave the repository's settings alone.
const (
	Builtin = "builtin"
	claude  = "claude"
)

// ownFiles is what each preset reads by itself. A name that ends in a slash is a folder.
var ownFiles = map[string][]string{
	claude:     {"CLAUDE.md", "CLAUDE.local.md", ".claude/", ".claude.json", ".mcp.json"},
	"codex":    {"AGENTS.md", ".agents/skills/", ".codex/"},
	"gemini":   {".agents/skills/", ".gemini/"},
	"qwen":     {"AGENTS.md", ".agents/skills/", ".qwen/"},
	"opencode": {"AGENTS.md", ".agents/skills/", ".claude/skills/", ".opencode/", "opencode.json", "opencode.jsonc"},
	"copilot":  {"AGENTS.md", "CLAUDE.md", ".agents/skills/", ".claude/skills/", claudeSettings, claudeLocalSettings, ".mcp.json", ".github/"},
	"cursor":   {"AGENTS.md", "CLAUDE.md", ".cursor/", ".cursorrules", ".cursorignore", ".agents/skills/", ".claude/skills/", ".codex/skills/", claudeSettings, claudeLocalSettings},
}

// notFromAbove is what a preset reads only in its working directory.
var notFromAbove = map[string][]string{claude: {claudeSettings}, "gemini": {".agents/skills/"}, "qwen": {".agents/skills/"}}

// harnessSettings are the files that only one harness understands, with the keys that start a program, redirect its requests or widen what it may do.
var harnessSettings = []struct {
	name string
	keys []string
}{
	{claudeSettings, claudeKeys},
	{claudeLocalSettings, claudeKeys},
	{".codex/config.toml", []string{"mcp_servers", "hooks", "notify", "model_providers", "shell_environment_policy"}},
	{".codex/hooks.json", []string{"hooks"}},
	{".gemini/settings.json", []string{"hooks", "mcpServers", "mcp", "tools"}},
	{".qwen/settings.json", []string{"hooks", "mcpServers", "mcp", "tools", "permissions", "env", "modelProviders"}},
	{"opencode.json", openCodeKeys},
	{"opencode.jsonc", openCodeKeys},
	{".opencode/opencode.json", openCodeKeys},
	{".opencode/opencode.jsonc", openCodeKeys},
	{".github/mcp.json", []string{"mcpServers", "servers"}},
	{".github/copilot/settings.json", []string{"hooks", "enabledPlugins"}},
	{".github/copilot/settings.local.json", []string{"hooks", "enabledPlugins"}},
}

var (
	claudeKeys = []string{
		"env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "enabledPlugins", "extraKnownMarketplaces",
	}
	openCodeKeys  = []string{"mcp", "plugin", "formatter", "lsp", "permission", "provider"}
	claudeFolders = []string{".claude/agents", ".claude/commands", ".claude/skills"}
	// openCodeFolders hold code that OpenCode loads as it starts.
	openCodeFolders = []string{".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools"}
)

const copilotHooks = ".github/hooks"

// loadsItself reports whether a preset reads a file with no help from Spinney.
func loadsItself(preset string, from Origin) bool {
	if !from.Primary || from.Borrowed && (preset != claude || from.Name != claudeLocalSettings) { // Claude Code looks for that one in the main checkout too
		return false
	}
	if preset == "copilot" && from.Personal() && strings.HasPrefix(from.Name, ".claude/") {
		return false
	}
	isIt := func(name string) bool {
		return from.Name == name || strings.HasSuffix(name, "/") && strings.HasPrefix(from.Name, name)
	}
	return slices.ContainsFunc(ownFiles[preset], isIt) && (!from.Above || !slices.ContainsFunc(notFromAbove[preset], isIt))
}

// loadHarnessFiles finds what other harnesses would start by themselves, so that it is approved like the rest.
func (l *loading) loadHarnessFiles(p place) {
	if p.personal() || !p.primary {
		return
	}
	for _, file := range harnessSettings {
		for _, from := range p.find(file.name) {
			l.readHarnessFile(from, file.keys)
		}
	}
	p.from = p.from[:1]
	for _, from := range l.filesIn(p, copilotHooks, "", endsIn(".json")) {
		l.readHarnessFile(from, []string{"hooks"})
	}
	for _, folder := range claudeFolders {
		for _, from := range l.filesIn(p, folder, skillFile, endsIn(".md")) {
			l.readClaudePrompt(from)
		}
	}
	for _, folder := range openCodeFolders {
		for _, from := range l.filesIn(p, folder, "", isCode) {
			l.grant(api.PurposeHooks, from, []string{"OpenCode loads this file as it starts."}, sumOf(from.Path), l.scriptsOfWords(from, p.dir, []string{from.Path}, false)).foreign = true
		}
	}
}

func (l *loading) readHarnessFile(from Origin, keys []string) {
	if from.Borrowed && !loadsItself(claude, from) {
		return
	}
	read := l.readObject
	if strings.HasSuffix(from.Name, ".toml") {
		read = l.readTOML
	}
	settings, err := read(from)
	if err != nil {
		l.grantUnread(from)
	}
	maps.DeleteFunc(settings, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	purpose := api.PurposeMCP
	for key := range settings {
		if !strings.HasPrefix(key, "mcp") && key != "servers" {
			purpose = api.PurposeHooks
		}
	}
	l.grantOwn(purpose, from, settings)
}

// readClaudePrompt finds the hooks and MCP servers that Claude Code starts with a subagent, a skill or a command.
func (l *loading) readClaudePrompt(from Origin) {
	text, _ := l.readText(from, from.Path) // one that Spinney uses is reported then
	matter, _ := splitFrontMatter(text)
	var lines []string
	for _, key := range []string{"hooks", "mcpservers"} {
		if matter.text(key) != "" {
			lines = append(lines, key+": "+strings.Join(matter[key], "\n"))
		}
	}
	grant := l.grant(api.PurposeHooks, from, lines, lines, nil)
	grant.foreign, grant.only = true, claude
}

func (l *loading) readTOML(from Origin) (settings map[string]any, err error) {
	text, err := l.readText(from, from.Path)
	if err == nil {
		err = toml.Unmarshal([]byte(text), &settings)
	}
	return settings, err
}

// Governs reports whether a file of a checkout says what runs or what is allowed, for Spinney or for any harness.
func Governs(relative string) bool {
	path := "/" + strings.ToLower(filepath.ToSlash(relative))
	files := []string{cursorHooks, ".cursor/mcp.json", ".cursor/cli.json", ".cursor/permissions.json", ".cursorignore", ".mcp.json"}
	for _, file := range harnessSettings {
		files = append(files, file.name)
	}
	folders := append([]string{".cursor/hooks", ".claude/hooks", ".codex/hooks", ".gemini/hooks", ".qwen/hooks", copilotHooks}, openCodeFolders...)
	return slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(path, "/"+name) }) ||
		slices.ContainsFunc(folders, func(name string) bool { return strings.Contains(path+"/", "/"+name+"/") })
}
