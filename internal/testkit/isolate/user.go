package isolate

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/settings"
)

// Key is the made-up key that every harness sends to the scripted model.
const Key = "made-up-key-for-the-scripted-model"

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
`

const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}`

const qwenSettings = `{
  "$version": 4,
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "ui": {"enableFollowupSuggestions": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
  "security": {"auth": {"selectedType": "openai"}},
  "model": {"name": "m1"},
  "modelProviders": {"openai": [%[1]s, %[2]s]}
}`

const qwenModel = `{"id": %q, "envKey": "SCRIPTED_KEY", "baseUrl": "%s/v1",
  "generationConfig": {"contextWindowSize": 200000, "maxRetries": 0, "modalities": {"image": true}}}`

const openCodeConfig = `{
  "share": "disabled", "model": "scripted/m1", "small_model": "scripted/m1", "enabled_providers": ["scripted"],
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": %q}, "models": {"m1": %[3]s, "m2": %[3]s}
  }}
}`

const openCodeModel = `{"tool_call": true, "attachment": true, "modalities": {"input": ["text", "image"], "output": ["text"]},
  "limit": {"context": 200000, "output": 8000}, "cost": {"input": 3, "output": 15}}`

// User is a made-up person who has every harness set up against a scripted model.
type User struct {
	Home string
	// Env is the whole environment for a program run as this user, such as spinney.
	Env []string
	// Harnesses is the value of "harnesses" in settings.json. Claude Code and Codex need no more; the others need Install.
	Harnesses map[string]settings.Harness
}

// NewUser makes a fresh home. It fails the test outside Main, or when the adapters are not installed.
func NewUser(t testing.TB, modelURL string) User {
	t.Helper()
	require.True(t, Inside(), "call isolate.Main from TestMain")
	top, err := os.MkdirTemp("", "u") // Main removes it, once nothing can write there
	require.NoError(t, err)
	// Codex will not keep its helpers in a home under TMPDIR.
	home, temp := filepath.Join(top, "home"), filepath.Join(top, "tmp")
	require.NoError(t, os.Mkdir(temp, 0o700))
	user := User{Home: home}
	user.WriteFile(t, ".codex/config.toml", fmt.Sprintf(codexConfig, modelURL))
	user.WriteFile(t, ".gemini/settings.json", geminiSettings)
	user.WriteFile(t, ".qwen/settings.json", fmt.Sprintf(qwenSettings, fmt.Sprintf(qwenModel, "m1", modelURL), fmt.Sprintf(qwenModel, "m2", modelURL)))

	common := map[string]string{
		"HOME": home, "TMPDIR": temp, "PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "SHELL": "/bin/bash", "DO_NOT_TRACK": "1",
	}
	for name, value := range common {
		user.Env = append(user.Env, name+"="+value)
	}
	adapter := func(command string, env map[string]string) settings.Harness {
		return settings.Harness{Command: []string{Adapter(t, command)}, Env: env}
	}
	user.Harnesses = map[string]settings.Harness{
		"claude": adapter("claude-agent-acp", map[string]string{
			"ANTHROPIC_BASE_URL": modelURL, "ANTHROPIC_API_KEY": Key,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
			"DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1", "DISABLE_ERROR_REPORTING": "1",
		}),
		"codex":  adapter("codex-acp", map[string]string{"SCRIPTED_KEY": Key, "NO_BROWSER": "1"}),
		"gemini": {Env: map[string]string{"GEMINI_API_KEY": Key, "GOOGLE_GEMINI_BASE_URL": modelURL, "GEMINI_MODEL": "gemini-2.5-pro", "NO_BROWSER": "1"}},
		"qwen":   {Env: map[string]string{"SCRIPTED_KEY": Key, "QWEN_USAGE_STATISTICS_ENABLED": "0"}},
		"opencode": {Env: map[string]string{
			"OPENCODE_CONFIG_CONTENT":       fmt.Sprintf(openCodeConfig, modelURL, Key, openCodeModel),
			"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
			"OPENCODE_DISABLE_CLAUDE_CODE": "1", "OPENCODE_PURE": "1", "npm_config_offline": "true",
		}},
	}
	for _, harness := range user.Harnesses {
		maps.Copy(harness.Env, common)
	}
	return user
}

// WriteFile writes a file under the user's home.
func (u User) WriteFile(t testing.TB, path, text string) {
	t.Helper()
	path = filepath.Join(u.Home, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// Install makes it look as if Spinney had installed Gemini CLI, OpenCode and Qwen Code in dir.
func Install(t testing.TB, dir string) {
	t.Helper()
	adapters := filepath.Join(Adapter(t, "gemini"), "..", "..", "..")
	data, err := os.ReadFile(filepath.Join(adapters, "package.json"))
	require.NoError(t, err)
	var manifest struct{ Dependencies map[string]string }
	require.NoError(t, json.Unmarshal(data, &manifest))
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name, npmName := range map[string]string{"gemini": "@google/gemini-cli", "opencode": "opencode-ai", "qwen": "@qwen-code/qwen-code"} {
		require.NoError(t, os.Symlink(adapters, filepath.Join(dir, name+"-"+manifest.Dependencies[npmName])))
	}
}

// Adapter returns the path of a command in build/adapters, found from the test's own folder.
func Adapter(t testing.TB, command string) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "build", "adapters", "node_modules", ".bin", command)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not installed. Run make test-real, or npm ci --ignore-scripts in build/adapters.", command)
	return ""
}
