package copies

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	pullsAtOnce = 4
	// pullRest is how many times its own duration passes after a pull during a turn, so that a busy agent does not keep git running.
	pullRest    = 3
	longestRest = 5 * time.Second
)

// watcher pulls the copies whose agents have news.
type watcher struct {
	*Keeper
	log     store.Follower
	seen    map[string]string // what bears on its copy, of each agent
	slots   chan struct{}
	pulling sync.WaitGroup

	mu sync.Mutex
	// again has the agents that are being pulled, and says whether more news has come since that began.
	again map[string]bool
}

// Watch keeps the copies of connected hosts up to date until ctx ends. It connects to none.
func (k *Keeper) Watch(ctx context.Context) {
	w := &watcher{Keeper: k, seen: map[string]string{}, slots: make(chan struct{}, pullsAtOnce), again: map[string]bool{}}
	defer w.pulling.Wait()
	w.log = store.Follower{
		Store: k.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin: func(tx *store.Tx) error {
			clear(w.seen)
			agents, err := tx.RemoteAgents()
			for _, a := range agents {
				w.consider(ctx, a)
			}
			return err
		},
		Handle: func(event api.Event) error { w.consider(ctx, *event.Agent); return nil },
	}
	for ctx.Err() == nil {
		select {
		case <-k.opts.Store.Round(ctx, "cannot follow the agents for their copies", w.log.CatchUp):
		case <-k.linked:
			w.log.Reset()
		case errand := <-k.errands:
			w.pulling.Go(func() { errand(ctx) })
		case <-ctx.Done():
		}
	}
}

func (k *Keeper) noteLink(_ host.Site, status fleet.Status) {
	if status.Link == api.LinkConnected {
		select {
		case k.linked <- struct{}{}:
		default:
		}
	}
}

func (w *watcher) consider(ctx context.Context, a api.Agent) {
	if !follows(a) {
		delete(w.seen, a.ID)
		return
	}
	bearing := fmt.Sprint(a.Epoch, newsOf(a))
	if bearing == w.seen[a.ID] || a.Moving != nil {
		w.seen[a.ID] = bearing
		return
	}
	w.seen[a.ID] = bearing
	w.mu.Lock()
	defer w.mu.Unlock()
	_, running := w.again[a.ID]
	if w.again[a.ID] = true; !running {
		w.pulling.Go(func() {
			for w.takeNews(a.ID) && ctx.Err() == nil {
				w.pullOnce(ctx, a.ID)
			}
		})
	}
}

func (w *watcher) takeNews(id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.again[id] {
		delete(w.again, id)
		return false
	}
	w.again[id] = false
	return true
}

func (w *watcher) pullOnce(ctx context.Context, id string) {
	select {
	case w.slots <- struct{}{}:
	case <-ctx.Done():
		return
	}
	var rest time.Duration
	err := w.with(ctx, id, func(c *workingCopy) (err error) {
		l, began := w.opts.Fleet.Current(c.site()), time.Now()
		switch {
		case c.owner.Moving != nil || !c.stale():
		case l == nil:
			_, err = c.putBack(ctx)
		default:
			if _, err = c.exchange(ctx, l, whenIdle); c.working() {
				rest = min(pullRest*time.Since(began), longestRest)
			}
		}
		return err
	})
	<-w.slots
	if err != nil && isRefusal(ctx, err) {
		slog.Warn("cannot bring a copy up to date", "agent", id, "error", err)
	}
	select {
	case <-time.After(rest):
	case <-ctx.Done():
	}
}
