package builtin

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestRetriesBackOffAndHonourRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.harness.opts.FirstRetry = time.Second
		var waits []time.Duration
		last := time.Now()
		timed := func(then step) step {
			return first(func() { waits, last = append(waits, time.Since(last)), time.Now() }, then)
		}
		f.turn("Go.", fails(model.FaultOutage), timed(fails(model.FaultOutage)),
			timed(failsWith(model.Error{Fault: model.FaultRateLimit, RetryAfter: 40 * time.Second})), timed(says("At last.")))

		for i, least := range []time.Duration{time.Second, 2 * time.Second, 40 * time.Second} {
			assert.GreaterOrEqual(t, waits[i], least)
			assert.LessOrEqual(t, waits[i], least*5/4)
		}
		assert.Contains(t, harnesstest.All[harness.Alive](f.sink)[2].Activity, "fake/main is rate limited. Try 4 of 6 in 4")
	})
}

func TestAWaitToRetryCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		begun := time.Now()
		outcome, err := f.try(ctx, harness.Message{Text: "Go."}, failsWith(model.Error{Fault: model.FaultRateLimit, RetryAfter: time.Minute}))
		require.NoError(t, err)
		assert.True(t, outcome.Cancelled)
		assert.Equal(t, time.Second, time.Since(begun))
	})
}

func TestFailuresAreExplainedAndTheNextTurnWorks(t *testing.T) {
	for name, c := range map[string]struct {
		steps   []step
		code    api.Code
		retryIn time.Duration
	}{
		"a refused key":      {times(1, fails(model.FaultAuth)), api.CodeHarnessLogin, 0},
		"no credit":          {times(1, fails(model.FaultQuota)), api.CodeUsageLimit, 0},
		"a lasting limit":    {times(6, fails(model.FaultRateLimit)), api.CodeUsageLimit, 0},
		"a long Retry-After": {times(1, failsWith(model.Error{Fault: model.FaultRateLimit, Message: "Fake says wait.", RetryAfter: time.Hour})), api.CodeUsageLimit, time.Hour},
		"an outage":          {times(6, fails(model.FaultOutage)), api.CodeOutage, 0},
		"a bad request":      {times(2, fails(model.FaultInvalid)), api.CodeHarnessFailed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			_, err := f.try(t.Context(), harness.Message{Text: "The task."}, append([]step{replies(thought("Hm."), use("list"))}, c.steps...)...)
			failure := api.AsError(err)
			assert.Equal(t, c.code, failure.Code)
			assert.Contains(t, failure.Message, "Fake says")
			if assert.Equal(t, c.retryIn > 0, failure.RetryAt != nil) && c.retryIn > 0 {
				assert.WithinDuration(t, time.Now().Add(c.retryIn), *failure.RetryAt, time.Minute)
			}

			f.restart()
			f.turn("Continue.", says("Done."))
			assert.Contains(t, f.heard(), "The task.")
			assert.Len(t, f.lastRequest().Messages, 3, "the conversation is as it was")
		})
	}
}

func TestACutStreamIsAskedAgainAndDoesNotCount(t *testing.T) {
	f := newFixture(t)
	f.turn("Go.", cutAfter("Half a"), says("A whole reply."))
	assert.Equal(t, []harness.Text{{Text: "Half a", Fresh: true}, {Text: "A whole reply.", Fresh: true}}, harnesstest.All[harness.Text](f.sink))
	assert.Contains(t, f.notices(), "cut off")
	assert.Equal(t, 7, harnesstest.All[harness.Usage](f.sink)[0].InputTokens)
	assert.NotContains(t, f.saved(), "Half a")
}

func TestTheFallbackTakesOverInAnOutageAndGivesWayAgain(t *testing.T) {
	f := newFixture(t)
	f.provider.fallback = spareModel
	down := fails(model.FaultOutage)
	askedOf := func(steps ...step) []string {
		f.provider.askedOf = nil
		f.turn("Go.", steps...)
		return f.provider.askedOf
	}

	assert.Equal(t, []string{mainModel, mainModel, mainModel, spareModel, spareModel}, askedOf(down, down, down, replies(use("list")), says("Done.")))
	assert.Contains(t, f.notices(), "the fallback model, fake/spare, takes over")
	assert.Equal(t, mainModel, f.session.Models().Default)

	assert.Equal(t, []string{mainModel, spareModel}, askedOf(down, says("Still me.")))
	assert.Contains(t, f.notices(), "takes over")

	assert.Equal(t, []string{mainModel}, askedOf(says("Back.")))
	assert.Contains(t, f.notices(), "fake/main is answering again")

	assert.NotContains(t, askedOf(append(times(4, fails(model.FaultRateLimit)), says("No outage."))...), spareModel)

	_, err := f.try(t.Context(), harness.Message{Text: "Go."}, times(3+6, down)...)
	assert.True(t, api.HasCode(err, api.CodeOutage))

	f.provider.fallback = "gone/model"
	assert.NotContains(t, askedOf(down, down, down, down, says("Late.")), "gone/model")
	assert.Contains(t, f.notices(), "gone/model, cannot take over")
}

func TestAConversationThatIsRejectedGoesOnAsPlainText(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "the content\n")
	f.turn("The task.", replies(thought("Signed under another key."), use("read", "path", "a")), says("Read it."))
	f.turn("More.", fails(model.FaultInvalid), says("Fine."))
	assert.Contains(t, f.notices(), "took it as plain text")

	f.restart()
	f.turn("Later.", says("Fine."))
	assert.False(t, anyBlock(f.lastRequest().Messages, func(b model.Block) bool { return b.Kind != model.Text }))
	assert.Regexp(t, `(?s)The task.*the content.*Read it.*More.*Later`, f.heard())
}
