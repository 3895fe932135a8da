package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// queueChange is queueDelivery for an operation's change. One that retracts another takes that out of the outbox if it is still
// there. Sent in their order, a message between the two would start a turn on a base and a briefing that the host's files never had.
func (r *runner) queueChange(change oplog.AgentChange) {
	d := Delivery{Change: changeToSend(r.agent, change)}
	if change.Retracts == nil {
		r.queueDelivery(d)
		return
	}
	retracted, _ := json.Marshal(changeToSend(r.agent, *change.Retracts)) // plain fields
	r.outbox.filled, r.outbox.edited = true, true
	r.write(func(tx *store.Tx) error {
		waiting, err := readOutbox(tx, r.id)
		if err != nil {
			return err
		}
		for _, e := range slices.Backward(waiting) {
			if unsent, _ := json.Marshal(e.Change); !e.offered && bytes.Equal(unsent, retracted) {
				return e.remove(tx, r.id)
			}
		}
		return d.addTo(tx, r.agent)
	})
	r.emptyOutboxSoon()
}

// About ties a message to the operation that laid out its work, so that it is never delivered without that. With no
// operation it only asks again, and goes with the last such message that waits.
func About(agentID string, op *api.Operation) WithMessage {
	return func(tx *store.Tx, queued string) error {
		waiting, err := readOutbox(tx, agentID)
		at := findLetter(waiting, queued)
		if err != nil || at < 0 {
			return err
		}
		letter := waiting[at].Letter
		if op == nil {
			for _, earlier := range waiting[:at] {
				if earlier.Letter != nil && earlier.Letter.About != "" {
					letter.About = earlier.Letter.About
				}
			}
			return waiting[at].put(tx, agentID)
		}
		row, err := tx.OperationRow(context.Background(), op.ID)
		var now api.Operation
		if err = cmp.Or(err, json.Unmarshal([]byte(row.Doc), &now)); err != nil {
			return err
		}
		if now.State != api.OperationDone {
			return api.Errorf(api.CodeConflict, "%s was taken back before the agent could be told. Run it again.", op.Summary)
		}
		letter.About = op.ID
		return waiting[at].put(tx, agentID)
	}
}

// withdrawAbout is for use in a request.
func (r *runner) withdrawAbout(operationID string) {
	r.outbox.edited = r.outbox.edited || r.outbox.filled
	r.write(func(tx *store.Tx) error {
		waiting, err := readOutbox(tx, r.id)
		for _, e := range waiting {
			if err == nil && e.Letter != nil && e.Letter.About == operationID && !e.offered {
				err = e.remove(tx, r.id)
			}
		}
		return err
	})
}
