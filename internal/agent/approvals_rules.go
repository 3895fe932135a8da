package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/store"
)

// AddRule adds a rule, and answers the open requests that it settles.
func (m *Manager) AddRule(ctx context.Context, wanted api.AddRule) (api.Rule, error) {
	return m.changeRules(ctx, func(tx *store.Tx) (rule api.Rule, err error) {
		if wanted.Pattern, err = permit.Normalise(wanted.Pattern); err == nil && wanted.Workspace != "" {
			_, err = tx.Workspace(wanted.Workspace)
		}
		if err != nil {
			return rule, err
		}
		return tx.AddRule(wanted)
	})
}

// RemoveRule removes a rule by its ID or a prefix of it, and answers the open requests that only it held.
func (m *Manager) RemoveRule(ctx context.Context, id string) (api.Rule, error) {
	return m.changeRules(ctx, func(tx *store.Tx) (api.Rule, error) { return tx.RemoveRule(id) })
}

func (m *Manager) changeRules(ctx context.Context, change func(*store.Tx) (api.Rule, error)) (rule api.Rule, err error) {
	err = m.opts.Store.Write(ctx, func(tx *store.Tx) (err error) {
		rule, err = change(tx)
		return err
	})
	if err == nil {
		m.followRules()
	}
	return rule, err
}

// followRules judges every agent's open requests again. No runner's goroutine may call it.
func (m *Manager) followRules() {
	m.mu.Lock()
	runners := slices.Collect(maps.Values(m.runners))
	m.mu.Unlock()
	for _, r := range runners {
		_ = r.call(func() error { // it fails only if the daemon is stopping
			if len(r.approvals) > 0 {
				r.rejudgeApprovals()
				r.saveOrFail()
			}
			return nil
		})
	}
}
