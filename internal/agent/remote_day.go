package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Spending is the user's daily budget, and what agents on every host have spent of it.
type Spending struct {
	Budget api.Budget `json:"budget"`
	Spent  api.Usage  `json:"spent"`
	// Left is how long the user's day has to run. Two machines' clocks need not agree.
	Left time.Duration `json:"left"`
}

// toldDay is a Spending, with what this daemon's own record showed when it came.
type toldDay struct {
	Spending
	own   api.Day
	until time.Time
}

// CountElsewhere has this daemon's agents share the daily budget of the daemon that sent them.
func (m *Manager) CountElsewhere(ctx context.Context, spending Spending) error {
	own, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (api.Day, error) { return tx.Day(time.Now()) })
	if err == nil {
		m.day.Store(&toldDay{Spending: spending, own: own, until: time.Now().Add(spending.Left)})
	}
	return err
}

func (d *toldDay) budgetOr(own api.Budget) api.Budget {
	if d == nil {
		return own
	}
	return cmp.Or(d.Budget, own)
}

// everywhere adds what has been spent here since the last word to what had been spent everywhere by then.
func (d *toldDay) everywhere(today api.Day) api.Usage {
	switch {
	case d == nil || d.Budget == (api.Budget{}) || time.Now().After(d.until):
		return today.Usage
	case today.Date != d.own.Date:
		return d.Spent.Plus(today.Usage)
	default:
		return d.Spent.Plus(today.Usage.Minus(d.own.Usage))
	}
}
