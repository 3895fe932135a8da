package agent

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// The outbox holds what is meant for an agent while that is on another host, or moving. Its entries are numbered, and the agent
// carries the number of the last one that it took, in the same write as taking it. So each is taken once and in order, whatever is cut.

// deliveryPatience is how long a sender waits to see a message arrive over a live link.
const deliveryPatience = 10 * time.Second

// Delivery is one entry of an outbox. It is one of a letter, a note, a stop, an update and a change.
type Delivery struct {
	Number int64            `json:"number"`
	Letter *Letter          `json:"letter,omitempty"`
	Note   *Note            `json:"note,omitempty"`
	Stop   *Stop            `json:"stop,omitempty"`
	Update *api.UpdateAgent `json:"update,omitempty"`
	// Change comes from an operation on the agent's copy.
	Change *oplog.AgentChange `json:"change,omitempty"`
	// Files holds the letter's attachments while it is sent.
	Files [][]byte `json:"files,omitempty"`
}

// Letter is a message on its way to an agent's queue.
type Letter struct {
	ID          string           `json:"id"`
	Text        string           `json:"text"`
	Attachments []api.Attachment `json:"attachments,omitempty"`
	Steer       bool             `json:"steer,omitempty"`
	// Relayed means that the words are not the user's.
	Relayed bool `json:"relayed,omitempty"`
	// About is the operation whose files it asks the agent to work on.
	About string `json:"about,omitempty"`
}

// Note is what Tell was given.
type Note struct {
	Notice   string `json:"notice,omitempty"`
	Briefing string `json:"briefing,omitempty"`
}

// Stop ends an agent's work.
type Stop struct {
	WithParent bool `json:"withParent,omitempty"`
}

type entry struct {
	Delivery
	offered bool
}

// outboxState is a runner's side of its outbox. The runner's agent is always as its owner has it: what waits is added as it is saved.
type outboxState struct {
	// filled is false only if the outbox is empty.
	filled   bool
	edited   bool
	emptying bool
}

func readOutbox(tx *store.Tx, id string) ([]entry, error) {
	rows, err := tx.OutboxRows(context.Background(), id)
	entries := make([]entry, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal([]byte(row.Doc), &entries[i].Delivery))
		entries[i].Number, entries[i].offered = row.Number, row.Offered
	}
	return entries, err
}

func (m *Manager) outboxOf(ctx context.Context, id string) ([]entry, error) {
	return store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]entry, error) { return readOutbox(tx, id) })
}

func (e entry) put(tx *store.Tx, id string) error {
	doc, err := json.Marshal(e.Delivery)
	if err != nil {
		return err
	}
	urgent := e.Letter != nil || e.Stop != nil
	return tx.PutOutboxRow(context.Background(), db.PutOutboxRowParams{AgentID: id, Number: e.Number, Urgent: urgent, Offered: e.offered, Doc: string(doc)})
}

func (d Delivery) remove(tx *store.Tx, id string) error {
	return tx.DeleteOutboxRow(context.Background(), db.DeleteOutboxRowParams{AgentID: id, Number: d.Number})
}

func (d Delivery) addTo(tx *store.Tx, agent api.Agent) error {
	waiting, err := readOutbox(tx, agent.ID)
	if err != nil {
		return err
	}
	d.Number = agent.Delivered + 1
	for _, earlier := range waiting {
		d.Number = max(d.Number, earlier.Number+1)
	}
	return entry{Delivery: d}.put(tx, agent.ID)
}

// putShown saves an agent with its undelivered messages in its queue. While there are any it does not show as finished.
func putShown(tx *store.Tx, agent api.Agent) error {
	waiting, err := readOutbox(tx, agent.ID)
	if err != nil {
		return err
	}
	agent.Queue = slices.Clone(agent.Queue)
	for _, e := range waiting {
		if e.Letter == nil {
			continue
		}
		agent.Queue = append(agent.Queue, api.Message{ID: e.Letter.ID, Preview: api.OneLine(e.Letter.Text, maxPreviewRunes), Attachments: e.Letter.Attachments, Undelivered: true})
		if !agent.Status.Busy() && agent.Status != api.StatusNeedsYou {
			agent.LastStatus, agent.Status, agent.Activity = agent.Status, api.StatusWaiting, "Waiting to deliver a message"
		}
	}
	return tx.PutAgent(agent)
}

// Unmasked returns a stored agent as its owner has it, without what waits in an outbox.
func Unmasked(agent api.Agent) api.Agent {
	if agent.LastStatus != "" {
		agent.Status, agent.Activity, agent.LastStatus = agent.LastStatus, "", ""
	}
	agent.Queue = slices.DeleteFunc(slices.Clone(agent.Queue), func(message api.Message) bool { return message.Undelivered })
	return agent
}

// defers reports whether what is meant for the agent must go through its outbox.
func (r *runner) defers() bool { return !RunsHere(r.agent) || r.outbox.filled }

// queueDelivery is for use in a request.
func (r *runner) queueDelivery(d Delivery) {
	r.outbox.filled, r.outbox.edited = true, true
	r.write(func(tx *store.Tx) error { return d.addTo(tx, r.agent) })
	r.emptyOutboxSoon()
}

