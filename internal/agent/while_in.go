package agent

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// WhileIn starts a program in one of an agent's checkouts, if the agent is still there. It calls start on the agent's
// own goroutine, so that a move or a discard either ends that program or is seen here.
func (m *Manager) WhileIn(ctx context.Context, id string, checkout api.Checkout, start func() error) error {
	_, err := m.call(context.WithoutCancel(ctx), id, func(r *runner) error { // the caller must learn whether it started
		if err := requireRunsHere(r.agent); err != nil {
			return err
		}
		if r.agent.Discarded != nil || !slices.Contains(pathsOf(r.agent), checkout.Path) {
			return api.Errorf(api.CodeBusy, "The agent has just been moved or discarded. Try again.")
		}
		return start()
	})
	return err
}
