package check

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

// watcher follows the event log.
type watcher struct {
	*Runner
	log   store.Follower
	found news
	// offered holds each agent's last turn that a job was started for, and resumed the agents whose checks were taken up
	// from the last daemon. A job that cannot record its end is then not started over and over.
	offered map[string]int
	resumed map[string]bool
	// outdated holds the agents whose job may have begun before their checks were last approved.
	outdated map[string]bool
}

// Watch takes up the checks that the last daemon left, runs them after turns and marks results stale, until ctx ends.
// It returns once every check has ended.
func (r *Runner) Watch(ctx context.Context) {
	defer r.close()
	r.pruneOldLogs()
	w := &watcher{Runner: r, offered: map[string]int{}, resumed: map[string]bool{}, outdated: map[string]bool{}}
	w.log = store.Follower{
		Store: r.opts.Store, Begin: w.takeUp, Handle: w.note,
		Kinds: []api.EventKind{api.EventAgentUpdated, api.EventWorkspaceUpdated, api.EventSettingsUpdated},
	}
	for ctx.Err() == nil {
		next := r.opts.Store.Round(ctx, "cannot follow the agents for their checks", w.catchUp)
		select {
		case <-ctx.Done():
		case <-next:
		case <-r.wake:
		}
	}
}

func (r *Runner) close() {
	r.mu.Lock()
	r.closed = true
	for _, j := range r.jobs {
		j.cancel(errStopping)
	}
	r.mu.Unlock()
	r.working.Wait()
}

// news is what has happened since the watcher last looked.
type news struct {
	agents []string
	// definitions is set if any workspace's approved checks may have changed.
	definitions bool
}

func (w *watcher) catchUp(ctx context.Context) (err error) {
	defer func() {
		if w.found = (news{}); err != nil { // the news is lost, so every agent is considered again
			w.log.Reset()
		}
	}()
	if err := w.log.CatchUp(ctx); err != nil {
		return err
	}
	found := w.found
	w.mu.Lock()
	for _, id := range w.ended {
		found.agents, found.definitions = append(found.agents, id), found.definitions || w.outdated[id]
		delete(w.outdated, id)
	}
	w.ended = nil
	w.mu.Unlock()
	if found.definitions {
		err = w.followDefinitions(ctx)
	}
	slices.Sort(found.agents)
	for _, id := range slices.Compact(found.agents) {
		err = errors.Join(err, w.consider(ctx, id))
	}
	return err
}

func (w *watcher) takeUp(tx *store.Tx) error {
	agents, err := tx.AgentsWithCheckouts()
	for _, a := range agents {
		if !a.Archived || len(a.Checks) > 0 {
			w.found.agents = append(w.found.agents, a.ID)
		}
	}
	w.found.definitions = true
	return err
}

func (w *watcher) note(event api.Event) error {
	switch event.Kind {
	case api.EventAgentUpdated:
		w.found.agents = append(w.found.agents, event.AgentID)
	case api.EventWorkspaceUpdated:
		w.found.definitions = true
	case api.EventSettingsUpdated:
		w.queue.reconsider()
	default:
	}
	return nil
}

// consider does what an agent's present state calls for.
func (w *watcher) consider(ctx context.Context, id string) error {
	j := w.jobOf(id) // first, so that checks which are pending with no job were really left behind
	state, err := w.opts.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	now := state.Agent
	if !agent.RunsHere(now) {
		if j != nil {
			j.cancel(byMove)
		}
		delete(w.resumed, id) // it may come back with checks to run
		return nil
	}
	if !reflect.DeepEqual(judge(now.Checks, now), now.Checks) {
		if _, err := w.opts.Agents.Amend(ctx, id, func(a *api.Agent) error { a.Checks = judge(a.Checks, *a); return nil }); err != nil {
			return err
		}
	}
	if j != nil {
		j.giveWay(now)
		return nil
	}
	if api.VerdictOf(now.Checks) == api.VerdictPending && !w.resumed[id] {
		w.resumed[id] = true
		_, _, _ = w.begin(now, wish{automatic: true}) // it fails only as the daemon stops
		return nil
	}
	return w.followTurn(ctx, now)
}

// atRest reports whether checks may start on an agent unasked.
func atRest(a api.Agent) bool {
	return !a.InTurn() && a.Pause == nil && !a.Archived && a.Discarded == nil
}

// followTurn leaves a turn that was cut short alone. Its changes are checked with those of the next.
func (w *watcher) followTurn(ctx context.Context, now api.Agent) error {
	// A step is checked by its plan, together with the other steps' work.
	if now.IsStep() || !atRest(now) || now.Turns <= w.offered[now.ID] {
		return nil
	}
	last, err := store.Get(ctx, w.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(now.ID) })
	if err != nil || last == nil || last.Status != api.StatusDone && last.Status != api.StatusFailed {
		return err
	}
	checked, err := checkedTurn(ctx, w.opts.Store, now.ID)
	if err != nil {
		return err
	}
	if checked < last.Number {
		if _, own, _ := w.begin(now, wish{automatic: true, turn: last.Number}); !own {
			return nil // the agent is considered again when that job ends
		}
	}
	w.offered[now.ID] = last.Number
	return nil
}

// followDefinitions drops the results of checks that are no longer defined so, and runs those that only waited for approval.
func (w *watcher) followDefinitions(ctx context.Context) error {
	w.mu.Lock()
	for id := range w.jobs {
		w.outdated[id] = true
	}
	w.mu.Unlock()
	agents, err := store.Get(ctx, w.opts.Store, (*store.Tx).AgentsWithCheckouts)
	byWorkspace := map[string][]definition{}
	for _, now := range agents {
		if len(now.Checks) == 0 || now.Archived || !agent.RunsHere(now) || w.outdated[now.ID] {
			continue
		}
		defined, known := byWorkspace[now.Workspace]
		if !known {
			var broken error
			if defined, broken = w.definitions(ctx, now.Workspace); broken != nil {
				continue // the next run reports it
			}
			byWorkspace[now.Workspace] = defined
		}
		err = errors.Join(err, w.redefine(ctx, now, defined))
	}
	return err
}

func (w *watcher) redefine(ctx context.Context, now api.Agent, defined []definition) error {
	relisted := relist(defined, now.Checks)
	if reflect.DeepEqual(relisted, now.Checks) {
		return nil
	}
	waited := slices.ContainsFunc(now.Checks, func(c api.Check) bool { return c.State == api.CheckUnapproved })
	if waited && api.VerdictOf(relisted) != api.VerdictUnapproved && atRest(now) && !now.Settled {
		_, _, _ = w.begin(now, wish{automatic: true}) // it fails only as the daemon stops
		return nil
	}
	_, err := w.opts.Agents.Amend(ctx, now.ID, func(a *api.Agent) error { a.Checks = relist(defined, a.Checks); return nil })
	return err
}
