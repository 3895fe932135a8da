package agent

import (
	"context"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// EndProcesses ends an idle agent's harness, its terminals' programs and what its setup left running, and returns once they are gone.
func (m *Manager) EndProcesses(ctx context.Context, id string) error {
	var ending sync.WaitGroup
	defer ending.Wait()
	_, err := m.call(ctx, id, func(r *runner) error {
		if r.turn != nil {
			return api.Errorf(api.CodeBusy, "The agent has just been given another turn, so nothing was changed. Try again.")
		}
		r.endAll(&ending, endedByDiscard)
		return nil
	})
	return err
}

// AmendDiscarded records that cleanup has let go of more of a discarded agent.
func (m *Manager) AmendDiscarded(ctx context.Context, id string, amend func(*api.Discarded)) error {
	_, err := m.call(ctx, id, func(r *runner) error {
		return r.request(func() error {
			if was := r.agent.Discarded; was != nil {
				r.agent.Discarded = new(*was) // the saved agent shares the old one
				amend(r.agent.Discarded)
			}
			return nil
		})
	})
	return err
}
