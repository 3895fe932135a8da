package acp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// meter turns a session's running total into the cost of each turn.
type meter struct {
	mu sync.Mutex
	// file keeps charged across restarts.
	file string
	// charged is the part of the total that earlier turns account for, if known is set.
	charged, total  float64
	known, reported bool
}

func (m *meter) open(dir, session string, resumed bool, resumedCost func(string) (float64, bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if dir != "" && resumedCost == nil {
		m.file = filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(session))))
	}
	switch {
	case !resumed:
		m.known = true
	case m.reported: // while it was loading
		m.charged, m.known, m.reported = m.total, true, false
	case resumedCost != nil:
		m.charged, m.known = resumedCost(session)
	case m.file != "":
		saved, _ := os.ReadFile(m.file) // absent until a turn has cost something
		m.charged, _ = strconv.ParseFloat(string(saved), 64)
		m.known = true
	}
}

func (m *meter) report(total float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if total > 0 || m.charged == 0 { // a failed turn may report zero in place of the total
		m.total, m.reported = total, true
	}
}

// take returns what was spent since it was last called, or nil when that is unknown.
func (m *meter) take() *float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.reported {
		return nil
	}
	spent, known := m.total-m.charged, m.known
	if spent < 0 { // the program counts from zero again
		spent = m.total
	}
	m.charged, m.known, m.reported = m.total, true, false
	if m.file != "" && os.MkdirAll(filepath.Dir(m.file), 0o700) == nil {
		_ = os.WriteFile(m.file, strconv.AppendFloat(nil, m.charged, 'g', -1, 64), 0o600)
	}
	if !known {
		return nil
	}
	return &spent
}
