package settings

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func content(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestWrongValuesAreNamedButNeverRepeated(t *testing.T) {
	provider := func(fields string) string {
		return `{"providers": {"lab": {"baseUrl": "http://host", ` + fields + `}}}`
	}
	for text, want := range map[string]string{
		`{"defaultModel": "m1"}`:                                            "column 18: defaultModel must name a model as PROVIDER/MODEL",
		`{"fallbackModel": "lab/"}`:                                         "fallbackModel must name",
		`{"agentBudget": {"usd": -1}}`:                                      "column 25: agentBudget.usd must be 0 or more",
		`{"dailyBudget": {"turns": -1}}`:                                    "dailyBudget.turns must",
		`{"unpriced": {"tokensPerUsd": 0}}`:                                 "unpriced.tokensPerUsd must be more than 0",
		`{"unpriced": {"minutesPerUsd": 0}}`:                                "unpriced.minutesPerUsd must",
		`{"onLimit": {"action": "retry"}}`:                                  "onLimit.action must",
		`{"onLimit": {"action": "switch"}}`:                                 "a harness or a model to switch to",
		`{"stallMinutes": -1}`:                                              "stallMinutes must",
		`{"maxRestarts": -1}`:                                               "maxRestarts must",
		`{"ide": "command"}`:                                                "ideCommand must be set",
		`{"terminalShell": [""]}`:                                           "terminalShell must start with a program",
		`{"maxRunningChecks": 0}`:                                           "maxRunningChecks must be at least 1",
		`{"checkTimeoutMinutes": 0}`:                                        "checkTimeoutMinutes must",
		`{"maxSubagents": -1}`:                                              "maxSubagents must",
		`{"landMethod": "octopus"}`:                                         "landMethod must",
		`{"modelAliases": {"a,b": "claude"}}`:                               "an alias must start with",
		`{"modelAliases": {"fast": "lab/sk-secret"}}`:                       "column 27: an alias must stand for HARNESS or HARNESS:MODEL",
		`{"sandbox": "on"}`:                                                 `sandbox must be "auto" or "off"`,
		`{"sandboxWritable": ["cache"]}`:                                    "only absolute paths",
		`{"providers": {"a/b": {}}}`:                                        "a provider's name must",
		`{"providers": {"lab": {}}}`:                                        "baseUrl must be an address",
		provider(`"api": "gemini"`):                                         "api must be",
		provider(`"baseUrl": "host:8080"`):                                  "baseUrl must be an address",
		provider(`"baseUrl": "https://me:sk-secret@host"`):                  "baseUrl must hold no login",
		provider(`"baseUrl": "https://host/v1?key=sk-secret"`):              "baseUrl must hold no login",
		provider(`"apiKeyEnv": "sk-secret"`):                                "apiKeyEnv must be the name of the variable",
		provider(`"timeoutSeconds": -1`):                                    "timeoutSeconds must",
		provider(`"models": {"m": {"contextTokens": -1}}`):                  "contextTokens must",
		provider(`"models": {"m": {"images": "yes"}}`):                      "true or false",
		provider(`"models": {"m": {"prices": {"input": 1}}}`):               `prices must give "input" and "output"`,
		provider(`"models": {"m": {"prices": {"input": 1, "output": -1}}}`): "prices must be 0 or more",
	} {
		_, err := Load(save(t, text))
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "sk-secret")
	}
}

func TestAKnownProviderIsAdjustedRatherThanReplaced(t *testing.T) {
	loaded, err := Load(save(t, `{"providers": {"anthropic": {"baseUrl": "https://gateway/"}, "lab": {"baseUrl": "http://lab/v1", "apiKeyEnv": "LAB_KEY"}}}`))
	require.NoError(t, err)
	adjusted, _ := loaded.Provider("anthropic")
	assert.Equal(t, Provider{API: api.APIAnthropic, BaseURL: "https://gateway", APIKeyEnv: "ANTHROPIC_API_KEY"}, adjusted)
	assert.Equal(t, []string{"anthropic", "lab", "openai", "openrouter"}, loaded.ProviderNames())
	assert.Equal(t, []string{"ANTHROPIC_API_KEY", "LAB_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"}, loaded.KeyVariables())
}

func TestUpdatesKeepCommentsAndAreReported(t *testing.T) {
	path := save(t, "{\n  // careful\n  \"agentBudget\": {\"turns\": 3, \"usd\": 1}, // mine\n  \"newer\": true\n}\n")
	var reported []api.Settings
	file := Open(path, func(changed api.Settings) { reported = append(reported, changed) })
	require.NoError(t, file.SetProvider("lab", Provider{API: api.APIOpenAIChat, BaseURL: "http://lab/v1"}))
	require.NoError(t, file.Update(api.UpdateSettings{AgentBudget: &api.Budget{Turns: 5}, DefaultModel: new("lab/m1")}))
	assert.Equal(t, `{
  // careful
  "agentBudget": {"turns": 5}, // mine
  "newer": true,
  "providers": {"lab": {"api": "openai-chat", "baseUrl": "http://lab/v1"}},
  "defaultModel": "lab/m1"
}
`, content(t, path))
	require.Len(t, reported, 2)
	assert.Equal(t, api.Budget{Turns: 5}, reported[1].AgentBudget)

	require.NoError(t, file.RemoveProvider("lab"))
	assert.NotContains(t, content(t, path), "lab")
}

func TestAHarnessIsEditedWithoutItsValuesBeingShown(t *testing.T) {
	path := save(t, `{"harnesses": {"mine": {"command": ["old"], "env": {"KEY": "sk-secret", "OLD": "1"}}}} // kept`+"\n")
	file := Open(path, func(api.Settings) {})
	require.NoError(t, file.SetHarness(api.SaveHarness{
		Name: "mine", Command: []string{"new"}, Terminal: true, Env: map[string]string{"MORE": "2"}, Unset: []string{"OLD"},
	}))
	loaded, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"KEY": "sk-secret", "MORE": "2"}, loaded.Harnesses["mine"].Env)
	shown := api.HarnessSetting{Name: "mine", Command: []string{"new"}, Terminal: true, Variables: []string{"KEY", "MORE"}}
	assert.Equal(t, []api.HarnessSetting{shown}, file.Public().Harnesses)

	for _, bad := range []api.SaveHarness{{Name: "a/b", Command: []string{"x"}}, {Name: "b", Terminal: true}, {Name: "c", Env: map[string]string{"A=": ""}}} {
		assert.True(t, api.HasCode(file.SetHarness(bad), api.CodeInvalid), bad.Name)
	}
	assert.True(t, api.HasCode(file.RemoveHarness("other"), api.CodeNotFound))
	require.NoError(t, file.RemoveHarness("mine"))
	assert.Equal(t, `{"harnesses": {}} // kept`+"\n", content(t, path))
}

func TestAnUpdateNeitherOverwritesNorLeavesABrokenFile(t *testing.T) {
	for text, code := range map[string]api.Code{`{"a": `: api.CodeBadSettings, `{"maxRestarts": -1}`: api.CodeBadSettings, `{}`: api.CodeInvalid} {
		path := save(t, text)
		err := Open(path, func(api.Settings) {}).Update(api.UpdateSettings{StallMinutes: new(-1.0)})
		assert.True(t, api.HasCode(err, code), "%s: %v", text, err)
		assert.Equal(t, text, content(t, path))
	}
}
