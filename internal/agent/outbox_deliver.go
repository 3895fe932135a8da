package agent

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// IsStop reports whether a row of an outbox only stops its agent.
func IsStop(row db.Outbox) bool {
	var d Delivery
	return json.Unmarshal([]byte(row.Doc), &d) == nil && d.Stop != nil
}

// Offer returns the first entry after a number in the outbox of an agent as it was read, ready to send, and marks it as sent.
// It is nil if there is none, or the agent is moving or has moved.
func (m *Manager) Offer(ctx context.Context, agent api.Agent, after int64) (offer *Delivery, err error) {
	err = m.opts.Store.Write(ctx, func(tx *store.Tx) error {
		now, err := tx.Agent(agent.ID)
		if err != nil || now.Moving != nil || now.Epoch != agent.Epoch {
			return err
		}
		waiting, err := readOutbox(tx, agent.ID)
		i := slices.IndexFunc(waiting, func(e entry) bool { return e.Number > after })
		if err != nil || i < 0 {
			return err
		}
		offer, waiting[i].offered = &waiting[i].Delivery, true
		return waiting[i].put(tx, agent.ID)
	})
	if err != nil || offer == nil || offer.Letter == nil {
		return offer, err
	}
	if !offer.Letter.Relayed {
		offer.Letter.Text = withHostsPaths(agent, offer.Letter.Text)
	}
	for _, attachment := range offer.Letter.Attachments {
		data, _ := os.ReadFile(filepath.Join(m.attachmentDir(agent.ID), attachment.ID)) // its turn says so if one is missing
		offer.Files = append(offer.Files, data)
	}
	return offer, nil
}

// PutHeard saves a remote agent as its own daemon now has it, in a write of Replace. It drops from the
// outbox what the agent has taken, and holds it to the permissions, the mode and the budget that it was given here.
func (m *Manager) PutHeard(tx *store.Tx, before, heard api.Agent) error {
	if m.InTerminal(heard.Harness) { // only the user may choose one that no permissions hold, since it runs here once the agent comes back
		heard.Harness = before.Harness
	}
	heard.Terminal = m.InTerminal(heard.Harness) || (before.Terminal && heard.Harness == before.Harness)
	waiting, err := readOutbox(tx, heard.ID)
	if err != nil {
		return err
	}
	receipt, correcting := heard.Delivered, false
	heard.Delivered = before.Delivered
	for _, e := range waiting {
		if e.Number > receipt {
			correcting = correcting || (e.Update != nil && changesWork(*e.Update))
			continue
		}
		if err := e.remove(tx, heard.ID); err != nil {
			return err
		}
		heard.Delivered = e.Number
	}
	above, err := tx.Ancestors(heard)
	if err != nil {
		return err
	}
	if correction := grantOf(before).hold(&heard, above); changesWork(correction) && !correcting {
		err = Delivery{Update: &correction}.addTo(tx, heard)
	}
	wakeEarly(before, &heard)
	return errors.Join(err, putShown(tx, heard))
}

// InTerminal reports whether a harness is a command in a terminal.
func (m *Manager) InTerminal(harness string) bool { return m.opts.Harnesses.InTerminal(harness) }

// Deliver takes an entry of another daemon's outbox, unless it has been taken. After an error it is to be sent again.
func (m *Manager) Deliver(ctx context.Context, id string, d Delivery) error {
	r, err := m.runner(ctx, id)
	if err != nil {
		return err
	}
	for i, data := range d.Files {
		if d.Letter == nil || i >= len(d.Letter.Attachments) || !IsID(d.Letter.Attachments[i].ID) {
			return api.Errorf(api.CodeInvalid, "The message has a file that is none of its attachments.")
		}
		if data != nil {
			err = errors.Join(err, writeOutput(filepath.Join(m.attachmentDir(r.id), d.Letter.Attachments[i].ID), string(data)))
		}
	}
	if err != nil {
		return err
	}
	due := func() (bool, error) {
		if err := requireRunsHere(r.agent); err != nil {
			return false, err
		}
		return d.Number > r.agent.Delivered, nil
	}
	// It runs while the runner waits for the write, which saves the agent last.
	receipt := func(*store.Tx) error { r.agent.Delivered = max(r.agent.Delivered, d.Number); return nil }
	return m.take(context.WithoutCancel(ctx), r, d, due, receipt)
}