// queueLetter refuses what the agent's own daemon is sure to.
func (r *runner) queueLetter(ctx context.Context, letter Letter, writes []WithMessage) error {
	switch {
	case hasLeft(r.agent):
		return errElsewhere(r.agent)
	case r.agent.Discarded != nil && !r.agent.Discarded.Automatic:
		return errDiscarded(r.agent)
	}
	if _, err := workspace.Allowed(ctx, r.m.opts.Store, r.agent.Workspace); err != nil {
		return err
	}
	if shown, err := r.m.Get(ctx, r.id); err != nil {
		return err
	} else if len(shown.Agent.Queue) >= maxQueue {
		return errQueueFull
	}
	return r.request(func() error {
		r.queueDelivery(Delivery{Letter: &letter})
		r.agent.SnoozedUntil, r.writes = nil, append(r.writes, bound(writes, letter.ID)...)
		return nil
	})
}

// awaitDelivery returns the agent once it has the message, or as soon as that is plainly going to take a while.
func (m *Manager) awaitDelivery(ctx context.Context, id, messageID string) (api.AgentState, error) {
	patience := time.After(deliveryPatience)
	for {
		changed := m.opts.Store.Changed()
		state, err := m.Get(context.WithoutCancel(ctx), id) // it has been sent, and the answer must say so
		agent := state.Agent
		waits := slices.ContainsFunc(agent.Queue, func(queued api.Message) bool { return queued.ID == messageID && queued.Undelivered })
		if err != nil || !waits || agent.Moving != nil || (IsRemote(agent) && agent.Remote.Link != api.LinkConnected) {
			return state, err
		}
		select {
		case <-changed:
		case <-patience:
			return state, nil
		case <-ctx.Done():
			return state, nil
		}
	}
}

func findLetter(waiting []entry, messageID string) int {
	return slices.IndexFunc(waiting, func(e entry) bool { return e.Letter != nil && e.Letter.ID == messageID })
}

func (m *Manager) undelivered(ctx context.Context, id, messageID string) (*Letter, error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	waiting, err := m.outboxOf(ctx, state.Agent.ID)
	if i := findLetter(waiting, messageID); i >= 0 {
		return waiting[i].Letter, err
	}
	return nil, err
}

var errOnItsWay = api.Errorf(api.CodeBusy, "That message is on its way to the agent, and may have arrived. Change it once it shows as delivered.")

// editOutbox changes the letter waiting[i] in the transaction that finds it unsent.
func (m *Manager) editOutbox(ctx context.Context, id, messageID string, edit func(r *runner, tx *store.Tx, waiting []entry, i int) error) (state api.AgentState, found bool, err error) {
	if letter, err := m.undelivered(ctx, id, messageID); err != nil || letter == nil {
		return state, err != nil, err
	}
	state, err = m.call(ctx, id, func(r *runner) error {
		return r.request(func() error {
			r.outbox.edited = true
			r.write(func(tx *store.Tx) error {
				waiting, err := readOutbox(tx, r.id)
				if err != nil {
					return err
				}
				if i := findLetter(waiting, messageID); i >= 0 && !waiting[i].offered {
					return edit(r, tx, waiting, i)
				}
				return errOnItsWay
			})
			return nil
		})
	})
	return state, true, err
}

// updateUndelivered moves a message only among the others that are unsent.
func (m *Manager) updateUndelivered(ctx context.Context, id, messageID string, update api.UpdateMessage) (api.AgentState, bool, error) {
	return m.editOutbox(ctx, id, messageID, func(r *runner, tx *store.Tx, waiting []entry, i int) (err error) {
		edited, ahead := waiting[i].Letter, len(r.agent.Queue)
		setIfGiven(&edited.Text, update.Text)
		var places []entry
		var letters []*Letter
		for _, e := range waiting {
			if e.Letter != nil && e.offered {
				ahead++
			} else if e.Letter != nil {
				places, letters = append(places, e), append(letters, e.Letter)
			}
		}
		from := slices.Index(letters, edited)
		to := from
		if update.Steer {
			edited.Steer, to = true, 0
		} else if update.Position != nil {
			edited.Steer, to = false, min(max(*update.Position-ahead, 0), len(letters)-1)
		}
		for at, letter := range slices.Insert(slices.Delete(letters, from, from+1), to, edited) {
			places[at].Letter = letter
			err = errors.Join(err, places[at].put(tx, r.id))
		}
		return err
	})
}

func (m *Manager) withdraw(ctx context.Context, id, messageID string, writes []WithMessage) (api.AgentState, bool, error) {
	var attachments []api.Attachment
	state, found, err := m.editOutbox(ctx, id, messageID, func(r *runner, tx *store.Tx, waiting []entry, i int) error {
		attachments = waiting[i].Letter.Attachments
		return errors.Join(waiting[i].remove(tx, r.id), inOrder(bound(writes, messageID))(tx))
	})
	if err == nil {
		m.removeAttachments(state.Agent.ID, attachments)
	}
	return state, found, err
}

// inOrder makes one write of several, any of which may be nil.
func inOrder(writes []func(*store.Tx) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		for _, write := range writes {
			if write == nil {
				continue
			}
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	}
}
