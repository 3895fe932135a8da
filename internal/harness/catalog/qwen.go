package catalog

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
)

const qwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

var qwenSystemDefaults = map[string]string{
	"linux":   "/etc/qwen-code/system-defaults.json",
	"darwin":  "/Library/Application Support/QwenCode/system-defaults.json",
	"windows": `C:\ProgramData\qwen-code\system-defaults.json`,
}

// qwenProviders names the variables of each kind of provider, in the order in which Qwen Code tries them.
var qwenProviders = []struct{ kind, key, url string }{
	{"openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
	{"gemini", "GEMINI_API_KEY", ""},
	{"vertex-ai", "GOOGLE_API_KEY", ""},
	{"anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
}

func qwenDir(env environment) string {
	dir := cmp.Or(env.get("QWEN_HOME"), "~/.qwen")
	if rest, ok := strings.CutPrefix(dir, "~"); ok {
		return filepath.Join(env.home(), rest)
	}
	return dir
}

func qwenAccount(env environment) account {
	var settings struct {
		Security struct {
			Auth struct{ SelectedType, APIKey, BaseURL string }
		}
		Model          struct{ Name string }
		Env            map[string]any
		ModelProviders map[string][]struct{ ID, EnvKey, BaseURL string }
	}
	readJSON(filepath.Join(qwenDir(env), "settings.json"), &settings)
	env = environment{}.with(asText(settings.Env)).with(env.withDotenv(filepath.Join(qwenDir(env), ".env"), filepath.Join(env.home(), ".env")))
	auth := settings.Security.Auth
	for _, model := range settings.ModelProviders[auth.SelectedType] {
		if model.EnvKey == "" || (settings.Model.Name != "" && model.ID != settings.Model.Name) {
			continue
		}
		if env.get(model.EnvKey) == "" {
			return account{missing: "Qwen Code's model " + model.ID + " needs " + model.EnvKey + ", which is not set.", fix: keyFix(model.EnvKey)}
		}
		return keyIn(env, model.EnvKey).sentTo(model.BaseURL)
	}
	for _, provider := range qwenProviders {
		if env.get(provider.key) != "" && cmp.Or(auth.SelectedType, provider.kind) == provider.kind {
			return keyIn(env, provider.key).sentTo(cmp.Or(env.get(provider.url), auth.BaseURL))
		}
	}
	switch {
	case auth.APIKey != "":
		return account{name: "API key" + hint(auth.APIKey) + " in Qwen Code's settings"}.sentTo(auth.BaseURL)
	case auth.SelectedType == "qwen-oauth":
		return account{name: "Qwen login"}
	default:
		return account{missing: "No provider or key for Qwen Code was found."}
	}
}

// prepareQwen makes Qwen Code ask. Lists from all its settings files are joined, and ask outranks
// allow but not deny, so it is enough to add to the system's defaults.
func prepareQwen(l *launch) error {
	var defaults object
	readJSON(cmp.Or(l.env.get(qwenDefaultsVariable), qwenSystemDefaults[runtime.GOOS]), &defaults)
	if defaults == nil {
		defaults = object{}
	}
	add := func(section, list string, values ...any) {
		fields, ok := defaults[section].(object)
		if !ok {
			fields = object{}
		}
		earlier, _ := fields[list].([]any)
		fields[list], defaults[section] = append(earlier, values...), fields
	}
	add("permissions", "ask", "Bash", "Monitor", "Edit", "Write", "WebFetch", "mcp__*")
	// Its subagents edit unasked whatever the rules say, and its worktrees are where the window does not show.
	add("tools", "disabled", "agent", "workflow", "enter_worktree", "exit_worktree")
	data, _ := json.Marshal(defaults) // it came from JSON
	path, err := l.writeSettings(".json", data)
	l.set(qwenDefaultsVariable, path)
	// Otherwise the first request can go out before a server's tools are known.
	l.setDefault("QWEN_CODE_LEGACY_MCP_BLOCKING", "1")
	l.setDefault("QWEN_CODE_NO_RELAUNCH", "true") // a further Node.js only serves updates
	l.includeRoots()
	return err
}
