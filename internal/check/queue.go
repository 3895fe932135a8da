package check

import (
	"context"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/internal/lexical"
)

// queue lets a few batches run at a time, in the order in which they came, and never two in one folder.
type queue struct {
	limit func() int

	mu      sync.Mutex
	tickets []*ticket
}

type ticket struct {
	folders  []string
	admitted chan struct{}
	running  bool
}

func (t *ticket) sharesFolder(other *ticket) bool {
	return slices.ContainsFunc(t.folders, func(a string) bool {
		return slices.ContainsFunc(other.folders, func(b string) bool { return lexical.Within(a, b) || lexical.Within(b, a) })
	})
}

// enter waits for a place, which is kept until leave is called.
func (q *queue) enter(ctx context.Context, folders []string) (leave func(), err error) {
	t := &ticket{folders: folders, admitted: make(chan struct{})}
	q.change(func() { q.tickets = append(q.tickets, t) })
	leave = func() {
		q.change(func() { q.tickets = slices.DeleteFunc(q.tickets, func(other *ticket) bool { return other == t }) })
	}
	select {
	case <-t.admitted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// reconsider is for when the limit may have risen.
func (q *queue) reconsider() { q.change(func() {}) }

func (q *queue) change(edit func()) {
	limit := q.limit()
	q.mu.Lock()
	defer q.mu.Unlock()
	edit()
	running := slices.DeleteFunc(slices.Clone(q.tickets), func(t *ticket) bool { return !t.running })
	for _, t := range q.tickets {
		if len(running) < limit && !t.running && !slices.ContainsFunc(running, t.sharesFolder) {
			t.running, running = true, append(running, t)
			close(t.admitted)
		}
	}
}
