package acp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// meter turns a session's running total into what was spent since its last report.
type meter struct {
	mu sync.Mutex
	// file keeps charged across restarts.
	file string
	// charged is the part of the total that is accounted for, if known is set.
	charged float64
	known   bool
}

// CostFile is where the part of a session's running total that has been counted is kept.
func CostFile(dir, session string) string {
	return filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(session))))
}

// open sets the total that the session starts from, unless it reported one while it was loading.
func (m *meter) open(dir, session string, resumed bool, resumedCost func(string) (float64, bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if dir != "" && resumedCost == nil {
		m.file = CostFile(dir, session)
	}
	switch {
	case m.known:
	case !resumed:
		m.known = true
	case resumedCost != nil:
		m.charged, m.known = resumedCost(session)
	case m.file != "":
		saved, _ := os.ReadFile(m.file) // absent until a turn has cost something
		m.charged, _ = strconv.ParseFloat(string(saved), 64)
		m.known = true
	}
}

// report returns what a total adds, or nil when that is unknown. Zero is what programs
// give for a turn that failed, and for a model whose prices they do not know.
func (m *meter) report(total float64) *float64 {
	if total <= 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	spent, known := total-m.charged, m.known
	if spent < 0 { // the program counts from zero again
		spent = total
	}
	m.charged, m.known = total, true
	if m.file != "" && os.MkdirAll(filepath.Dir(m.file), 0o700) == nil {
		_ = os.WriteFile(m.file, strconv.AppendFloat(nil, m.charged, 'g', -1, 64), 0o600)
	}
	if !known {
		return nil
	}
	return &spent
}
