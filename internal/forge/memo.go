package forge

import (
	"context"
	"sync"
	"time"
)

// maxRemembered bounds a memo, since links can name any number of sites.
const maxRemembered = 256

// memo remembers answers for a while, and looks for each only once at a time. Its zero value is empty.
type memo[T any] struct {
	mu      sync.Mutex
	answers map[string]*answer[T]
}

type answer[T any] struct {
	// found is closed once the rest is set.
	found chan struct{}
	value T
	until time.Time
}

// get calls find, which also says how long its answer holds, unless an earlier one still does. It returns the zero value if ctx ends.
func (m *memo[T]) get(ctx context.Context, key string, find func() (T, time.Duration)) (none T) {
	for ctx.Err() == nil {
		a, mine := m.claim(key)
		if mine {
			value, life := find()
			m.mu.Lock()
			if a.value = value; ctx.Err() == nil { // one that was cut short is no answer for others
				a.until = time.Now().Add(life)
			}
			close(a.found)
			m.mu.Unlock()
			return value
		}
		select {
		case <-a.found:
			if !a.until.IsZero() {
				return a.value
			}
		case <-ctx.Done():
		}
	}
	return none
}

func (m *memo[T]) claim(key string) (a *answer[T], mine bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a = m.answers[key]; a != nil && (!a.settled() || time.Now().Before(a.until)) {
		return a, false
	}
	if m.answers == nil || len(m.answers) >= maxRemembered {
		m.answers = map[string]*answer[T]{}
	}
	m.answers[key] = &answer[T]{found: make(chan struct{})}
	return m.answers[key], true
}

func (a *answer[T]) settled() bool {
	select {
	case <-a.found:
		return true
	default:
		return false
	}
}

func (m *memo[T]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, key)
}

// all returns the answers that still hold.
func (m *memo[T]) all() map[string]T {
	m.mu.Lock()
	defer m.mu.Unlock()
	values := map[string]T{}
	for key, a := range m.answers {
		if time.Now().Before(a.until) {
			values[key] = a.value
		}
	}
	return values
}
