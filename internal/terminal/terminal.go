package terminal

import (
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

var defaultSize = api.TerminalSize{Columns: 100, Rows: 30}

// Terminal is a screen in which one program runs at a time. Its output and its viewers stay from one to the next.
type Terminal struct {
	pool *Pool
	id   string
	spec Spec
	// saving is held while the output is written to disk.
	saving sync.Mutex

	mu         sync.Mutex
	scrollback scrollback
	program    *Program // nil unless one is running
	path       string
	exit       *api.TerminalExit
	// starts counts the starts and ends of programs.
	starts int
	// viewers has the one that answers queries last.
	viewers []*Viewer
	closed  bool
}

func newTerminal(pool *Pool, id string, spec Spec, size api.TerminalSize) *Terminal {
	return &Terminal{pool: pool, id: id, spec: spec, scrollback: newScrollback(size)}
}

// ID is what the API and the terminal view take.
func (t *Terminal) ID() string { return t.id }

// Describe returns the terminal as it is now.
func (t *Terminal) Describe() api.Terminal {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.describe()
}

func (t *Terminal) describe() api.Terminal {
	about := api.Terminal{
		ID: t.id, AgentID: t.spec.AgentID, Purpose: t.spec.Purpose, Title: t.spec.Title, Root: t.spec.Root,
		Path: t.path, Running: t.program != nil, Exit: t.exit,
	}
	if about.Running && about.Purpose == api.TerminalShell {
		about.Busy = t.program.console.Job()
	}
	return about
}

// Program returns the program that is running, or nil.
func (t *Terminal) Program() *Program {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.program
}

// Say writes faint lines of Spinney's own.
func (t *Terminal) Say(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.say(text)
	t.wake()
}

func (t *Terminal) say(text string) {
	t.leaveLastPicture()
	if t.scrollback.end() > 0 {
		t.scrollback.add([]byte("\r\n"))
	}
	for line := range strings.Lines(api.Clip(text, maxSequenceBytes)) {
		t.scrollback.add([]byte("\x1b[90m" + printable(strings.ReplaceAll(line, "\t", " ")) + "\x1b[m\r\n"))
	}
}

func (t *Terminal) wake() {
	for _, v := range t.viewers {
		select {
		case v.news <- struct{}{}:
		default:
		}
	}
}

func (t *Terminal) resize(size api.TerminalSize) {
	size = api.TerminalSize{Columns: min(max(size.Columns, 2), 1000), Rows: min(max(size.Rows, 1), 500)}
	if size == t.scrollback.last().size {
		return
	}
	t.scrollback.turnPage(size)
	if t.program != nil {
		_ = t.program.console.Resize(size.Columns, size.Rows) // fails only as the program ends
	}
	t.wake()
}

func (t *Terminal) dismiss(v *Viewer) {
	t.viewers = slices.DeleteFunc(t.viewers, func(other *Viewer) bool { return other == v })
}

// Close ends the program, waits for that, and takes the terminal out of its pool. It may be repeated.
func (t *Terminal) Close() {
	t.close("The terminal was closed.")
	t.pool.remove(t)
	t.pool.opts.Changed(t.spec.AgentID)
}

func (t *Terminal) close(reason string) {
	t.mu.Lock()
	t.closed = true
	program := t.program
	t.wake()
	t.mu.Unlock()
	if program != nil {
		program.End(reason)
	}
}
