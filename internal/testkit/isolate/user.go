package isolate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/settings"
)

// Key is the made-up key that both harnesses send to the scripted model.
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

// User is a made-up person who has Claude Code and Codex set up against a scripted model.
type User struct {
	Home string
	// Env is the whole environment for a program run as this user, such as spinney.
	Env []string
	// Harnesses is the value of "harnesses" in settings.json. It holds all that the two need.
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

	common := map[string]string{
		"HOME": home, "TMPDIR": temp, "PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "SHELL": "/bin/bash", "DO_NOT_TRACK": "1",
	}
	for name, value := range common {
		user.Env = append(user.Env, name+"="+value)
	}
	adapter := func(command string, env map[string]string) settings.Harness {
		maps.Copy(env, common)
		return settings.Harness{Command: []string{Adapter(t, command)}, Env: env}
	}
	user.Harnesses = map[string]settings.Harness{
		"claude": adapter("claude-agent-acp", map[string]string{
			"ANTHROPIC_BASE_URL": modelURL, "ANTHROPIC_API_KEY": Key,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
			"DISABLE_TELEMETRY": "1", "DISABLE_AUTOUPDATER": "1", "DISABLE_ERROR_REPORTING": "1",
		}),
		"codex": adapter("codex-acp", map[string]string{"SCRIPTED_KEY": Key, "NO_BROWSER": "1"}),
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
