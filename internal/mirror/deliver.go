package mirror

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// lock takes one of the follower's named locks.
func (f *follower) lock(ctx context.Context, name string) (unlock func(), err error) {
	f.mu.Lock()
	if f.locks[name] == nil {
		f.locks[name] = make(chan struct{}, 1)
	}
	lock := f.locks[name]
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
	passing := []api.Code{api.CodeHostUnreachable, api.CodeUnavailable, api.CodeBusy}
	if api.HasCode(err, api.CodeNotFound) {
		f.setTrouble(a, f.errGone())
	} else if err != nil && ctx.Err() == nil && !slices.Contains(passing, api.AsError(err).Code) {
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
		unsent := slices.DeleteFunc(waiting, func(row db.Outbox) bool { return row.Number <= sent })
		if len(unsent) == 0 {
			break
		}
		if !agent.IsStop(unsent[0]) { // which needs nothing, and must get through whatever else is wrong
			if err := f.ready(ctx, l, state.Agent); err != nil {
				return err
			}
			if unsent[0].Urgent && f.m.BeforeMessage != nil {
				f.m.BeforeMessage(ctx, l, id)
			}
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

// ready gives a site what the next work of one of its agents depends on. For an agent in a turn it goes
// on without, if it must, since that turn may be waiting for an answer or a stop.
func (f *follower) ready(ctx context.Context, l *link.Link, a api.Agent) error {
	err := cmp.Or(f.brief(ctx, l), f.m.sendFiles(ctx, a))
	if agent.Unmasked(a).InTurn() && !link.Lost(err) {
		return nil
	}
	return err
}

func (m *Mirror) sendFiles(ctx context.Context, a api.Agent) error {
	if m.BeforeSend == nil || a.Moving != nil {
		return nil
	}
	return m.BeforeSend(ctx, a.ID)
}

// Flush returns once a remote agent's outbox has been delivered. It connects if it must, which wakes a pod.
func (m *Mirror) Flush(ctx context.Context, a api.Agent) error {
	site := host.SiteOf(a)
	return m.over(ctx, site, func(l *link.Link) error { return m.follower(site).flush(ctx, l, a.ID) })
}

// brief comes before anything that may start work, since a rule or a budget may have been changed a moment ago, for that very purpose.
func (f *follower) brief(ctx context.Context, l *link.Link) error {
	if err := f.m.opts.Equip(ctx, f.site); err != nil {
		return err
	}
	return f.refreshSpending(ctx, l)
}
