package mirror

import (
	"context"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// spendingPause is the least time between two unasked words to a site of what has been spent today.
const spendingPause = 500 * time.Millisecond

// spendingLock keeps an older word from arriving last.
const spendingLock = "spending"

func (m *Mirror) dailyBudget() api.Budget {
	current, _ := m.opts.Settings() // the last good ones hold while the file is broken
	return current.DailyBudget
}

// tellSpending has a site's agents share the daily budget with all the others.
func (f *follower) tellSpending(ctx context.Context, l *link.Link) error {
	unlock, err := f.lock(ctx, spendingLock)
	if err != nil {
		return err
	}
	defer unlock()
	now := time.Now()
	spending := agent.Spending{Budget: f.m.dailyBudget(), Left: time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location()).Sub(now)}
	limited := spending.Budget != (api.Budget{})
	if limited { // otherwise it is none of the site's business
		today, err := store.Get(ctx, f.m.opts.Store, func(tx *store.Tx) (api.Day, error) { return tx.Day(now) })
		if err != nil {
			return err
		}
		spending.Spent = today.Usage
		f.limited.Store(true)
	}
	if _, err = link.Call[struct{}](ctx, l, http.MethodPost, spendingPath, spending); err == nil {
		f.limited.Store(limited)
	}
	return err
}

// refreshSpending is free while there is no daily budget. It catches up first, so that the sum has all that the site itself has spent.
func (f *follower) refreshSpending(ctx context.Context, l *link.Link) error {
	if f.m.dailyBudget() == (api.Budget{}) && !f.limited.Load() {
		return nil
	}
	if err := f.await(ctx, l); err != nil {
		return err
	}
	return f.tellSpending(ctx, l)
}

// shareSpending tells a site again whenever anything is spent.
func (f *follower) shareSpending(ctx context.Context, l *link.Link) {
	f.whenever(ctx, f.spendingDue, "cannot tell a host what has been spent", func() error {
		err := f.refreshSpending(ctx, l)
		select {
		case <-ctx.Done():
		case <-time.After(spendingPause):
		}
		return err
	})
}
