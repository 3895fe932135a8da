package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const (
	// A long output keeps its start, and its end, where the failures usually are.
	maxHeadBytes, maxTailBytes = 3 << 20, 1 << 20
	maxLogsPerAgent            = 100
)

var validID = regexp.MustCompile(`^[a-z2-7]{12}$`)

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func (r *Runner) logPath(agentID, checkID string) string {
	return filepath.Join(r.opts.LogDir, agentID, checkID+".txt")
}

// logFile takes what a check prints. Writing never fails, since a check must not die of its log.
type logFile struct {
	file *os.File

	mu    sync.Mutex
	total int
	tail  []byte
}

func (r *Runner) createLog(agentID, checkID string) (*logFile, error) {
	path := r.logPath(agentID, checkID)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return &logFile{file: file}, err
}

func (l *logFile) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	head := min(len(data), max(0, maxHeadBytes-l.total))
	_, _ = l.file.Write(data[:head])
	l.total += len(data)
	l.tail = append(l.tail, data[head:]...)
	l.tail = l.tail[max(0, len(l.tail)-maxTailBytes):]
	return len(data), nil
}

func (l *logFile) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if dropped := l.total - maxHeadBytes - len(l.tail); dropped > 0 {
		_, _ = fmt.Fprintf(l.file, "\n[Spinney left out %d bytes here.]\n", dropped)
	}
	_, _ = l.file.Write(l.tail)
	_ = l.file.Close()
}

// Output returns what one run of a check has printed so far, as plain text. With tail above 0, it is about that many bytes of the end.
func (r *Runner) Output(ctx context.Context, id, checkID string, tail int) (string, error) {
	state, err := r.opts.Agents.Get(ctx, id)
	if err != nil {
		return "", err
	}
	if state.Agent.Remote != nil {
		return r.outputThere(ctx, state.Agent, checkID, tail)
	}
	text, err := r.readLog(state.Agent.ID, checkID, tail)
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if slices.ContainsFunc(state.Agent.Checks, func(c api.Check) bool { return c.ID == checkID && c.StartedAt == nil }) {
		return "", nil
	}
	return "", errNoOutput
}

var errNoOutput = api.Errorf(api.CodeNotFound, "There is no output of that check. It has not started, or its output has expired. Run it again.")

const cutMark = "[Earlier output is left out.]\n"

func (r *Runner) readLog(agentID, checkID string, tail int) (string, error) {
	if !validID.MatchString(checkID) {
		return "", fs.ErrNotExist
	}
	file, err := os.Open(r.logPath(agentID, checkID))
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	var from int64
	if tail > 0 {
		from = max(0, info.Size()-int64(tail))
	}
	data, err := io.ReadAll(io.NewSectionReader(file, from, info.Size()-from))
	text := lexical.PlainText(data)
	if from == 0 {
		return text, err
	}
	if _, rest, _ := strings.Cut(text, "\n"); rest != "" { // the first line is only part of one
		text = rest
	}
	return cutMark + text, err
}

// pruneLogs deletes those of an agent's logs that have expired, given how many are newer and when each was written.
func (r *Runner) pruneLogs(agentID string, expired func(newer int, written time.Time) bool) {
	dir := filepath.Join(r.opts.LogDir, agentID)
	entries, _ := os.ReadDir(dir) // what is missed now is pruned later
	var logs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			logs = append(logs, info)
		}
	}
	slices.SortFunc(logs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for newer, info := range logs {
		if expired(newer, info.ModTime()) {
			_ = os.RemoveAll(filepath.Join(dir, info.Name()))
		}
	}
}

// pruneOldLogs keeps logs for as long as checkpoints are kept, and for at least a day.
func (r *Runner) pruneOldLogs() {
	retention := max(r.settings().SnapshotRetention(), 24*time.Hour)
	agents, _ := os.ReadDir(r.opts.LogDir)
	for _, entry := range agents {
		r.pruneLogs(entry.Name(), func(_ int, written time.Time) bool { return time.Since(written) > retention })
	}
}
