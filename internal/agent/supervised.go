package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// An agent whose turns are cut short so many times running, within this time, is probably the cause.
const maxKills, killsWithin = 3, time.Hour

// awaitRestart goes in the write that ends a turn which the daemon's end cut short. In a pod the agent then
// waits for CarryOn, so that no client takes it for one that needs the user.
func (r *runner) awaitRestart() {
	if !r.m.opts.Supervised || r.agent.Status != api.StatusInterrupted || r.stops > 0 {
		return
	}
	turns, err := store.Get(context.Background(), r.m.opts.Store, func(tx *store.Tx) ([]api.Turn, error) { return tx.Turns(r.id) })
	if err != nil || len(turns) == 0 {
		return
	}
	if keptBeingKilled(turns[:len(turns)-1], time.Now()) {
		r.transcript.notice(api.LevelInfo, "The pod has ended during each of the last three turns, so Spinney has not carried this one on. Continue to try again.")
		return
	}
	r.transcript.notice(api.LevelInfo, "The pod ended, and the agent carries on in the next one.")
	a := &r.agent
	a.Status, a.Activity, a.Error, a.Unread = api.StatusWaiting, "Waiting for its pod to start again", nil, r.saved.Unread
}

// keptBeingKilled takes the turns before the one that has just been cut short.
func keptBeingKilled(earlier []api.Turn, now time.Time) bool {
	first := len(earlier) - (maxKills - 1)
	return first >= 0 && !slices.ContainsFunc(earlier[first:], func(t api.Turn) bool {
		return t.Status != api.StatusInterrupted || t.EndedAt == nil || now.Sub(*t.EndedAt) > killsWithin
	})
}

// CarryOn takes up the turns that a supervised daemon's end cut short. Call it once their harnesses can reach this one.
func (m *Manager) CarryOn(ctx context.Context) error {
	agents, err := store.Get(ctx, m.opts.Store, (*store.Tx).AgentsInTurn)
	for _, agent := range agents {
		if isLocal(agent) {
			_, failed := m.call(ctx, agent.ID, func(r *runner) error { return r.wakeUp(ctx) })
			err = errors.Join(err, failed)
		}
	}
	return err
}
