package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

const maxQueue = 100

// Send starts the next turn, or queues the message behind the running one. After a stop or a
// failure it goes ahead of the messages still queued, since it is most likely a correction.
func (m *Manager) Send(ctx context.Context, id, text string) (api.AgentState, error) {
	if err := checkPrompt(text); err != nil {
		return api.AgentState{}, err
	}
	var stopping <-chan struct{}
	state, err := m.call(ctx, id, func(r *runner) error {
		switch {
		case r.turn != nil && errors.Is(context.Cause(r.turn.ctx), errStoppedByUser):
			stopping = r.turn.ended // in the queue, the stop would hold it
			return nil
		case r.turn != nil:
			return r.request(func() error { return r.enqueue(text) })
		}
		if err := r.mayRun(ctx); err != nil {
			return err
		}
		return r.startTurn(prompt{shown: text, sent: text})
	})
	if err != nil || stopping == nil {
		return state, err
	}
	<-stopping
	return m.Send(ctx, id, text)
}

// Continue carries on after a turn that was interrupted, failed or was stopped.
func (m *Manager) Continue(ctx context.Context, id string) (api.AgentState, error) {
	return m.call(ctx, id, func(r *runner) error {
		if r.setup.answer != nil {
			return api.Errorf(api.CodeRefused, "The agent is waiting on its worktree's setup. `spinney setup %s` shows it, and takes your answer.", r.id)
		}
		if r.turn != nil {
			return api.Errorf(api.CodeRefused, "The agent is already in a turn.")
		}
		if err := r.mayRun(ctx); err != nil {
			return err
		}
		last, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(r.id) })
		if err != nil {
			return err
		}
		switch finished := last.Status == api.StatusDone || slices.Contains(r.agent.RewoundTurns, last.Number); {
		case r.closing:
			return errStopping
		case finished && len(r.agent.Queue) > 0:
			return r.startQueued()
		case finished:
			return api.Errorf(api.CodeRefused, "The agent finished its turn, so there is nothing to continue. Send it a message.")
		}
		p, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (prompt, error) { return continuation(tx, r.agent, r.transcript.count) })
		if err != nil {
			return err
		}
		return r.startTurn(p)
	})
}

// Unqueue removes a message that has not had its turn.
func (m *Manager) Unqueue(ctx context.Context, id, messageID string) (api.AgentState, error) {
	return m.call(ctx, id, func(r *runner) error {
		i := slices.IndexFunc(r.agent.Queue, func(queued api.Message) bool { return queued.ID == messageID })
		if i < 0 {
			return api.Errorf(api.CodeNotFound, "That message is no longer queued. It may have started its turn.")
		}
		return r.request(func() error { r.dequeue(i); return nil })
	})
}

// Stop ends the running turn, if any, and returns once it has ended. Queued messages stay.
func (m *Manager) Stop(ctx context.Context, id string) (api.AgentState, error) {
	r, err := m.runner(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	r.stopTurn(errStoppedByUser)
	return m.Get(ctx, r.id)
}

// mayRun refuses a turn that would run under settings or trust that no longer hold.
func (r *runner) mayRun(ctx context.Context) error {
	if r.agent.Discarded != nil {
		return errDiscarded(r.agent)
	}
	if _, err := r.m.opts.Settings(); err != nil {
		return err
	}
	_, err := workspace.Trusted(ctx, r.m.opts.Store, r.agent.Workspace)
	return err
}

// startTurn saves a turn that the user asked for, after any writes that must come first, and runs it.
func (r *runner) startTurn(p prompt, first ...func(*store.Tx) error) error {
	var t *turn
	err := r.request(func() error {
		r.writes = append(r.writes, first...)
		t = r.beginTurn(p)
		return nil
	})
	if err == nil {
		r.launch(t)
	}
	return err
}

func (r *runner) enqueue(text string) error {
	if len(r.agent.Queue) >= maxQueue {
		return api.Errorf(api.CodeRefused, "The agent's queue is at its limit of %d messages. Wait, or remove some.", maxQueue)
	}
	message := api.Message{ID: api.NewID(), Preview: oneLine(text, maxPreviewRunes)}
	r.agent.Queue = append(r.agent.Queue, message)
	r.write(func(tx *store.Tx) error { return tx.PutMessage(r.id, message.ID, text) })
	return nil
}

func (r *runner) dequeue(i int) {
	id := r.agent.Queue[i].ID
	r.agent.Queue = slices.Delete(r.agent.Queue, i, i+1)
	r.write(func(tx *store.Tx) error { return tx.DeleteMessage(context.Background(), id) })
}

func (r *runner) startQueued() error {
	text, err := store.Get(r.background, r.m.opts.Store, func(tx *store.Tx) (string, error) {
		return tx.MessageText(r.background, r.agent.Queue[0].ID)
	})
	if err == nil {
		r.dequeue(0)
		r.launch(r.beginTurn(prompt{shown: text, sent: text}))
	}
	return err
}
