package acp

import (
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestTokensAreEstimatedFromTheContextAndThenCorrected(t *testing.T) {
	f := started(t)
	f.play("context 500 9000", "context 540 9000", "huge-output 1", "context 700 9000", "tokens 1250 90")
	assert.Equal(t, []harness.Usage{
		{InputTokens: 500}, {OutputTokens: 40}, {InputTokens: 700}, {InputTokens: 1250, OutputTokens: 90}, {InputTokens: -1200, OutputTokens: -40},
	}, harnesstest.All[harness.Usage](f.sink))
	assert.Equal(t, harness.Context{Used: 700, Size: 9000}, harnesstest.All[harness.Context](f.sink)[2])
}

func TestFinalCountsAreReadInEachProgramsWay(t *testing.T) {
	for name, c := range map[string]struct {
		traits Traits
		final  sdk.Usage
		want   tokens
	}{
		"cache apart":  {final: sdk.Usage{InputTokens: 10, CachedReadTokens: new(int64(90)), OutputTokens: 5, TotalTokens: 105}, want: tokens{100, 5}},
		"cache inside": {Traits{ThoughtsApart: true}, sdk.Usage{InputTokens: 100, CachedReadTokens: new(int64(90)), OutputTokens: 5, ThoughtTokens: new(int64(2)), TotalTokens: 105}, tokens{100, 7}},
		"last only":    {Traits{CountsLastRequest: true}, sdk.Usage{InputTokens: 100, OutputTokens: 5, TotalTokens: 105}, tokens{100 + 75, 10}},
	} {
		u := usage{traits: c.traits, used: 50}
		u.begin()
		u.calledTools()
		u.settle(&c.final)
		assert.Equal(t, c.want, u.sent, name)
	}
}

func TestACorrectionAfterACostIsCoveredByIt(t *testing.T) {
	var u usage
	u.cost.open("", "", false, nil)
	u.begin()
	u.reported(100, 1000, 0.5, true)
	assert.Equal(t, []harness.Update{harness.Usage{CostUSD: new(0.0), InputTokens: 20}}, u.settle(&sdk.Usage{InputTokens: 120, TotalTokens: 120}))
}

func TestEachCompactionCountsOnce(t *testing.T) {
	f := started(t)
	compactions := func(steps ...string) int {
		f.play(steps...)
		return len(harnesstest.All[harness.Compacted](f.sink))
	}
	assert.Equal(t, 0, compactions("context 900 1000", "context 0 1000", "context 800 1000"))
	assert.Equal(t, 1, compactions("context 100 1000"), "inferred")
	assert.Equal(t, 1, compactions("context 900 1000", "compact", "context 100 1000"), "reported")
}

func TestLimitsAndOutagesHaveTheirOwnCodes(t *testing.T) {
	f := started(t)
	_, err := f.tryPlay(t.Context(), "limit 3600")
	assert.WithinDuration(t, time.Now().Add(time.Hour), *f.failure(err, api.CodeUsageLimit).RetryAt, time.Minute)
	for text, code := range map[string]api.Code{
		"You've hit your session limit":                                       api.CodeUsageLimit,
		"exceeded retry limit, last status: 429":                              api.CodeUsageLimit,
		"You exceeded your current quota":                                     api.CodeUsageLimit,
		"API Error: 529 {}":                                                   api.CodeOutage,
		"unexpected status 503 Service Unavailable":                           api.CodeOutage,
		"stream disconnected before completion: error sending request to url": api.CodeOutage,
		"Prompt is too long: 429 tokens over the limit of 500":                api.CodeHarnessFailed,
		"Context limit reached":                                               api.CodeHarnessFailed,
	} {
		_, err := f.tryPlay(t.Context(), "fail "+text)
		assert.Nil(t, f.failure(err, code).RetryAt)
	}
}

func TestWhenALimitLifts(t *testing.T) {
	now := time.Date(2026, 12, 30, 16, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"Try again in 4 days 3 hours 2 minutes.":      "2027-01-03T19:02:00Z",
		"Please retry in 34.5s.":                      "2026-12-30T16:00:34Z",
		"Your quota will reset after 2h3m4s.":         "2026-12-30T18:03:04Z",
		"Limit reached · resets 3pm (UTC)":            "2026-12-31T15:00:00Z",
		"resets 12:30am (America/New_York)":           "2026-12-31T05:30:00Z",
		"resets Jan 2, 9am (UTC)":                     "2027-01-02T09:00:00Z",
		"or try again at 4:45 PM.":                    "2026-12-30T16:45:00Z",
		"Try again at Jan 5th, 2027 12:05 PM.":        "2027-01-05T12:05:00Z",
		"Claude AI usage limit reached|1798675200":    "2026-12-31T00:00:00Z",
		"It resets at 2026-12-31T01:00:00+01:00, so.": "2026-12-31T00:00:00Z",
	} {
		if at := retryAt(text, now); assert.NotNil(t, at, text) {
			assert.Equal(t, want, at.UTC().Format(time.RFC3339), text)
		}
	}
	assert.Nil(t, retryAt("Try again later, or in a while.", now))
	assert.Nil(t, retryAt("resets 3pm (Nowhere/Land)", now))
}
