package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// holdPatience covers a turn that is just ending, without leaving a click hanging for a long one.
const holdPatience = 5 * time.Second

// admission decides when a turn may run: in order, up to the limit, and
// never in a checkout that an operation holds.
type admission struct {
	mu      sync.Mutex
	limit   int
	closed  bool
	waiting []*ticket
	running []*ticket
	held    map[string]int
	// releasedAt is when each checkout was last let go.
	releasedAt map[string]time.Time
	departed   chan struct{} // closed and replaced whenever a turn leaves
}

// ticket is one turn's place in the line.
type ticket struct {
	title    string
	tops     []string
	admitted chan struct{}
}

func newAdmission(limit int) *admission {
	return &admission{limit: limit, held: map[string]int{}, releasedAt: map[string]time.Time{}, departed: make(chan struct{})}
}

func (t *ticket) isAdmitted() bool {
	select {
	case <-t.admitted:
		return true
	default:
		return false
	}
}

// change runs fn under the lock, then lets in whoever can now run.
func (a *admission) change(fn func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	fn()
	a.waiting = slices.DeleteFunc(a.waiting, func(t *ticket) bool {
		if a.closed || len(a.running) >= a.limit || slices.ContainsFunc(t.tops, func(top string) bool { return a.held[top] > 0 }) {
			return false
		}
		a.running = append(a.running, t)
		close(t.admitted)
		return true
	})
}

func (a *admission) setLimit(limit int) { a.change(func() { a.limit = limit }) }

// close keeps the slots that a shutdown frees from starting more harnesses.
func (a *admission) close() { a.change(func() { a.closed = true }) }

func (a *admission) join(title string, tops []string) *ticket {
	t := &ticket{title: title, tops: tops, admitted: make(chan struct{})}
	a.change(func() { a.waiting = append(a.waiting, t) })
	return t
}

// move follows a waiting turn's agent into other checkouts.
func (a *admission) move(t *ticket, tops []string) { a.change(func() { t.tops = tops }) }

func (a *admission) leave(t *ticket) {
	isIt := func(other *ticket) bool { return other == t }
	a.change(func() {
		a.waiting = slices.DeleteFunc(a.waiting, isIt)
		a.running = slices.DeleteFunc(a.running, isIt)
		close(a.departed)
		a.departed = make(chan struct{})
	})
}

func (a *admission) hold(ctx context.Context, tops []string) (func(), error) {
	count := func(by int) {
		a.change(func() {
			for _, top := range tops {
				if a.held[top] += by; a.held[top] == 0 {
					delete(a.held, top)
					a.releasedAt[top] = time.Now()
				}
			}
		})
	}
	count(1)
	release := sync.OnceFunc(func() { count(-1) })

	patience := time.After(holdPatience)
	for {
		busy, departed := a.runningIn(tops)
		if busy == nil {
			return release, nil
		}
		select {
		case <-departed:
		case <-patience:
			release()
			return nil, api.Errorf(api.CodeBusy, "The agent %q is in the middle of a turn in %s, so nothing was changed. Wait for it or stop it, then try again.", busy.title, busy.tops[0])
		case <-ctx.Done():
			release()
			return nil, ctx.Err()
		}
	}
}

func (a *admission) runningIn(tops []string) (*ticket, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range a.running {
		if slices.ContainsFunc(t.tops, func(top string) bool { return slices.Contains(tops, top) }) {
			return new(*t), a.departed
		}
	}
	return nil, nil
}
