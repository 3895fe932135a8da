//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestLoggingInRunsTheVendorsOwnProgram(t *testing.T) {
	t.Parallel()
	home, bin, codexHome := testhome.New(t, program(t, "spinney")), t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"codex":     `echo "Logging in: $*"; echo '{"auth_mode": "chatgpt"}' > "$CODEX_HOME/auth.json"`,
		"codex-acp": "exec " + harness.ShellLine(program(t, "scripted-agent"), "-logged-out"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+text+"\n"), 0o700))
	}
	home.WriteSettings(map[string]any{"harnesses": map[string]settings.Harness{
		"codex": {Env: map[string]string{"PATH": bin, "CODEX_HOME": codexHome, "NO_BROWSER": ""}},
	}})
	c := home.Connect()

	assert.Equal(t, api.HarnessLoggingIn, must(c.LogInHarness(home.Ctx, "codex"))(t).State)
	for event, err := range c.Events(home.Ctx, client.EventQuery{Follow: true}) {
		require.NoError(t, err)
		if event.Harness != nil && event.Harness.State == api.HarnessNeedsLogin {
			assert.Contains(t, event.Harness.Error.Message, "spinney harness login codex")
			break
		}
	}

	assert.Regexp(t, `(?s)^Logging in: login\nready .*The login stored by Codex`, home.Run("harness", "login", "codex"))
	refused, err := home.Command("harness", "login", "builtin").CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(refused), "spinney provider")
}
