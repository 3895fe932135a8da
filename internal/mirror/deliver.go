package mirror

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// spendingPause is the least time between two words to a site of what has been spent today.
const spendingPause = 500 * time.Millisecond

// lock takes one of the follower's named locks.
func (f *follower) lock(ctx context.Context, name string) (unlock func(), err error) {
	f.mu.Lock()
	if f.sending[name] == nil {
		f.sending[name] = make(chan struct{}, 1)
	}
	lock := f.sending[name]
	f.mu.Unlock()
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// deliverAsNeeded empties each outbox on a goroutine of its own, so that one agent's slow stop holds up no other.
func (f *follower) deliverAsNeeded(ctx context.Context, l *link.Link) {
	var senders sync.WaitGroup
	defer senders.Wait()
	var underWay sync.Map
	f.whenever(ctx, f.outboxDue, "cannot read the outboxes", func() error {
		return f.m.opts.Store.Read(ctx, func(tx *store.Tx) error {
			filled, err := tx.OutboxSummaries(ctx)
			for _, row := range filled {
				a, err := tx.Agent(row.AgentID)
				if err != nil {
					return err
				}
				if !f.owns(a) || a.Moving != nil {
					continue
				}
				if _, taken := underWay.LoadOrStore(a.ID, true); !taken {
					senders.Go(func() {
						f.persist(ctx, "cannot deliver to an agent", func() error { return f.flushShown(ctx, l, a) })
						underWay.Delete(a.ID)
						f.outboxDue.raise()
					})
				}
			}
			return err
		})
	})
}

// flushShown says on the agent why its messages wait, since nobody else is told.
func (f *follower) flushShown(ctx context.Context, l *link.Link, a api.Agent) error {
	err := f.flush(ctx, l, a.ID)
	if passing := []api.Code{api.CodeHostUnreachable, api.CodeUnavailable, api.CodeBusy}; err != nil && ctx.Err() == nil && !slices.Contains(passing, api.AsError(err).Code) {
		f.setTrouble(a, api.AsError(err))
	}
	return err
}

// flush sends an agent's outbox in order, and returns once its receipts are here.
func (f *follower) flush(ctx context.Context, l *link.Link, id string) error {
	if waiting, err := f.waiting(ctx, id); err != nil || len(waiting) == 0 {
		return err
	}
	unlock, err := f.lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	var sent int64
	for {
		state, err := f.m.opts.Agents.Get(ctx, id)
		if err != nil || !f.owns(state.Agent) {
			return err
		}
		waiting, err := f.waiting(ctx, id)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(waiting, func(row db.Outbox) bool { return row.Number > sent }) {
			break
		}
		if err := f.m.prepare(ctx, state.Agent); err != nil {
			return err
		}
		delivery, err := f.m.opts.Agents.Offer(ctx, state.Agent, sent)
		if err != nil || delivery == nil {
			return err
		}
		if _, err := link.Call[struct{}](ctx, l, http.MethodPost, deliveryPath+id, delivery); err != nil {
			return err
		}
		sent = delivery.Number
	}
	if err := f.await(ctx, l); err != nil {
		return err
	}
	waiting, err := f.waiting(ctx, id)
	if err == nil && len(waiting) > 0 && waiting[0].Number <= sent {
		return api.Errorf(api.CodeHostFailed, "%s took a message, but its record of the agent does not show that. Check that it runs the same Spinney.", f.site.Host)
	}
	return err
}

func (f *follower) waiting(ctx context.Context, id string) ([]db.Outbox, error) {
	return store.Get(ctx, f.m.opts.Store, func(tx *store.Tx) ([]db.Outbox, error) { return tx.OutboxRows(ctx, id) })
}

// prepare goes on without the files of an agent in a turn if they cannot be written, since that turn may be waiting for an answer or a stop.
func (m *Mirror) prepare(ctx context.Context, a api.Agent) error {
	if m.BeforeSend == nil || a.Moving != nil {
		return nil
	}
	err := m.BeforeSend(ctx, a.ID)
	if agent.Unmasked(a).InTurn() && !link.Lost(err) {
		return nil
	}
	return err
}

// Flush returns once a remote agent's outbox has been delivered. It connects if it must, which wakes a pod.
func (m *Mirror) Flush(ctx context.Context, a api.Agent) error {
	site := host.SiteOf(a)
	return m.over(ctx, site, func(l *link.Link) error { return m.follower(site).flush(ctx, l, a.ID) })
}

func (m *Mirror) spending(ctx context.Context) (spending agent.Spending, err error) {
	current, _ := m.opts.Settings() // the last good ones hold while the file is broken
	if spending.Budget = current.DailyBudget; spending.Budget == (api.Budget{}) {
		return spending, nil
	}
	now := time.Now()
	today, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (api.Day, error) { return tx.Day(now) })
	spending.Spent, spending.Left = today.Usage, time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location()).Sub(now)
	return spending, err
}

// tellSpending has a site's agents share the daily budget with all the others.
func (m *Mirror) tellSpending(ctx context.Context, l *link.Link) error {
	spending, err := m.spending(ctx)
	if err == nil {
		_, err = link.Call[struct{}](ctx, l, http.MethodPost, spendingPath, spending)
	}
	return err
}

func (m *Mirror) hasDailyBudget() bool {
	current, _ := m.opts.Settings()
	return current.DailyBudget != (api.Budget{})
}

// shareSpending tells a site again whenever anything is spent, and once when the budget is lifted.
func (f *follower) shareSpending(ctx context.Context, l *link.Link) {
	for told := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-f.spendingDue:
		}
		limited := f.m.hasDailyBudget()
		if !limited && !told {
			continue
		}
		told = limited
		f.persist(ctx, "cannot tell a host what has been spent", func() error { return f.refreshSpending(ctx, l) })
		select {
		case <-ctx.Done():
		case <-time.After(spendingPause):
		}
	}
}

// refreshSpending catches up first, so that the sum has all that the site itself has spent.
func (f *follower) refreshSpending(ctx context.Context, l *link.Link) error {
	if err := f.await(ctx, l); err != nil {
		return err
	}
	return f.m.tellSpending(ctx, l)
}
