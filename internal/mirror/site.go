package mirror

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// A pod that is about to sleep answers only under /link/mirror/, so nothing there may start work.
const (
	logPath      = link.Prefix + "mirror/log"
	spendingPath = link.Prefix + "mirror/spending"
	deliveryPath = link.Prefix + "deliveries/"
)

// LogQuery asks where a site's log ends, and whether it still has some agents.
type LogQuery struct {
	Agents []string `json:"agents,omitempty"`
}

// LogEnd answers a LogQuery.
type LogEnd struct {
	Cursor  int64    `json:"cursor"`
	Missing []string `json:"missing,omitempty"`
}

// Routes returns, by pattern, the handlers that another daemon's mirror calls. use readies an agent for a message.
func (m *Mirror) Routes(use func(ctx context.Context, agentID string)) map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"POST " + logPath: link.Handle(m.logEnd),
		"POST " + spendingPath: link.Handle(func(r *http.Request, spending agent.Spending) (struct{}, error) {
			return struct{}{}, m.opts.Agents.CountElsewhere(r.Context(), spending)
		}),
		"POST " + deliveryPath + "{id}": link.Handle(func(r *http.Request, delivery agent.Delivery) (struct{}, error) {
			if delivery.Letter != nil {
				use(r.Context(), r.PathValue("id"))
			}
			return struct{}{}, m.opts.Agents.Deliver(r.Context(), r.PathValue("id"), delivery)
		}),
	}
}

func (m *Mirror) logEnd(r *http.Request, query LogQuery) (LogEnd, error) {
	return store.Get(r.Context(), m.opts.Store, func(tx *store.Tx) (end LogEnd, err error) {
		for _, id := range query.Agents {
			if _, err := tx.Agent(id); api.HasCode(err, api.CodeNotFound) {
				end.Missing = append(end.Missing, id)
			}
		}
		end.Cursor, err = tx.Cursor()
		return end, err
	})
}
