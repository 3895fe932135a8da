package equip

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

func TestOnlyWhatCouldBeASecretIsWithheld(t *testing.T) {
	assert.Empty(t, secretsOf(settings.Harness{Env: map[string]string{
		"MAX_TOKENS": "unlimited", "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "32000", "TOKEN_LIMIT": "128k", "KEYBOARD": "dvorak", "HOTKEY": "ctrl-space",
		"KEY_BINDINGS": "vim", "TOKENIZERS_PARALLELISM": "false", "CLAUDE_CODE_API_KEY_HELPER_TTL_MS": "3600000", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
		"AWS_WEB_IDENTITY_TOKEN_FILE": "/run/token", "GIT_CONFIG_KEY_0": "user.name", "BYPASS": "localhost", "ANTHROPIC_API_KEY": "",
	}}))
	withheld := map[string]string{
		"API_KEY": "made-up", "OPENAI_API_KEY2": "made-up", "API_KEYS": "made,up", "APIKEY": "made-up", "TOKEN_FOR_CI": "made-up", "GIT_TOKEN": "made-up",
		"PGPASSWORD": "123456", "PASS": "made-up", "PROXY_AUTH": "made:up", "ANTHROPIC_CUSTOM_HEADERS": "X-Id: made-up", "HOTKEY_TOKEN": "made-up",
		"DATABASE": "postgres://me:made-up@db", "KEY_FILE": "sk-made-up-made-up-made-up", "IDENTITY": "-----BEGIN PRIVATE KEY-----",
	}
	for name, value := range withheld {
		assert.Equal(t, []string{name}, secretsOf(settings.Harness{Env: map[string]string{name: value}}))
		assert.NoError(t, settings.CheckSecretName(name), "it can be sent once the user agrees")
	}
}

func TestALockedKeyringIsNotAskedForEachKit(t *testing.T) {
	t.Setenv(secret.KeyringVariable, "")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "made-up:") // the library's stand-in takes every call
	keyring.MockInit()
	home := t.TempDir()
	e := startSite(t, home)
	e.opts.Keys = secret.Open(home)
	e.opts.Providers = provider.New(provider.Options{Settings: e.opts.Settings, Keys: e.opts.Keys})
	require.NoError(t, e.opts.Settings.SetHost("box", api.HostSpec{SSH: "box.invalid", Secrets: []string{"LAB_KEY"}}, false))
	paste := func() {
		require.NoError(t, secret.Open(home).Set(pastedName("box", "LAB_KEY"), pastedAddress, "made-up"))
	}
	sent := func() map[string]string {
		kit, err := e.kitFor(t.Context(), host.Site{Host: "box"})
		require.NoError(t, err)
		return kit.Secrets
	}
	paste()
	keyring.MockInitWithError(errors.New("the prompt was dismissed"))
	_, err := e.Secrets("box")
	require.ErrorContains(t, err, "Unlock the keyring")

	keyring.MockInit()
	paste()
	assert.Equal(t, map[string]string{"LAB_KEY": ""}, sent(), "the host keeps what it has")
	_, err = e.Secrets("box")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"LAB_KEY": "made-up"}, sent())
}
