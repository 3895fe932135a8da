package provider

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	scripted "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func (f *fixture) provider(name string) api.Provider {
	all := f.Providers()
	return all[slices.IndexFunc(all, func(p api.Provider) bool { return p.Name == name })]
}

func (f *fixture) refuses(code api.Code, says string) func(any, error) {
	return func(_ any, err error) {
		f.Helper()
		require.ErrorContains(f, err, says)
		assert.Equal(f, code, api.AsError(err).Code, err.Error())
		assert.NotContains(f, err.Error(), "sk-")
	}
}

func TestAModelThatCannotBeOpenedSaysWhy(t *testing.T) {
	f := newFixture(t)
	f.refuses(api.CodeHarnessLogin, "spinney provider key")(f.Open(t.Context(), ""))
	f.refuses(api.CodeInvalid, "PROVIDER/MODEL")(f.Open(t.Context(), "m1"))
	f.refuses(api.CodeInvalid, "anthropic, openai, openrouter")(f.Open(t.Context(), "lab/m1"))
	f.refuses(api.CodeHarnessLogin, "set OPENAI_API_KEY")(f.Open(t.Context(), "openai/m1"))
}

func TestTheDefaultModel(t *testing.T) {
	f := newFixture(t)
	t.Setenv("OPENROUTER_API_KEY", key)
	f.server.Offer(scripted.Model{ID: "tiny", ContextTokens: 8000, TextOnly: true}, scripted.Model{ID: "text-embedding"}, scripted.Model{ID: "anthropic/claude-sonnet-5.5"})
	address := object{"baseUrl": f.server.URL + "/v1"}
	f.configure(object{"openrouter": address})
	routed := f.open("")
	assert.Equal(t, model.Info{Name: "openrouter/anthropic/claude-sonnet-5.5", Images: true, Priced: true}, routed.Info())
	c, script := f.chat()
	c.step(routed)
	assert.Equal(t, "anthropic/claude-sonnet-5.5", last(script).Model)
	assert.Contains(t, last(script).Body, "cache_control")

	f.configure(object{"openrouter": address, "zoo": address})
	assert.Equal(t, model.Info{Name: "zoo/tiny", ContextTokens: 8000}, f.open("").Info())
	list, err := f.Models(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "zoo/tiny", list.Default)
	assert.Len(t, list.Models, 4)

	f.configure(object{"openrouter": address, "zoo": object{"baseUrl": f.serve(http.NotFound)}})
	f.refuses(api.CodeHarnessFailed, "zoo answered 404")(f.Open(t.Context(), ""))
	require.NoError(t, f.opts.Settings.Update(api.UpdateSettings{DefaultModel: new("openrouter/unlisted"), FallbackModel: new("zoo/tiny")}))
	assert.Equal(t, "openrouter/unlisted", f.open("").Info().Name)
	assert.Equal(t, "zoo/tiny", f.Fallback())
}

func TestLocalServersAreAskedHowTheyRunAModel(t *testing.T) {
	for name, answers := range map[string]map[string]string{
		"llama.cpp": {
			"/v1/models": `{"data":[{"id":"file.gguf","owned_by":"llamacpp","meta":{"n_ctx_train":99999}}]}`,
			"/props":     `{"default_generation_settings":{"n_ctx":4096},"modalities":{"vision":false},"chat_template_caps":{"supports_tools":false}}`,
		},
		"Ollama, loaded": {
			"/v1/models": `{"data":[{"id":"m1","owned_by":"library"}]}`, "/api/show": `{"capabilities":["completion"]}`,
			"/api/ps": `{"models":[{"name":"m1","context_length":4096}]}`,
		},
		"Ollama, from its file": {
			"/v1/models": `{"data":[{"id":"m1","owned_by":"library"}]}`, "/api/show": `{"capabilities":["completion"],"parameters":"top_k 1\nnum_ctx   4096"}`,
		},
	} {
		f := newFixture(t)
		address := f.serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(answers[r.URL.Path]))
		}) + "/v1"
		assert.Equal(t, model.Info{Name: "lab/m1", ContextTokens: 4096, NoTools: true}, f.lab(api.APIOpenAIChat, object{"baseUrl": address}).Info(), name)
		overridden := f.lab(api.APIOpenAIChat, object{"baseUrl": address, "models": object{"m1": object{"contextTokens": 100, "images": true}}})
		assert.Equal(t, model.Info{Name: "lab/m1", ContextTokens: 100, Images: true, NoTools: true}, overridden.Info(), name)
	}
}

