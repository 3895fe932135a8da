package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

// promptToTheEnd gives the harness the turn's prompt, and starts it again if it dies or outgrows its sandbox.
func (d *drive) promptToTheEnd(ctx context.Context) (harness.Outcome, error) {
	for p, deaths := d.turn.prompt, 0; ; {
		if err := d.openSession(ctx); err != nil {
			return harness.Outcome{}, err
		}
		attempt, cancel := context.WithCancelCause(ctx)
		d.r.post(func() { d.r.guard.interrupt = cancel })
		outcome, err := d.prompt(attempt, p)
		cancel(nil)
		switch limit := d.r.m.lastGoodSettings().MaxRestarts; {
		case ctx.Err() != nil:
			return outcome, err
		case errors.Is(context.Cause(attempt), errOutgrown):
			p, err = d.prepareRestart(api.LevelInfo, "The new permissions call for another sandbox, so Spinney is starting the harness again. It carries on from here.")
		case errors.Is(context.Cause(attempt), errNoSlot) && (err != nil || outcome.Cancelled):
			if err != nil {
				d.closeSession()
			}
			p, err = d.awaitSlot(ctx)
		case api.HasCode(err, api.CodeHarnessFailed) && d.session.gone() && deaths < limit:
			deaths++
			p, err = d.prepareRestart(api.LevelWarning, describeDeath(api.AsError(err), deaths, limit))
		default:
			return outcome, err
		}
		if err != nil {
			return harness.Outcome{}, err
		}
	}
}

func describeDeath(death *api.Error, count, limit int) string {
	cause, _, _ := strings.Cut(death.Message, ". ")
	lastWords := death.Output[strings.LastIndex(death.Output, "\n")+1:]
	return strings.TrimSpace(fmt.Sprintf("%s. Spinney is starting it again (%d of %d).\n%s", cause, count, limit, lastWords))
}

// prepareRestart ends the harness, settles what it left open, and returns the prompt that carries on.
func (d *drive) prepareRestart(level api.Level, notice string) (p prompt, err error) {
	d.closeSession()
	return d.prepareToCarryOn(level, notice, api.StatusStarting, "Starting its harness again")
}

func (d *drive) prepareToCarryOn(level api.Level, notice string, status api.Status, activity string) (p prompt, err error) {
	r := d.r
	err = r.call(func() error {
		r.abandonHarness()
		if paused := d.turn.pausing; paused != nil {
			d.turn.cancel(paused)
			return paused
		}
		r.transcript.notice(level, notice)
		r.agent.Status, r.agent.Activity, r.agent.Stall = status, activity, nil
		if err := r.save(); err != nil {
			return err
		}
		d.told = r.transcript.count
		p, err = store.Get(r.background, r.m.opts.Store, func(tx *store.Tx) (prompt, error) { return continuation(tx, r.agent, d.told) })
		return err
	})
	return p, err
}
