package agent

import (
	"context"
)

// Yield gives up a turn's slot, and lets operations into its checkouts, while wait runs. The turn then goes to the front
// of the line. If ctx ends first it goes ahead over the limit, since its harness no longer waits. With no turn, wait just runs.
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
	t.yields++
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
	defer context.AfterFunc(ctx, func() { r.m.admission.hurry(t.ticket, admitted) })()
	select {
	case <-admitted:
	case <-t.ctx.Done():
		return
	}
	_ = r.call(func() error {
		if t.yields == 0 && r.turn == t && r.m.admission.isRunning(t.ticket) {
			if t.aside = false; t.session != nil {
				r.showWaiting()
			}
		}
		return nil
	})
}

func (t *turn) describeAside() string {
	if t.yields > 0 {
		return "Waiting for its subagents"
	}
	return "Waiting for its turn to carry on"
}
