package agent

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Stranded returns the letters and notes that reached a frozen agent from its own host. They go with it.
func Stranded(tx *store.Tx, id string) (stranded []Delivery, err error) {
	waiting, err := readOutbox(tx, id)
	for _, e := range waiting {
		if e.Letter != nil || e.Note != nil {
			stranded = append(stranded, Delivery{Letter: e.Letter, Note: e.Note})
		}
	}
	return stranded, err
}

// PutStranded adds what another host found Stranded to an agent's outbox, in a write of Replace. None of it passes for the user's words.
func PutStranded(tx *store.Tx, agent api.Agent, stranded []Delivery) (err error) {
	for _, d := range stranded {
		var taken Delivery
		switch {
		case d.Letter != nil && !agent.Terminal:
			taken.Letter = &Letter{ID: d.Letter.ID, Text: api.Clip(d.Letter.Text, api.MaxPromptBytes), Steer: d.Letter.Steer, Relayed: true}
			if !IsID(taken.Letter.ID) {
				taken.Letter.ID = api.NewID()
			}
		case d.Note != nil:
			taken.Note = &Note{Notice: api.Clip(d.Note.Notice, api.MaxInlineBytes), Briefing: api.Clip(d.Note.Briefing, api.MaxInlineBytes)}
		default:
			continue
		}
		err = errors.Join(err, taken.addTo(tx, agent))
	}
	return err
}

// Shelve keeps a frozen agent from carrying on here when it is thawed. Its work and the messages that wait for it are kept for Continue.
func (m *Manager) Shelve(ctx context.Context, id string) error {
	_, err := m.call(ctx, id, func(r *runner) error {
		if !isLocal(r.agent) || r.agent.Moving == nil || r.turn != nil {
			return nil
		}
		waiting, err := m.outboxOf(ctx, r.id)
		if err != nil {
			return err
		}
		last, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(r.id) })
		if err != nil {
			return err
		}
		return r.request(func() error {
			for _, e := range waiting {
				if e.Letter == nil {
					continue
				}
				p := newPrompt(e.Letter.Text, e.Letter.Attachments)
				if p.messageID = e.Letter.ID; e.Letter.Relayed {
					p.sent = escapeMentions(r.agent, p.sent)
				}
				if err := r.enqueue(p); err != nil {
					return err
				}
				r.outbox.edited = true
				r.write(func(tx *store.Tx) error { return e.remove(tx, r.id) })
			}
			// A turn that has never run is Thaw's to end.
			if left := r.awaitsThaw() || len(r.agent.Queue) > 0; left && r.agent.Pause == nil && (last == nil || last.EndedAt != nil) {
				r.hold(pausedByUser)
			}
			return nil
		})
	})
	return err
}

// WithHostsPaths makes the files that a message mentions those of an agent that has just been placed on a host.
func WithHostsPaths(agent api.Agent, text string) string { return withHostsPaths(agent, text) }

// Abandon settles an item that nothing waits for any more.
func Abandon(item *api.Item) { new(transcript).abandon(item) }