func TestATemplateThatShowsCallsIsTakenToHaveTools(t *testing.T) {
	f := newFixture(t)
	address := f.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data":[{"id":"m1","owned_by":"llamacpp"}],"chat_template_caps":{"supports_tools":false,"supports_tool_calls":true}}`))
	})
	assert.False(t, f.lab(api.APIOpenAIChat, object{"baseUrl": address}).Info().NoTools)
}

func TestAKeyIsStoredOnlyOnceItWorksAndOnlyForItsAddress(t *testing.T) {
	f := newFixture(t)
	f.server.RequireKey(key)
	f.configure(object{"anthropic": object{"baseUrl": f.server.URL}})
	f.refuses(api.CodeInvalid, "Nothing was saved")(f.SetKey(t.Context(), "anthropic", "sk-mistyped"))
	f.refuses(api.CodeInvalid, "only the key itself")(f.SetKey(t.Context(), "anthropic", "export KEY="+key))
	f.refuses(api.CodeNotFound, "no provider")(f.SetKey(t.Context(), "lab", key))
	assert.False(t, f.provider("anthropic").Ready)
	assert.Zero(t, f.keyChanges)

	t.Setenv("ANTHROPIC_API_KEY", "sk-stale-in-the-environment")
	answer, err := f.SetKey(t.Context(), "anthropic", ` "`+key+"\"\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"file", "6789", "anthropic/m1"}, []string{answer.Provider.KeySource, answer.Provider.KeyHint, answer.Default})
	assert.Equal(t, 1, f.keyChanges)
	c, _ := f.chat()
	c.step(f.open(""))
	_, values := f.Secrets()
	assert.Equal(t, []string{key, "sk-stale-in-the-environment"}, values)

	removed, err := f.RemoveKey("anthropic")
	require.NoError(t, err)
	assert.Equal(t, "environment", removed.KeySource)
	f.refuses(api.CodeRefused, "$ANTHROPIC_API_KEY")(f.RemoveKey("anthropic"))
}

func TestAKeyMeantForAnotherServerIsNotUsed(t *testing.T) {
	f := newFixture(t)
	_, err := f.Add(t.Context(), api.AddProvider{Name: "lab", BaseURL: f.server.URL, Key: key})
	require.NoError(t, err)
	other := f.serve(func(http.ResponseWriter, *http.Request) { t.Error("the other server was contacted") })
	f.configure(object{"lab": object{"baseUrl": other}, "openai": object{"baseUrl": other}})
	f.refuses(api.CodeHarnessLogin, "was given for "+f.server.URL)(f.Open(t.Context(), "lab/m1"))

	t.Setenv("OPENAI_API_KEY", key)
	t.Setenv("OPENAI_BASE_URL", f.server.URL)
	f.refuses(api.CodeHarnessLogin, "$OPENAI_BASE_URL")(f.Open(t.Context(), "openai/m1"))
	findings := f.Diagnose()
	require.Len(t, findings, 3)
	assert.Equal(t, api.LevelWarning, findings[2].Level)
}

func TestAddingAndRemovingAProvider(t *testing.T) {
	f := newFixture(t)
	add := func(name, address, key string) (api.ProviderModels, error) {
		return f.Add(t.Context(), api.AddProvider{Name: name, BaseURL: address, Key: key})
	}
	empty := scripted.Start(t)
	empty.Offer()
	f.server.RequireKey(key)
	f.refuses(api.CodeInvalid, "needs a valid key")(add("lab", f.server.URL, ""))
	f.refuses(api.CodeInvalid, "needs no adding")(add("openai", f.server.URL, key))
	f.refuses(api.CodeInvalid, "name must")(add("my lab", f.server.URL, key))
	f.refuses(api.CodeInvalid, "no login")(add("lab", f.server.URL+"?key="+key, ""))
	f.refuses(api.CodeHarnessFailed, "lists no model")(add("lab", empty.URL, ""))
	assert.NoFileExists(t, f.settingsPath())

	answer, err := add("lab", f.server.URL+"/", key)
	require.NoError(t, err)
	assert.Equal(t, f.server.URL+"/v1", answer.Provider.BaseURL)
	assert.Equal(t, "lab/m1", answer.Default)
	answer, err = add("lab", strings.TrimPrefix(f.server.URL, "http://"), "")
	require.NoError(t, err, "adding it again uses its key")
	assert.Equal(t, "file", answer.Provider.KeySource)
	saved, err := os.ReadFile(f.settingsPath())
	require.NoError(t, err)
	assert.NotContains(t, string(saved), key)

	empty.RequireKey(key)
	f.refuses(api.CodeInvalid, "needs a valid key")(add("lab", empty.URL, ""))

	require.NoError(t, f.Remove("lab"))
	assert.Len(t, f.Providers(), 3)
	_, values := f.Secrets()
	assert.Empty(t, values)
}

func TestDoctorWarnsOfAKeyInTheClearAndOfAModelWithoutItsProvider(t *testing.T) {
	f := newFixture(t)
	t.Setenv("LAB_KEY", key)
	f.configure(object{"lab": object{"baseUrl": "http://lab.example/v1", "apiKeyEnv": "LAB_KEY"}})
	require.NoError(t, f.opts.Settings.Update(api.UpdateSettings{DefaultModel: new("gone/m1"), FallbackModel: new("openai/m1")}))
	var details []string
	for _, finding := range f.Diagnose() {
		details = append(details, finding.Detail)
	}
	assert.Equal(t, []string{
		"lab (key in the environment)", "Its key travels unencrypted to http://lab.example/v1.",
		"defaultModel is gone/m1, and there is no provider gone.", "fallbackModel is openai/m1, and OpenAI has no key.",
	}, details)
}

func TestUpdatingAProviderKeepsTheRestOfIt(t *testing.T) {
	f := newFixture(t)
	f.lab(api.APIOpenAIChat, object{"timeoutSeconds": 9})
	models := map[string]api.ModelSettings{"m1": {ContextTokens: 4000, Images: new(false), Prices: &api.Prices{Input: new(0.0), Output: new(2.0)}}}
	updated, err := f.Update("lab", api.UpdateProvider{Models: &models})
	require.NoError(t, err)
	assert.Equal(t, models, updated.Models)
	assert.InDelta(t, 9, updated.TimeoutSeconds, 0)
	assert.Equal(t, model.Info{Name: "lab/m1", ContextTokens: 4000, Priced: true}, f.open("lab/m1").Info())

	f.refuses(api.CodeNotFound, "no provider")(f.Update("zoo", api.UpdateProvider{}))
	f.refuses(api.CodeInvalid, "timeoutSeconds")(f.Update("lab", api.UpdateProvider{TimeoutSeconds: new(-1.0)}))
	f.refuses(api.CodeInvalid, "must not be empty")(f.Update("lab", api.UpdateProvider{Models: &map[string]api.ModelSettings{"": {}}}))
	half := map[string]api.ModelSettings{"m1": {Prices: &api.Prices{Input: new(1.0)}}}
	f.refuses(api.CodeInvalid, `"output"`)(f.Update("lab", api.UpdateProvider{Models: &half}))
	assert.Equal(t, updated, f.provider("lab"))

	nothing := api.UpdateProvider{TimeoutSeconds: new(0.0), Models: &map[string]api.ModelSettings{}}
	for _, name := range []string{"lab", "openai"} {
		_, err = f.Update(name, nothing)
		require.NoError(t, err)
	}
	text, err := os.ReadFile(f.settingsPath())
	require.NoError(t, err)
	assert.JSONEq(t, `{"providers": {"lab": {"api": "openai-chat", "baseUrl": "`+f.server.URL+`/v1"}}}`, string(text))
}
