package daemon

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin"
	"github.com/spinney-app/spinney/internal/model/anthropic"
	"github.com/spinney-app/spinney/internal/model/openai"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
	script "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

const wiredKey = "made-up-key-0123456789"

var wireFormats = []api.ProviderAPI{api.APIAnthropic, api.APIOpenAIResponses, api.APIOpenAIChat}

// wired is the built-in harness with the vendors' real clients, against a server that rejects what their APIs would.
// It has a provider for each format, named after it.
type wired struct {
	t       *testing.T
	server  *script.Server
	work    *gitrepo.Repo
	harness *builtin.Harness
	sink    *harnesstest.Sink
	model   string
	session string
}

func newWired(t *testing.T, format, fallback api.ProviderAPI) *wired {
	w := &wired{t: t, server: script.Start(t), work: gitrepo.At(t, gitrepo.TempDir(t)), sink: &harnesstest.Sink{}, model: string(format) + "-test/m1"}
	t.Setenv(secret.KeyringVariable, "off")
	for _, name := range (settings.Settings{}).KeyVariables() {
		t.Setenv(name, "")
	}
	t.Setenv("WIRED_KEY", wiredKey)
	w.server.RequireKey(wiredKey)
	providers := map[string]settings.Provider{}
	for _, each := range wireFormats {
		address := w.server.URL + "/v1"
		if each == api.APIAnthropic {
			address = w.server.URL
		}
		providers[string(each)+"-test"] = settings.Provider{API: each, BaseURL: address, APIKeyEnv: "WIRED_KEY"}
	}
	configured := map[string]any{"providers": providers}
	if fallback != "" {
		configured["fallbackModel"] = fallback + "-test/m2"
	}
	text, err := json.Marshal(configured)
	require.NoError(t, err)
	home := gitrepo.At(t, gitrepo.TempDir(t))
	home.Write("settings.json", string(text))
	models := provider.New(provider.Options{
		Settings: settings.Open(home.Path("settings.json"), func(api.Settings) {}), Keys: secret.Open(home.Dir),
		APIs: map[api.ProviderAPI]func(wire.Endpoint) wire.API{
			api.APIAnthropic: anthropic.New, api.APIOpenAIResponses: openai.NewResponses, api.APIOpenAIChat: openai.NewChat,
		},
	})
	t.Cleanup(models.Close)
	w.harness = builtin.New(builtin.Options{Dir: home.Path("sessions"), Models: models, FirstRetry: time.Millisecond})
	w.work.Write("a", "the content\n")
	return w
}

// turn starts a session each time, so that every history has been through the disk.
func (w *wired) turn(ctx context.Context, prompt string, steps ...script.Step) (*script.Script, harness.Outcome, error) {
	w.t.Helper()
	session, err := w.harness.Start(ctx, harness.Spec{Dirs: []string{w.work.Dir}, Resume: w.session, Sink: w.sink})
	require.NoError(w.t, err)
	defer session.Close()
	require.NoError(w.t, session.Configure(ctx, harness.Choices{Model: w.model}))
	w.session = session.ID()
	w.sink.Reset()
	scripted := w.server.Script(prompt, steps...)
	outcome, err := session.Prompt(ctx, harness.Message{Text: prompt})
	return scripted, outcome, err
}

// requireSound checks that the conversation goes on, and that no request so far was rejected.
func (w *wired) requireSound() {
	w.t.Helper()
	scripted, outcome, err := w.turn(w.t.Context(), "A later prompt", script.Read("a").Thinking("Again."), script.Say("Still sound."))
	require.NoError(w.t, err)
	assert.Equal(w.t, harness.Outcome{}, outcome)
	assert.Equal(w.t, "Still sound.", w.sink.Reply())
	assert.Contains(w.t, scripted.Requests()[0].Body, "The task")
	assert.Empty(w.t, w.server.Rejections())
}

func (w *wired) notices() (all string) {
	for _, notice := range harnesstest.All[harness.Notice](w.sink) {
		all += notice.Text + "\n"
	}
	return all
}

func inEachFormat(t *testing.T, name string, test func(t *testing.T, format api.ProviderAPI)) {
	for _, format := range wireFormats {
		t.Run(name+"/"+string(format), func(t *testing.T) { test(t, format) })
	}
}

// opening puts signed reasoning and parallel calls into the history before a fault strikes.
func opening() script.Step {
	return script.Together(script.Say("Looking. "), script.Read("a"), script.Call("list", map[string]any{})).Thinking("Where is it?")
}

