package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Amend lets another package keep its own fields of an agent, in one transaction with writes. change runs on the
// agent's goroutine, so it must be quick. It replaces slices and pointers, and never edits what they hold.
func (m *Manager) Amend(ctx context.Context, id string, change func(*api.Agent) error, writes ...func(*store.Tx) error) (api.AgentState, error) {
	return m.call(ctx, id, func(r *runner) error {
		return r.request(func() error {
			r.writes = append(r.writes, writes...)
			return change(&r.agent)
		})
	})
}
