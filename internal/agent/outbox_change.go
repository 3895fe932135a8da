package agent

import (
	"bytes"
	"encoding/json"
	"slices"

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
