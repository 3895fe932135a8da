package agent

import (
	"context"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const longestSnooze = 366 * 24 * time.Hour

// snooze puts the agent out of sight until a time. One that has passed wakes it as it was.
func (r *runner) snooze(until time.Time) error {
	switch left := time.Until(until); {
	case left <= 0:
		r.agent.SnoozedUntil = nil
	case left > longestSnooze:
		return api.Errorf(api.CodeInvalid, "An agent can be snoozed for a year at most. Choose an earlier time, or archive it.")
	case r.agent.Archived:
		return api.Errorf(api.CodeRefused, "The agent is archived, so it is already out of sight. Unarchive it, then snooze it.")
	default:
		r.agent.SnoozedUntil = new(until.UTC())
	}
	return nil
}

// setAlarm wakes the agent when its snooze is over. It goes by the clock, so time asleep or shut down counts.
func (r *runner) setAlarm() {
	until := r.agent.SnoozedUntil
	if until == nil || r.closing {
		return
	}
	r.helpers.Go(func() {
		for waiting := true; waiting; {
			select {
			case <-r.background.Done():
				return
			case <-time.After(min(time.Until(*until), clockCheck)):
			}
			if r.call(func() error { waiting = r.wakeIfDue(until); return nil }) != nil {
				return
			}
		}
	})
}

// wakeIfDue reports whether the snooze that an alarm was set for is still to end.
func (r *runner) wakeIfDue(until *time.Time) (waiting bool) {
	if r.agent.SnoozedUntil != until {
		return false
	}
	if time.Until(*until) > 0 {
		return true
	}
	r.agent.SnoozedUntil, r.agent.Unread, r.agent.Settled = nil, true, false
	return false
}

// wakeEarly comes before each save, so that no client sees an agent newly stuck and still snoozed.
func wakeEarly(before api.Agent, agent *api.Agent) {
	if agent.SnoozedUntil != nil && endsSnooze(before, *agent) {
		agent.SnoozedUntil = nil
		agent.Unread = agent.Unread || isStuck(*agent)
	}
}

// endsSnooze reports whether the user has given an agent more to do, or it has come to need them. Finishing a turn is neither.
func endsSnooze(before, after api.Agent) bool {
	prompted := len(after.Queue) > len(before.Queue) || (after.Turns > before.Turns && !before.Status.Busy())
	return prompted || (isStuck(after) && !isStuck(before))
}

func isStuck(agent api.Agent) bool {
	return agent.Stall != nil || agent.Status == api.StatusNeedsYou || agent.Status == api.StatusFailed || agent.Status == api.StatusInterrupted
}

// setAlarms takes up the snoozes that the last daemon left.
func (m *Manager) setAlarms(ctx context.Context) error {
	agents, err := store.Get(ctx, m.opts.Store, (*store.Tx).SnoozedAgents)
	for _, agent := range agents {
		if err == nil {
			_, err = m.call(ctx, agent.ID, func(r *runner) error { r.setAlarm(); return nil })
		}
	}
	return err
}
