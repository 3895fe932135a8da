package subagent

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

const retryTime = 5 * time.Second

// situation is as much of an agent as decides what a parent is told.
type situation struct {
	status                   api.Status
	turns                    int
	inTurn, paused, setAside bool
	here, expected, cutOff   bool
}

func isCutOff(a api.Agent) bool { return a.Remote != nil && a.Remote.Link == api.LinkUnreachable }

// watcher follows the event log. Only Watch touches it.
type watcher struct {
	*Service
	log   store.Follower
	known map[string]situation
	// due holds the parents to look at, and writing the subagents that are being written up.
	due, writing map[string]bool
	written      chan member
	writers      sync.WaitGroup
}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (s *Service) Watch(ctx context.Context) {
	w := &watcher{Service: s, known: map[string]situation{}, due: map[string]bool{}, writing: map[string]bool{}, written: make(chan member)}
	w.log = store.Follower{
		Store: s.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin:  func(tx *store.Tx) error { return w.takeUp(ctx, tx) },
		Handle: func(event api.Event) error { w.follow(*event.Agent); return nil },
	}
	close(s.watching)
	defer w.writers.Wait()
	for ctx.Err() == nil {
		next := s.opts.Store.Round(ctx, "cannot follow subagents", w.step)
		select {
		case <-ctx.Done():
		case <-next:
		case m := <-w.written:
			delete(w.writing, m.ID)
			w.due[*m.Parent] = true
		}
	}
}

func (w *watcher) step(ctx context.Context) (err error) {
	if err := w.log.CatchUp(ctx); err != nil {
		return err
	}
	for id := range w.due {
		members, failure := w.settle(ctx, id)
		if failure != nil {
			err = failure
			continue
		}
		delete(w.due, id)
		for _, m := range members {
			if m.ended() && !m.reported() && !isCutOff(m.Agent) && !w.writing[m.ID] {
				w.writing[m.ID] = true
				w.writers.Go(func() { w.writeUpAndReturn(ctx, m) })
			}
		}
	}
	return err
}

// writeUpAndReturn has a goroutine to itself, as hooks and checks take their time.
func (w *watcher) writeUpAndReturn(ctx context.Context, m member) {
	if err := w.writeUp(ctx, m); err != nil && ctx.Err() == nil {
		slog.Error("cannot write up a subagent's result", "agent", m.ID, "error", err)
		select {
		case <-time.After(retryTime):
		case <-ctx.Done():
		}
	}
	select {
	case w.written <- m:
	case <-ctx.Done():
	}
}

func (w *watcher) takeUp(ctx context.Context, tx *store.Tx) error {
	parents, err := tx.UnarchivedParentIDs(ctx)
	for _, id := range parents {
		w.due[id] = true
	}
	return err
}

func (w *watcher) follow(a api.Agent) {
	isParent := outstandingOf(a).Summary != ""
	if !isParent && !loose(a) {
		delete(w.known, a.ID)
		return
	}
	now := situation{a.Status, a.Turns, a.InTurn(), a.Pause != nil, a.Archived || a.Discarded != nil || a.Settled, agent.RunsHere(a), agent.Expected(a), isCutOff(a)}
	if w.known[a.ID] == now {
		return
	}
	if w.known[a.ID] = now; isParent {
		w.due[a.ID] = true
	}
	if loose(a) {
		w.due[*a.Parent] = true
	}
}
