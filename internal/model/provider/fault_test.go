package provider

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/model/wire"
	scripted "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestEachFailureIsClassifiedAndNeverRetried(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	busy := scripted.FailOnce(429, "Slow down")
	cases := []struct {
		step  scripted.Step
		fault model.Fault
		says  string
		wait  time.Duration
	}{
		{scripted.FailOnce(401, "Bad key"), model.FaultAuth, "lab answered 401: Bad key. Give a valid key with `spinney provider key lab`.", 0},
		{scripted.FailOnce(404, "No such model"), model.FaultInvalid, "Check the model's name", 0},
		{scripted.FailOnce(500, "Oops"), model.FaultOutage, "Oops", 0},
		{scripted.FailOnce(529, "Overloaded").RetryAfter("soon"), model.FaultOutage, "Overloaded", 0},
		{busy.RetryAfter("7"), model.FaultRateLimit, "Slow down", 7 * time.Second},
		{busy.RetryAfter("7").Header("Retry-After-Ms", "6500"), model.FaultRateLimit, "Slow down", 6500 * time.Millisecond},
		{busy.RetryAfter(now.Add(time.Hour).Format(http.TimeFormat)).Header("Date", now.Format(http.TimeFormat)), model.FaultRateLimit, "Slow down", time.Hour},
		{scripted.OutOfCredit(), model.FaultQuota, "Add credit", 0},
		{scripted.Overflow(4096), model.FaultOverflow, "400", 0},
		{scripted.Read("a").Cut(), model.FaultOutage, "cut off", 0},
		{scripted.Say("Half").Broken(), model.FaultOutage, "Overloaded", 0},
	}
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		client := f.lab(format, object{})
		for _, want := range cases {
			c, script := f.chat(want.step)
			got := c.fail(client)
			assert.Equal(f, want.fault, got.Fault, got.Message)
			assert.Contains(f, got.Message, want.says)
			assert.Equal(f, want.wait, got.RetryAfter, got.Message)
			assert.Equal(f, want.fault == model.FaultOverflow && format != api.APIOpenAIResponses, got.ContextTokens == 4096, got.Message)
			assert.Len(f, script.Requests(), 1)
		}
	})
}

func TestOtherServersErrorsAreUnderstood(t *testing.T) {
	for _, want := range []struct {
		status int
		body   string
		fault  model.Fault
		says   string
		limit  int
	}{
		{400, `{"error":{"message":"too big","type":"exceed_context_size_error","n_ctx":2048}}`, model.FaultOverflow, "too big", 2048},
		{413, `<html>Too large</html>`, model.FaultOverflow, "Request Entity Too Large", 0},
		{500, `{"error":{"message":"image input is not supported"}}`, model.FaultImage, `"images": false`, 0},
		{500, `{"error":{"message":"tools param requires --jinja flag"}}`, model.FaultInvalid, "--jinja", 0},
		{400, `{"error":"tiny does not support tools"}`, model.FaultInvalid, "does not support tools", 0},
		{402, `{"error":{"code":402,"message":"Top up"}}`, model.FaultQuota, "Top up", 0},
		{403, `{"error":{"message":"Your input was flagged"}}`, model.FaultInvalid, "flagged", 0},
		{429, `{"error":{"message":"Capped","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.FaultQuota, "Capped", 0},
		{400, `[{"error":{"message":"Provider error","metadata":{"raw":"prompt is too long: 9 tokens > 8 maximum"}}}]`, model.FaultOverflow, "too long", 8},
		{502, "upstream\nis down", model.FaultOutage, "upstream is down", 0},
		{200, `<html>Log in</html>`, model.FaultInvalid, "not in the format", 0},
		{200, `{"error":{"code":429,"message":"Busy"}}`, model.FaultRateLimit, "Busy", 0},
		{0, `{"type":"error","error":{"type":"rate_limit_error","message":"Busy"}}`, model.FaultRateLimit, "Busy", 0},
		{0, `{"code":"context_length_exceeded","message":"No room"}`, model.FaultOverflow, "No room", 0},
		{0, `{"code":"invalid_prompt","message":"No"}`, model.FaultInvalid, "No", 0},
	} {
		var got *model.Error
		require.ErrorAs(t, wire.Endpoint{Label: "Lab"}.Explain(t.Context(), &wire.Refusal{Status: want.status, Body: []byte(want.body)}), &got)
		assert.Equal(t, want.fault, got.Fault, want.body)
		assert.Contains(t, got.Message, want.says)
		assert.Equal(t, want.limit, got.ContextTokens, want.body)
	}
}

func TestSilenceIsAnOutageAndCancellingIsNot(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		c, _ := f.chat(scripted.Say("Half").Stalled())
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		_, err := f.lab(format, object{}).Stream(ctx, c.Request, func(model.Piece) { cancel() })
		require.ErrorIs(f, err, context.Canceled)

		impatient := f.lab(format, object{"timeoutSeconds": 0.05})
		for _, step := range []scripted.Step{scripted.Say("Half").Stalled(), scripted.Say("Never").After(scripted.NewGate())} {
			c, _ = f.chat(step)
			failed := c.fail(impatient)
			assert.Equal(f, model.FaultOutage, failed.Fault)
			assert.Contains(f, failed.Message, "sent nothing for 50ms")
		}
	})
}

func TestAServerThatIsDownIsStillOpened(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		gone := httptest.NewServer(nil)
		gone.Close()
		c, _ := f.chat()
		failed := c.fail(f.lab(format, object{"baseUrl": gone.URL}))
		assert.Equal(f, model.FaultOutage, failed.Fault)
		assert.Contains(f, failed.Message, "Cannot reach lab at "+gone.URL)
	})
}

func TestAKeyStaysWithItsProvider(t *testing.T) {
	forEachFormat(t, func(f *fixture, format api.ProviderAPI) {
		elsewhere := f.serve(func(_ http.ResponseWriter, r *http.Request) { f.Errorf("%s went to another server", r.URL) })
		for _, vendor := range []string{"ANTHROPIC", "OPENAI"} {
			f.Setenv(vendor+"_BASE_URL", elsewhere)
			f.Setenv(vendor+"_API_KEY", "the-vendors-own-key")
			f.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: 1")
		}
		f.Setenv("LAB_KEY", key+"\r\n")
		client := f.lab(format, object{"apiKeyEnv": "LAB_KEY"})
		c, script := f.chat()
		c.step(client)
		assert.Equal(f, []string{key}, last(script).Credentials)
		assert.Empty(f, last(script).Header.Get("X-Extra"))

		f.server.RequireKey("another")
		assert.Contains(f, c.fail(client).Message, "provided: [key]. The key is from $LAB_KEY")

		moved := f.serve(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
		failed := c.fail(f.lab(format, object{"apiKeyEnv": "LAB_KEY", "baseUrl": moved}))
		assert.Equal(f, model.FaultInvalid, failed.Fault)
		assert.Contains(f, failed.Message, "follows no redirect")
	})
}