// take does what an entry asks, if it is due. It is stored with its receipt, but for a stop and an update, which are harmless to repeat.
func (m *Manager) take(ctx context.Context, r *runner, d Delivery, due func() (bool, error), receipt func(*store.Tx) error) error {
	signed := func(change func()) error {
		return r.request(func() error {
			change()
			r.outbox.edited = true
			r.write(receipt)
			return nil
		})
	}
	var isDue, unpaused bool
	err := r.callOnceStopped(func() (err error) {
		switch isDue, err = due(); {
		case !isDue:
		case d.Note != nil:
			err = signed(func() { r.takeNote(ctx, *d.Note) })
		case d.Change != nil && changesConversation(*d.Change) && r.turn != nil && r.turn.begun:
			r.turn.cancel(errStoppedByUser) // it began from the conversation as it was, and would hold up all that comes after this
			err = api.Errorf(api.CodeBusy, "The agent's turn is being stopped, so that its conversation can be rewound.")
		case d.Change != nil:
			change := changeReceived(r.agent, *d.Change)
			if err = signed(func() { r.prepareChange(ctx, change) }); err == nil {
				r.followChange(change)
				r.surveySoon(0)
			}
		case d.Letter != nil:
			unpaused, err = r.takeLetter(ctx, *d.Letter, []WithMessage{func(tx *store.Tx, _ string) error { return receipt(tx) }})
			if refusal := err; isRefusal(refusal) {
				err = signed(func() { r.turnAway(*d.Letter, api.AsError(refusal)) })
			}
		}
		return err
	})
	if err != nil || !isDue || d.Note != nil || d.Letter != nil || d.Change != nil {
		m.followUnpause(ctx, r.id, unpaused && err == nil)
		return err
	}
	if d.Stop != nil {
		err = m.stopTree(ctx, r, d.Stop.WithParent)
	} else if d.Update != nil {
		_, err = m.Update(ctx, r.id, *d.Update)
	}
	if err != nil && !isRefusal(err) {
		return err
	}
	return r.call(func() error { return signed(func() {}) })
}

// isRefusal tells an error that will come again from one that may pass.
func isRefusal(err error) bool {
	return err != nil && !slices.Contains([]api.Code{api.CodeBusy, api.CodeUnavailable, api.CodeInternal}, api.AsError(err).Code)
}

// turnAway keeps in the conversation a message that nobody is waiting to hear refused, so that those behind it can go.
func (r *runner) turnAway(letter Letter, why *api.Error) {
	r.transcript.warn("This message was not passed to the agent. " + why.Message + "\n" + lexical.Quoted(letter.Text))
	if a := &r.agent; !underWay(*a) && a.Pause == nil && !a.Overseeing {
		a.Status, a.StatusAt, a.Error, a.Unread = api.StatusFailed, time.Now().UTC(), why, true
	}
}

// emptyOutboxSoon is for a local agent whose outbox could not be emptied before.
func (r *runner) emptyOutboxSoon() {
	if RunsHere(r.agent) && !r.outbox.emptying && !r.closing {
		r.helpers.Go(func() {
			if err := r.m.emptyOutbox(r.background, r); err != nil && r.background.Err() == nil {
				slog.Error("cannot give an agent what waits for it", "agent", r.id, "error", err)
			}
		})
	}
}

// emptyOutbox gives an agent that runs here what was sent to it while it did not.
func (m *Manager) emptyOutbox(ctx context.Context, r *runner) error {
	for mine := false; ; {
		var next *Delivery
		err := r.call(func() error {
			if !r.outbox.filled || (r.outbox.emptying && !mine) {
				return nil
			}
			waiting, err := m.outboxOf(ctx, r.id)
			if mine = err == nil && len(waiting) > 0 && RunsHere(r.agent); mine {
				next = &waiting[0].Delivery
			}
			r.outbox.emptying, r.outbox.filled = mine, err != nil || len(waiting) > 0
			return err
		})
		if next == nil {
			return err
		}
		next.Update = nil // it came from what is stored here
		due := func() (bool, error) {
			waiting, err := m.outboxOf(ctx, r.id)
			if len(waiting) == 0 || waiting[0].Number != next.Number || !RunsHere(r.agent) {
				return false, err
			}
			if next.Letter != nil && waiting[0].Letter != nil { // it may have been edited
				*next.Letter = *waiting[0].Letter
			}
			return err == nil, err
		}
		if err := m.take(ctx, r, *next, due, func(tx *store.Tx) error { return next.remove(tx, r.id) }); err != nil {
			return errors.Join(err, r.call(func() error { r.outbox.emptying = false; return nil }))
		}
	}
}

// emptyOutboxes takes up what a daemon that ended just after a move left waiting.
func (m *Manager) emptyOutboxes(ctx context.Context) error {
	filled, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]db.OutboxSummariesRow, error) { return tx.OutboxSummaries(ctx) })
	for _, row := range filled {
		if err == nil {
			_, err = m.call(ctx, row.AgentID, func(r *runner) error { r.emptyOutboxSoon(); return nil })
		}
	}
	return err
}
