package agent

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

const waitingToCarryOn = "Waiting for its turn to carry on"

var errNoSlot = errors.New("the harness went on without a slot")

// Yield gives up a turn's slot, and lets operations into its checkouts, while wait runs. The turn then goes to the front
// of the line. If ctx ends first its harness no longer waits, so that is interrupted until there is a slot. With no turn, wait just runs.
func (m *Manager) Yield(ctx context.Context, id string, wait func() error) error {
	steady := context.WithoutCancel(ctx)
	r, err := m.runner(steady, id)
	if err != nil {
		return err
	}
	var t *turn
	if err := r.call(func() error { t = r.stepAside(); return nil }); err != nil {
		return err
	}
	if t != nil {
		defer r.stepBack(ctx, t)
	}
	return wait()
}

func (r *runner) stepAside() *turn {
	t := r.turn
	if t == nil || t.session == nil || t.ctx.Err() != nil {
		return nil
	}
	if t.yields++; !t.aside {
		t.back = make(chan struct{})
	}
	t.aside, t.repeats, r.agent.Stall = true, repeats{}, nil // to wait again and again is not to go round in circles
	r.m.admission.stepAside(t.ticket)
	r.showWaiting()
	return t
}

// stepBack leaves the turn aside while another of its tool calls still waits.
func (r *runner) stepBack(ctx context.Context, t *turn) {
	var admitted <-chan struct{}
	_ = r.call(func() error { // fails only in a shutdown, which ends the turn too
		if t.yields--; t.yields == 0 && r.turn == t {
			admitted = r.m.admission.stepBack(t.ticket)
			r.showWaiting()
		}
		return nil
	})
	if admitted == nil {
		return
	}
	select {
	case <-admitted:
		r.takeSlotBack(t)
	case <-t.ctx.Done():
	case <-ctx.Done():
		r.post(func() { r.keepWithinLimit(t, admitted) })
	}
}

// keepWithinLimit holds back a harness that has given up on its tool call, and would work on without a slot.
func (r *runner) keepWithinLimit(t *turn, admitted <-chan struct{}) {
	if r.turn != t {
		return
	}
	if t.yields == 0 && t.session != nil && !r.m.admission.isRunning(t.ticket) {
		r.guard.interrupt(errNoSlot)
	}
	r.helpers.Go(func() {
		select {
		case <-admitted:
			r.takeSlotBack(t)
		case <-t.ctx.Done():
		}
	})
}

func (r *runner) takeSlotBack(t *turn) {
	_ = r.call(func() error { // fails only in a shutdown
		if t.aside && t.yields == 0 && r.turn == t && r.m.admission.isRunning(t.ticket) {
			close(t.back)
			if t.aside = false; t.session != nil {
				r.showWaiting()
			}
		}
		return nil
	})
}

// awaitSlot follows a prompt that was interrupted for want of a slot, and returns the one that carries on.
func (d *drive) awaitSlot(ctx context.Context) (prompt, error) {
	p, err := d.prepareToCarryOn(api.LevelInfo, "Its tool call timed out while maxWorkingAgents agents were at work, so it carries on once one of them has finished.",
		api.StatusWaiting, waitingToCarryOn)
	if err != nil {
		return p, err
	}
	var back <-chan struct{}
	if err := d.r.call(func() error { back = d.turn.back; return nil }); err != nil {
		return p, err
	}
	select {
	case <-back:
		return p, nil
	case <-ctx.Done():
		return p, context.Cause(ctx)
	}
}

func (t *turn) describeAside() string {
	if t.yields > 0 {
		return "Waiting for its subagents"
	}
	return waitingToCarryOn
}
