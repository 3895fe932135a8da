package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// stored is what a runner starts from.
type stored struct {
	agent  api.Agent
	items  int
	outbox bool
}

func load(ctx context.Context, tx *store.Tx, agent api.Agent) (stored, error) {
	items, err := tx.ItemCount(agent.ID)
	if err != nil {
		return stored{}, err
	}
	waiting, err := tx.OutboxRows(ctx, agent.ID)
	return stored{agent: Unmasked(agent), items: items, outbox: len(waiting) > 0}, err
}

// HandOver durably lets go of frozen agents, in one transaction with write. place sets where each now works. Either may be nil.
func (m *Manager) HandOver(ctx context.Context, ids []string, host string, remote *api.Remote, place func(*api.Agent), write func(*store.Tx) error) error {
	return m.reassign(ctx, ids, place, write, func(agent *api.Agent) (bool, error) {
		if agent.Moving == nil {
			return false, api.Errorf(api.CodeRefused, "The agent %q is no longer moving, so it stays where it is.", agent.Title)
		}
		was := *agent
		agent.Host, agent.Remote = host, remote
		return !SameSite(was, *agent), nil
	})
}

// TakeOver makes agents this daemon's own, as HandOver does another's. Any that are frozen stay so until Thaw.
func (m *Manager) TakeOver(ctx context.Context, ids []string, place func(*api.Agent), write func(*store.Tx) error) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { // one that was taken over before may be in a turn by now
		state, err := m.Get(ctx, id)
		return err == nil && RunsHere(state.Agent)
	})
	err := m.reassign(ctx, ids, place, write, func(agent *api.Agent) (bool, error) {
		elsewhere := !isLocal(*agent)
		agent.Host, agent.Remote = api.HostLocal, nil
		return elsewhere, nil
	})
	for _, id := range ids {
		if err == nil {
			_, err = m.call(context.WithoutCancel(ctx), id, func(r *runner) error { r.emptyOutboxSoon(); return nil })
		}
	}
	return err
}

func (m *Manager) reassign(ctx context.Context, ids []string, place func(*api.Agent), write func(*store.Tx) error, assign func(*api.Agent) (changed bool, err error)) error {
	return m.Replace(ctx, ids, inOrder([]func(*store.Tx) error{write, func(tx *store.Tx) error {
		for _, id := range ids {
			agent, err := tx.Agent(id)
			if err != nil {
				return err
			}
			wasRemote := IsRemote(agent)
			agent = Unmasked(agent)
			if changed, err := assign(&agent); err != nil {
				return err
			} else if !changed {
				continue
			}
			if agent.Epoch++; place != nil {
				place(&agent)
			}
			if wasRemote && isLocal(agent) {
				err = bringHome(ctx, tx, &agent)
			}
			if err = cmp.Or(err, putShown(tx, agent)); err != nil {
				return err
			}
		}
		return nil
	}}))
}

// Replace lets write add, change or delete the rows of agents that are not running a turn. Their runners wait, and
// then start again from what is stored. All that ran for an agent which is no longer this daemon's has ended when it returns.
func (m *Manager) Replace(ctx context.Context, ids []string, write func(*store.Tx) error) error {
	var ending sync.WaitGroup
	defer ending.Wait()
	return m.whileParked(ctx, ids, func(runners []*runner) error {
		if i := slices.IndexFunc(runners, func(r *runner) bool { return r.turn != nil }); i >= 0 {
			return api.Errorf(api.CodeBusy, "The agent %q is in the middle of a turn, so nothing was changed. Try again.", runners[i].agent.Title)
		}
		now := make([]stored, len(runners))
		err := m.opts.Store.Write(ctx, func(tx *store.Tx) error {
			if err := write(tx); err != nil {
				return err
			}
			for i, r := range runners {
				agent, err := tx.Agent(r.id)
				if api.HasCode(err, api.CodeNotFound) {
					agent, err = r.agent, nil
					agent.Host, agent.Remote, agent.Parent, agent.SnoozedUntil = api.HostHome, nil, nil, nil
				}
				if err == nil {
					now[i], err = load(ctx, tx, agent)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil {
			for i, r := range runners {
				r.startFrom(now[i], &ending)
			}
		}
		return err
	})
}

func (r *runner) startFrom(now stored, ending *sync.WaitGroup) {
	before, agent := r.saved, now.agent
	sameSnooze := before.SnoozedUntil != nil && agent.SnoozedUntil != nil && before.SnoozedUntil.Equal(*agent.SnoozedUntil)
	if sameSnooze {
		agent.SnoozedUntil = before.SnoozedUntil // which its alarm goes by
	}
	r.agent, r.saved, r.outbox.filled = agent, clone(agent), now.outbox
	r.transcript = transcript{agentID: r.id, outputDir: r.m.opts.OutputDir, count: now.items, turn: agent.Turns}
	if !sameSnooze {
		r.setAlarm()
	}
	if isLocal(before) && !isLocal(agent) {
		r.endAll(ending, r.whyTerminalsEnd())
	}
	if !hasLeft(agent) {
		r.tellFamily(before)
	}
}

// changeAll is one request of several agents, stored in one transaction with write.
func (m *Manager) changeAll(ctx context.Context, ids []string, write func(*store.Tx) error, change func(*runner) error) error {
	var each func(runners []*runner, saves []func(*store.Tx) error) error
	each = func(runners []*runner, saves []func(*store.Tx) error) error {
		if len(runners) == 0 {
			return m.opts.Store.Write(ctx, inOrder(append(saves, write)))
		}
		return runners[0].requestVia(func() error { return change(runners[0]) }, func(save func(*store.Tx) error) error {
			return each(runners[1:], append(saves, save))
		})
	}
	return m.whileParked(ctx, ids, func(runners []*runner) error { return each(runners, nil) })
}

// whileParked runs fn while the runners of some agents, with nothing unsaved, all wait for it. Agents that have never been here have none.
func (m *Manager) whileParked(ctx context.Context, ids []string, fn func([]*runner) error) error {
	var runners []*runner
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) { // in the order of Change, so that no two wait for each other
		r, err := m.runner(ctx, id)
		if api.HasCode(err, api.CodeNotFound) { // its rows may have been deleted
			m.mu.Lock()
			r, err = m.runners[id], nil
			m.mu.Unlock()
		}
		if err != nil {
			return err
		} else if r != nil {
			runners = append(runners, r)
		}
	}
	var park func(rest []*runner) error
	park = func(rest []*runner) error {
		if len(rest) == 0 {
			return fn(runners)
		}
		return rest[0].call(func() error {
			if rest[0].closing {
				return errStopping
			}
			if err := rest[0].save(); err != nil {
				return err
			}
			return park(rest[1:])
		})
	}
	return park(runners)
}
