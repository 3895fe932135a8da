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

	// The admission's lock guards the rest. next is closed when it is let in, at first or after it has stepped aside.
	next chan struct{}
	// slotless lets it in whatever the limit, and it does not count.
	slotless bool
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
		full := !t.slotless && a.slotsTaken() >= a.limit
		if a.closed || full || slices.ContainsFunc(t.tops, func(top string) bool { return a.held[top] > 0 }) {
			return false
		}
		a.running = append(a.running, t)
		close(t.next)
		return true
	})
}

func (a *admission) setLimit(limit int) { a.change(func() { a.limit = limit }) }

// close keeps the slots that a shutdown frees from starting more harnesses.
func (a *admission) close() { a.change(func() { a.closed = true }) }

func (a *admission) join(title string, tops []string) *ticket {
	t := &ticket{title: title, tops: tops, admitted: make(chan struct{})}
	t.next = t.admitted
	a.change(func() { a.waiting = append(a.waiting, t) })
	return t
}

func (a *admission) slotsTaken() (taken int) {
	for _, t := range a.running {
		if !t.slotless {
			taken++
		}
	}
	return taken
}

// look waits until no operation holds some checkouts, and keeps operations out of them until leave is called.
func (a *admission) look(ctx context.Context, title string, tops []string) (leave func(), err error) {
	t := &ticket{title: title, tops: tops, next: make(chan struct{}), slotless: true}
	a.change(func() { a.waiting = append(a.waiting, t) })
	select {
	case <-t.next:
		return func() { a.leave(t) }, nil
	case <-ctx.Done():
		a.leave(t)
		return nil, ctx.Err()
	}
}

// stepAside frees a running turn's slot and checkouts. If it was in line to have them back, that wait is over.
func (a *admission) stepAside(t *ticket) {
	a.change(func() {
		if slices.Contains(a.waiting, t) {
			close(t.next)
		}
		a.remove(t)
	})
}

// stepBack puts a turn that stepped aside at the front of the line.
func (a *admission) stepBack(t *ticket) <-chan struct{} {
	next := make(chan struct{})
	a.change(func() { t.next, a.waiting = next, slices.Insert(a.waiting, 0, t) })
	return next
}

func (a *admission) isRunning(t *ticket) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.running, t)
}

// move follows a waiting turn's agent into other checkouts.
func (a *admission) move(t *ticket, tops []string) { a.change(func() { t.tops = tops }) }

func (a *admission) leave(t *ticket) { a.change(func() { a.remove(t) }) }

func (a *admission) remove(t *ticket) {
	isIt := func(other *ticket) bool { return other == t }
	a.waiting = slices.DeleteFunc(a.waiting, isIt)
	a.running = slices.DeleteFunc(a.running, isIt)
	close(a.departed)
	a.departed = make(chan struct{})
}

// keepOut lets no more turns into some checkouts until release is called.
func (a *admission) keepOut(tops []string) (release func()) {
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
	return sync.OnceFunc(func() { count(-1) })
}

func (a *admission) hold(ctx context.Context, tops []string) (func(), error) {
	release := a.keepOut(tops)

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

// HoldNextTurn keeps turns out of an agent's checkouts, from the end of the one that is running until ctx ends. held is closed when that begins.
func (m *Manager) HoldNextTurn(ctx context.Context, id string) (held <-chan struct{}, err error) {
	begun := make(chan struct{})
	_, err = m.call(ctx, id, func(r *runner) error {
		hold := func() {
			context.AfterFunc(ctx, m.admission.keepOut(topsOf(r.agent)))
			close(begun)
		}
		if r.turn == nil {
			hold()
		} else {
			r.turn.onEnd = append(r.turn.onEnd, hold)
		}
		return nil
	})
	return begun, err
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
