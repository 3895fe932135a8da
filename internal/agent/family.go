package agent

import (
	"context"
	"log/slog"
	"reflect"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// No runner ever waits for a relative's. Each reads the others from the store, and a helper tells it when to.

// Children lists an agent's subagents, oldest first.
func (m *Manager) Children(ctx context.Context, id string) ([]api.Agent, error) {
	return m.relatives(ctx, id, func(tx *store.Tx, agent api.Agent) ([]api.Agent, error) { return tx.Children(agent.ID) })
}

// Descendants lists an agent's subagents and theirs, oldest first.
func (m *Manager) Descendants(ctx context.Context, id string) ([]api.Agent, error) {
	return m.relatives(ctx, id, func(tx *store.Tx, agent api.Agent) ([]api.Agent, error) { return tx.Descendants(agent.ID) })
}

// Ancestors lists the agents above one, its parent first.
func (m *Manager) Ancestors(ctx context.Context, id string) ([]api.Agent, error) {
	return m.relatives(ctx, id, (*store.Tx).Ancestors)
}

func (m *Manager) relatives(ctx context.Context, id string, find func(*store.Tx, api.Agent) ([]api.Agent, error)) ([]api.Agent, error) {
	return store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]api.Agent, error) {
		agent, err := tx.Agent(id)
		if err != nil {
			return nil, err
		}
		return find(tx, agent)
	})
}

func (r *runner) ancestors() ([]api.Agent, error) {
	if r.agent.Parent == nil {
		return nil, nil
	}
	return store.Get(context.Background(), r.m.opts.Store, func(tx *store.Tx) ([]api.Agent, error) { return tx.Ancestors(r.agent) })
}

// tellFamily follows each save, and has the relatives that it bears on look again.
func (r *runner) tellFamily(before api.Agent) {
	now := r.agent
	if r.closing {
		return
	}
	if now.Parent != nil && (!reflect.DeepEqual(before.Usage, now.Usage) || (pausedForBudget(now) && !pausedForBudget(before))) {
		r.nudge(r.m.Ancestors, (*runner).followTree)
	}
	if now.Overseeing && !before.Overseeing {
		r.helpers.Go(func() { r.post(r.followTree) })
	}
	if ceiling(before) != ceiling(now) || !slices.Equal(pathsOf(before), pathsOf(now)) || (before.Discarded == nil) != (now.Discarded == nil) {
		r.nudge(r.m.Descendants, (*runner).followParent)
	}
}

// nudge runs fn for some of the agent's relatives, in their order, and does not wait for it.
func (r *runner) nudge(find func(context.Context, string) ([]api.Agent, error), fn func(*runner)) {
	r.helpers.Go(func() {
		if err := r.m.visit(r.background, r.id, find, fn); err != nil && r.background.Err() == nil && !api.HasCode(err, api.CodeUnavailable) {
			slog.Error("cannot bring an agent's relatives up to date", "agent", r.id, "error", err)
		}
	})
}

func (m *Manager) visit(ctx context.Context, id string, find func(context.Context, string) ([]api.Agent, error), fn func(*runner)) error {
	relatives, err := find(ctx, id)
	for _, relative := range relatives {
		if err == nil && isLocal(relative) {
			_, err = m.call(ctx, relative.ID, func(r *runner) error {
				if isLocal(r.agent) { // it may just have left
					fn(r)
				}
				return r.save()
			})
		}
	}
	return err
}

// mark edits a copy of what sets a subagent apart, since the saved agent shares the old one.
func mark(agent *api.Agent, edit func(*api.Subagent)) {
	if agent.Subagent != nil {
		agent.Subagent = new(*agent.Subagent)
		edit(agent.Subagent)
	}
}