func TestTheBuiltinHarnessSurvivesEachFaultInEachFormat(t *testing.T) {
	unwanted := script.Write("unwanted", "x\n").Thinking("Hm.")
	for name, c := range map[string]struct {
		fault script.Step
		// code is how the turn fails. Without one, it must carry on.
		code    api.Code
		warning string
	}{
		"401":                    {fault: script.Fail(401, "Incorrect key "+wiredKey), code: api.CodeHarnessLogin},
		"429 once":               {fault: script.FailOnce(429, "Slow down").Header("Retry-After-Ms", "5")},
		"429 for an hour":        {fault: script.Fail(429, "Slow down").RetryAfter("3600"), code: api.CodeUsageLimit},
		"no credit":              {fault: script.OutOfCredit(), code: api.CodeUsageLimit},
		"500 once":               {fault: script.FailOnce(500, "Oops")},
		"500 for good":           {fault: script.Fail(500, "Oops"), code: api.CodeOutage},
		"400 once":               {fault: script.FailOnce(400, "Invalid signature")},
		"400 for good":           {fault: script.Fail(400, "No"), code: api.CodeHarnessFailed},
		"a cut stream":           {fault: unwanted.Cut()},
		"an error in the stream": {fault: unwanted.Broken()},
		"a malformed call":       {fault: script.Malformed("write", `{"path":"unwanted","content":`).Thinking("Hm.")},
		"an unknown tool":        {fault: script.Call("no such.tool", map[string]any{})},
		"a call cut short":       {fault: unwanted.Truncated()},
		"only reasoning":         {fault: script.Together().Thinking("On and on").Truncated()},
		"a refusal":              {fault: script.Say("No.").Refused(), warning: "declined"},
		"an overflow":            {fault: script.Overflow(100_000)},
	} {
		inEachFormat(t, name, func(t *testing.T, format api.ProviderAPI) {
			w := newWired(t, format, "")
			_, outcome, err := w.turn(t.Context(), "The task", opening(), c.fault, script.Write("wanted", "x\n").Thinking("Now."))
			if c.code == "" {
				require.NoError(t, err)
			} else {
				require.Error(t, err)
				assert.Equal(t, c.code, api.AsError(err).Code, err)
				assert.NotContains(t, err.Error(), wiredKey)
				assert.Equal(t, name == "429 for an hour", api.AsError(err).RetryAt != nil)
			}
			assert.Contains(t, outcome.Warning, c.warning)
			assert.Equal(t, c.code == "" && c.warning == "", w.work.Exists("wanted"))
			assert.False(t, w.work.Exists("unwanted"))
			w.requireSound()
		})
	}
}

func TestTheBuiltinHarnessFallsBackFromEachFormatToEachAndReturns(t *testing.T) {
	for _, fallback := range wireFormats {
		inEachFormat(t, "to "+string(fallback), func(t *testing.T, format api.ProviderAPI) {
			w, down := newWired(t, format, fallback), script.FailOnce(503, "Down")
			scripted, _, err := w.turn(t.Context(), "The task", opening(), down, down, down, script.Write("wanted", "x\n").Thinking("Mine now."))
			require.NoError(t, err)
			assert.True(t, w.work.Exists("wanted"))
			assert.Equal(t, "m2", scripted.Requests()[4].Model)
			assert.Contains(t, w.notices(), "takes over")
			w.requireSound()
		})
	}
}

func TestTheBuiltinHarnessCanBeStoppedInEachFormat(t *testing.T) {
	for _, during := range []string{"a reply", "its calls"} {
		inEachFormat(t, during, func(t *testing.T, format api.ProviderAPI) {
			w := newWired(t, format, "")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			w.sink.Seen = func(update harness.Update) {
				text, _ := update.(harness.Text)
				if _, call := update.(harness.ToolCall); text.Text == "Half" || (call && during == "its calls") {
					cancel()
				}
			}
			_, outcome, err := w.turn(ctx, "The task", opening(), script.Say("Half").Thinking("Hm.").Stalled())
			require.NoError(t, err)
			assert.True(t, outcome.Cancelled)
			w.requireSound()
		})
	}
}

func TestTheBuiltinHarnessWorksOnInAFullContextInEachFormat(t *testing.T) {
	inEachFormat(t, "smaller than listed", func(t *testing.T, format api.ProviderAPI) {
		w := newWired(t, format, "")
		w.server.LimitContext(10_000)
		w.work.Write("big", strings.Repeat("a line of the big file\n", 5000))
		big := script.Read("big").Thinking("More.")
		_, outcome, err := w.turn(t.Context(), "The task", opening(), big, script.Write("wanted", "x\n").Thinking("Now."))
		require.NoError(t, err)
		assert.Equal(t, harness.Outcome{}, outcome)
		assert.Len(t, harnesstest.All[harness.Compacted](w.sink), 1)
		assert.True(t, w.work.Exists("wanted"))

		_, _, err = w.turn(t.Context(), "/compact")
		require.NoError(t, err)
		assert.Len(t, harnesstest.All[harness.Compacted](w.sink), 1)
		_, _, err = w.turn(t.Context(), "A later prompt")
		require.NoError(t, err)
		assert.Empty(t, w.server.Rejections())
	})
}
