package real_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func (f *fixture) detected() api.Harness {
	list := f.catalog.List(f.Context())
	return list[slices.IndexFunc(list, func(h api.Harness) bool { return h.Name == f.name })]
}

func (f *fixture) logOut() {
	delete(f.user.Harnesses["gemini"].Env, "GEMINI_API_KEY")
	delete(f.user.Harnesses["gemini"].Env, "GOOGLE_GEMINI_BASE_URL")
	f.user.WriteFile(f, ".gemini/settings.json", `{"privacy": {"usageStatisticsEnabled": false}}`)
	f.user.WriteFile(f, ".qwen/settings.json", "{}")
	delete(f.user.Harnesses["claude"].Env, "ANTHROPIC_API_KEY")
	f.user.WriteFile(f, ".codex/config.toml", "model = \"gpt-5.5\"\nopenai_base_url = \""+f.model.URL+"/v1\"\n")
}

func TestMissingLoginNamesTheFix(t *testing.T) {
	forEach(t, []string{"claude", "codex", "gemini", "qwen"}, func(f *fixture) {
		f.logOut()
		found := f.detected()
		assert.Equal(f, api.HarnessNeedsLogin, found.State)
		err := f.tryStart("")
		if err == nil {
			_, err = f.tryTurn(f.Context())
		}
		assert.True(f, api.HasCode(err, api.CodeHarnessLogin), "%v", err)
		assert.ErrorContains(f, err, found.Command)
	})
}

func TestRefusedKeyNamesItsVariable(t *testing.T) {
	forBoth(t, func(f *fixture) {
		f.user.Harnesses["claude"].Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
		f.start("")
		_, err := f.tryTurn(f.Context(), model.Fail(http.StatusUnauthorized, "no such key"))
		assert.True(f, api.HasCode(err, api.CodeHarnessLogin), "%v; said %q", err, f.sink.Reply())
		assert.Regexp(f, "Set (ANTHROPIC_API|SCRIPTED)_KEY", err)
	})
}

func TestCodexTakesAKeyOnlyByTheLoginThatIsAdvised(t *testing.T) {
	f := newFixture(t, "codex")
	f.logOut()
	f.user.Harnesses["codex"].Env["OPENAI_API_KEY"] = isolate.Key
	require.True(t, api.HasCode(f.tryStart(""), api.CodeHarnessLogin))
	assert.NoFileExists(t, filepath.Join(f.user.Home, ".codex/auth.json"))

	command := f.detected().Command
	require.Contains(t, command, isolate.Adapter(t, "codex-acp"), "only our own copy may be run")
	login := exec.Command("sh", "-c", command)
	login.Env = slices.Concat(f.user.Env, []string{"OPENAI_API_KEY=" + isolate.Key})
	output, err := login.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Contains(t, f.detected().Account, "API key …odel stored by Codex")
	f.start("")
}

// Each case has one credential fewer than the last, and what is shown must be what is sent.
func TestClaudeAccountIsTheOneThatPays(t *testing.T) {
	type source struct {
		secret, shown string
		set           func(f *fixture, secret string)
	}
	inEnv := func(name string) func(*fixture, string) {
		return func(f *fixture, secret string) { f.user.Harnesses["claude"].Env[name] = secret }
	}
	inFile := func(path, text string) func(*fixture, string) {
		return func(f *fixture, secret string) { f.user.WriteFile(f, path, strings.Replace(text, "SECRET", secret, 1)) }
	}
	sources := []source{
		{"made-up-bearer-token-0001", "0001 in ANTHROPIC_AUTH_TOKEN", inEnv("ANTHROPIC_AUTH_TOKEN")},
		{"made-up-settings-key-0002", "0002 in ANTHROPIC_API_KEY", inFile(".claude/settings.json", `{"env": {"ANTHROPIC_API_KEY": "SECRET"}}`)},
		{"made-up-variable-key-0003", "0003 in ANTHROPIC_API_KEY", inEnv("ANTHROPIC_API_KEY")},
		{"made-up-helper-key-0004", "apiKeyHelper", inFile(".claude/settings.json", `{"apiKeyHelper": "echo SECRET"}`)},
		{"made-up-login-token-0005", "CLAUDE_CODE_OAUTH_TOKEN", inEnv("CLAUDE_CODE_OAUTH_TOKEN")},
		{"made-up-stored-login-0006", "Claude login (max plan)", inFile(".claude/.credentials.json",
			`{"claudeAiOauth": {"accessToken": "SECRET", "expiresAt": 9999999999999, "scopes": ["user:inference"], "subscriptionType": "max"}}`)},
		{"made-up-console-key-0007", "Anthropic Console login", inFile(".claude.json", `{"primaryApiKey": "SECRET"}`)},
	}
	for i, winner := range sources {
		t.Run(winner.secret, func(t *testing.T) {
			f := newFixture(t, "claude")
			f.logOut()
			for _, present := range slices.Backward(sources[i:]) {
				present.set(f, present.secret)
			}
			f.start("")
			shown, sent := f.detected().Account, f.turn().requests[0].Credentials
			assert.Contains(t, sent, winner.secret)
			for _, source := range sources {
				assert.Equal(t, slices.Contains(sent, source.secret), strings.Contains(shown, source.shown), "%q sent, %q shown", sent, shown)
			}
		})
	}
}
