package catalog

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/settings"
)

func TestAccount(t *testing.T) {
	type texts = map[string]string
	const secret = "made-up-secret-value-1234"
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"email":"me@example.com","https://api.openai.com/auth":{"chatgpt_plan_type":"plus"}}`))
	chatGPT := `{"OPENAI_API_KEY":null,"tokens":{"id_token":"h.` + claims + `.s","access_token":"` + secret + `"}}`
	const lab = "model_provider = 'lab'\n[model_providers.lab]\nbase_url = 'https://lab.example/v1'\nenv_key = 'LAB_KEY'\n"

	for name, c := range map[string]struct {
		harness    string
		env, files texts
		want       string
	}{
		"cloud first":       {"claude", texts{"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_API_KEY": secret}, nil, "Your Amazon Bedrock account"},
		"cloud in settings": {"claude", nil, texts{".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_VERTEX":1}}`}, "Your Google Vertex AI account"},
		"key and gateway": {"claude", texts{"CLAUDE_CODE_USE_BEDROCK": "0", "ANTHROPIC_API_KEY": secret, "ANTHROPIC_BASE_URL": "https://me:" + secret + "@gate.example/x"},
			nil, "API key …1234 in ANTHROPIC_API_KEY, through gate.example"},
		"login in another folder": {"claude", texts{"CLAUDE_CONFIG_DIR": "work"}, texts{
			"work/.credentials.json": `{"claudeAiOauth":{"accessToken":"` + secret + `","subscriptionType":"max"}}`,
			"work/.claude.json":      `{"oauthAccount":{"emailAddress":"me@example.com"}}`,
		}, "Claude login me@example.com (max plan)"},
		"broken files":      {"claude", nil, texts{".claude/settings.json": "{", ".claude.json": "[]"}, ""},
		"login before key":  {"codex", texts{"OPENAI_API_KEY": secret, "CODEX_HOME": "work"}, texts{"work/auth.json": chatGPT}, "ChatGPT login me@example.com (plus plan)"},
		"stored key":        {"codex", nil, texts{".codex/auth.json": `{"OPENAI_API_KEY":"` + secret + `"}`}, "API key …1234 stored by Codex"},
		"provider first":    {"codex", texts{"LAB_KEY": secret}, texts{".codex/config.toml": lab, ".codex/auth.json": chatGPT}, "API key …1234 in LAB_KEY, through lab.example"},
		"provider, no key":  {"codex", nil, texts{".codex/config.toml": lab, ".codex/auth.json": chatGPT}, ""},
		"local provider":    {"codex", texts{"MODEL_PROVIDER": "ollama"}, nil, "Codex's provider ollama"},
		"keyring is unread": {"codex", nil, texts{".codex/config.toml": "cli_auth_credentials_store = 'keyring'", ".codex/auth.json": chatGPT}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			t.Chdir(f.home)
			f.program("adapter", "")
			f.custom[c.harness] = settings.Harness{Command: []string{"adapter", secret}, Env: c.env}
			for path, text := range c.files {
				f.write(path, text)
			}
			found := f.get(c.harness)
			assert.Equal(t, c.want, found.Account)
			assert.NotContains(t, fmt.Sprint(found), secret)
		})
	}
}

func TestLoginInAKeychainIsUnknownNotMissing(t *testing.T) {
	env := environment{"HOME": t.TempDir()}
	assert.Equal(t, account{}, claudeLogin(env, true))
	assert.NotEmpty(t, claudeLogin(env, false).missing)
}
