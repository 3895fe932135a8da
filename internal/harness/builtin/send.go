package builtin

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/model"
)

const (
	maxTries            = 6
	triesBeforeFallback = 3
	// maxRetryAfter is the longest wait within a turn. A longer one ends it, and the agent can be continued then.
	maxRetryAfter = time.Minute
	aliveInterval = 2 * time.Second
)

func faultOf(err error) model.Fault {
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return failure.Fault
	}
	return ""
}

// send makes a request until it is answered, or fails in a way that waiting will not cure. shown says whether the user sees the reply.
func (t *turn) send(ctx context.Context, request model.Request, shown bool) (model.Reply, error) {
	for tries, fallbackTried := 1, t.onFallback; ; tries++ {
		reply, cut, err := t.stream(ctx, request, shown)
		name := t.client.Info().Name
		if err == nil && t.s.down == name {
			t.s.down = ""
			t.s.notice(api.LevelInfo, "%s is answering again, and has taken back over.", name)
		}
		failure, ok := errors.AsType[*model.Error](err)
		if !ok {
			return reply, err
		}
		if failure.Fault == model.FaultOverflow && failure.ContextTokens > 0 {
			t.s.sizes[name] = failure.ContextTokens
		}
		if failure.Fault != model.FaultOutage && failure.Fault != model.FaultRateLimit {
			return reply, err
		}
		if cut {
			t.s.notice(api.LevelWarning, "That reply was cut off, and does not count. %v", err)
		}
		tooLong := failure.RetryAfter > maxRetryAfter
		if failure.Fault == model.FaultOutage && !fallbackTried && (tries >= triesBeforeFallback || tooLong || t.s.down == name) {
			if fallbackTried = true; t.fallBack(ctx, failure) {
				tries = 0
				continue
			}
		}
		if tries >= maxTries || tooLong {
			return reply, err
		}
		if err := t.backOff(ctx, failure, tries); err != nil {
			return reply, err
		}
	}
}

// stream makes one request. cut says that it failed after the user saw some of the reply.
func (t *turn) stream(ctx context.Context, request model.Request, shown bool) (reply model.Reply, cut bool, err error) {
	if ctx.Err() != nil {
		return reply, false, ctx.Err()
	}
	if !t.sink.Proceed() {
		return reply, false, errHeld
	}
	if !t.client.Info().Images {
		request.Messages = history.WithoutImages(request.Messages)
	}
	begun, lastSign := false, time.Now()
	reply, err = t.client.Stream(ctx, request, func(piece model.Piece) {
		switch {
		case shown && piece.Text != "":
			t.s.update(harness.Text{Text: t.keys.From(piece.Text), Thought: piece.Reasoning, Fresh: !begun})
			if begun = true; !piece.Reasoning {
				t.unfinished.WriteString(piece.Text)
			}
		case time.Since(lastSign) >= aliveInterval:
			t.s.update(harness.Alive{})
		default:
			return
		}
		lastSign = time.Now()
	})
	t.spend(reply.Usage)
	if err != nil && ctx.Err() != nil {
		return reply, false, ctx.Err()
	}
	t.unfinished.Reset()
	return reply, begun && err != nil, err
}

// backOff waits at least as long as the provider asked. The jitter keeps many agents from coming back together.
func (t *turn) backOff(ctx context.Context, failure *model.Error, tries int) error {
	wait := failure.RetryAfter
	if wait <= 0 {
		wait = t.s.h.opts.FirstRetry << (tries - 1)
	}
	wait += rand.N(min(wait/4, 2*time.Second) + 1)
	what := "is not answering"
	if failure.Fault == model.FaultRateLimit {
		what = "is rate limited"
	}
	t.s.update(harness.Alive{Activity: fmt.Sprintf("%s %s. Try %d of %d in %v", t.client.Info().Name, what, tries+1, maxTries, max(wait.Round(time.Second), time.Second))})
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fallBack hands the rest of the turn to the fallback model. Each later turn gives the chosen one a try first.
func (t *turn) fallBack(ctx context.Context, outage *model.Error) bool {
	name, down := t.s.h.opts.Models.Fallback(), t.client.Info().Name
	if name == "" || name == down {
		return false
	}
	fallback, err := t.s.h.opts.Models.Open(ctx, name)
	if err != nil {
		if ctx.Err() == nil {
			t.s.notice(api.LevelWarning, "The fallback model, %s, cannot take over. %v", name, err)
		}
		return false
	}
	t.client, t.onFallback, t.s.down = fallback, true, down
	t.s.notice(api.LevelWarning, "%s is not answering, so the fallback model, %s, takes over for the rest of this turn. %v", down, fallback.Info().Name, outage)
	return true
}

// explain gives a failure the code that says what the user can do about it.
func (t *turn) explain(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	explained := &api.Error{Code: api.CodeHarnessFailed, Message: t.keys.From(err.Error())}
	failure, ok := errors.AsType[*model.Error](err)
	if !ok {
		return explained
	}
	switch failure.Fault {
	case model.FaultAuth:
		explained.Code = api.CodeHarnessLogin
	case model.FaultRateLimit, model.FaultQuota:
		explained.Code = api.CodeUsageLimit
	case model.FaultOutage:
		explained.Code = api.CodeOutage
	}
	if failure.RetryAfter > 0 {
		explained.RetryAt = new(time.Now().Add(failure.RetryAfter).UTC())
	}
	return explained
}
