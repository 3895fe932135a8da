package git

import "sync"

// maxRemembered bounds each memo. Starting again from nothing only costs some runs of git.
const maxRemembered = 4096

// memo holds answers that git gave. Its user checks that one still holds before relying on it.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	answers map[K]V
}

func (m *memo[K, V]) get(question K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, ok := m.answers[question]
	return answer, ok
}

func (m *memo[K, V]) put(question K, answer V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil || len(m.answers) >= maxRemembered {
		m.answers = map[K]V{}
	}
	m.answers[question] = answer
}
