package agent

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const maxQueue = 100

var errQueueFull = api.Errorf(api.CodeRefused, "The agent's queue is at its limit of %d messages. Wait, or remove some.", maxQueue)

// MessageText returns the whole text of a queued message.
func (m *Manager) MessageText(ctx context.Context, id, messageID string) (whole api.MessageText, err error) {
	if letter, err := m.undelivered(ctx, id, messageID); err != nil {
		return whole, err
	} else if letter != nil {
		return api.MessageText{Text: letter.Text}, nil
	}
	if _, remote, err := m.askThere(ctx, id, http.MethodGet, "/messages/"+url.PathEscape(messageID), nil, &whole); remote {
		return whole, err
	}
	_, err = m.call(ctx, id, func(r *runner) error {
		i, err := r.findQueued(messageID)
		if err == nil {
			whole.Text, err = r.queuedText(i)
		}
		return err
	})
	return whole, err
}

// UpdateMessage edits or moves a queued message, or sends it now.
func (m *Manager) UpdateMessage(ctx context.Context, id, messageID string, update api.UpdateMessage) (api.AgentState, error) {
	if update.Text != nil {
		if err := checkPrompt(*update.Text); err != nil {
			return api.AgentState{}, err
		}
	}
	if state, found, err := m.updateUndelivered(ctx, id, messageID, update); found {
		return state, err
	}
	if state, remote, err := m.there(ctx, id, http.MethodPatch, "/messages/"+url.PathEscape(messageID), update); remote {
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		i, err := r.findChangeable(messageID)
		if err != nil {
			return err
		}
		err = r.request(func() error {
			if update.Text != nil {
				r.putQueued(i, *update.Text)
			}
			switch {
			case update.Steer:
				r.hurry(i)
			case update.Position != nil:
				r.agent.Queue[i].Steering = false
				r.moveQueued(i, *update.Position)
			}
			return nil
		})
		if err != nil || !update.Steer || r.turn != nil || r.awaitsThaw() {
			r.offerSteering()
			return err
		}
		if err := r.mayRun(ctx); err != nil {
			return err
		}
		if over := r.overBudget(true); over != nil {
			return over.why
		}
		return r.startQueued()
	})
}

// Unqueue removes a message that has not had its turn.
func (m *Manager) Unqueue(ctx context.Context, id, messageID string, writes ...WithMessage) (api.AgentState, error) {
	if state, found, err := m.withdraw(ctx, id, messageID, writes); found {
		return state, err
	}
	if state, remote, err := m.there(ctx, id, http.MethodDelete, "/messages/"+url.PathEscape(messageID), nil); remote {
		if err == nil && len(writes) > 0 {
			err = m.opts.Store.Write(context.WithoutCancel(ctx), inOrder(bound(writes, messageID)))
		}
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		i, err := r.findChangeable(messageID)
		if err != nil {
			return err
		}
		attachments := r.agent.Queue[i].Attachments
		err = r.request(func() error {
			r.dequeue(i)
			r.writes = append(r.writes, bound(writes, messageID)...)
			return nil
		})
		if err != nil {
			return err
		}
		m.removeAttachments(r.id, attachments)
		if _, _, err := r.workLeft(ctx); r.agent.Pause != nil && api.HasCode(err, api.CodeRefused) { // it was paused only for that message
			r.agent.Status, r.agent.Activity, r.agent.Pause, r.agent.Error = api.StatusDone, "", nil, nil
		}
		return r.save()
	})
}

func (r *runner) findQueued(id string) (int, error) {
	i := slices.IndexFunc(r.agent.Queue, func(queued api.Message) bool { return queued.ID == id })
	if i < 0 {
		return i, api.Errorf(api.CodeNotFound, "That message is no longer queued. It may have been sent.")
	}
	return i, nil
}

func (r *runner) findChangeable(id string) (int, error) {
	if err := requireRunsHere(r.agent); err != nil {
		return 0, err
	}
	if r.turn != nil && r.turn.steering.has(id) {
		return 0, api.Errorf(api.CodeRefused, "The harness already has that message, and takes it at its next tool call. Send another to correct it.")
	}
	return r.findQueued(id)
}

func (r *runner) queuedText(i int) (string, error) {
	return store.Get(r.background, r.m.opts.Store, func(tx *store.Tx) (string, error) {
		return tx.MessageText(r.background, r.agent.Queue[i].ID)
	})
}

func (r *runner) enqueue(p prompt) error {
	if len(r.agent.Queue) >= maxQueue {
		return errQueueFull
	}
	r.agent.Queue = append(r.agent.Queue, api.Message{ID: cmp.Or(p.messageID, api.NewID()), Attachments: p.attachments})
	r.putQueued(len(r.agent.Queue)-1, p.sent)
	return nil
}

func (r *runner) putQueued(i int, text string) {
	id := r.agent.Queue[i].ID
	r.agent.Queue[i].Preview = api.OneLine(text, maxPreviewRunes)
	r.write(func(tx *store.Tx) error { return tx.PutMessage(r.id, id, text) })
}

// moveQueued keeps steering messages first, since they go first whatever the order says.
func (r *runner) moveQueued(from, to int) {
	message := r.agent.Queue[from]
	rest := slices.Delete(r.agent.Queue, from, from+1)
	for to = min(to, len(rest)); to < len(rest) && rest[to].Steering; {
		to++
	}
	r.agent.Queue = slices.Insert(rest, to, message)
}

func (r *runner) dequeue(i int) {
	id := r.agent.Queue[i].ID
	r.agent.Queue = slices.Delete(r.agent.Queue, i, i+1)
	r.write(func(tx *store.Tx) error { return tx.DeleteMessage(context.Background(), id) })
}

// startQueued starts the first queued message, in one write with whatever is not saved yet.
func (r *runner) startQueued() error {
	text, err := r.queuedText(0)
	if err == nil {
		p := newPrompt(text, r.agent.Queue[0].Attachments)
		r.dequeue(0)
		r.launch(r.beginTurn(p))
	}
	return err
}
