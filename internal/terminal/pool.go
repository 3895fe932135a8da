// Package terminal runs programs in pseudo-terminals that outlive their viewers.
//
// A terminal keeps a bounded scrollback, which each viewer reads at its own pace: no viewer slows
// a program or another viewer. When a program ends, so does everything that it started.
package terminal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// maxShells is for one agent.
const maxShells = 20

// Options is what a Pool works with.
type Options struct {
	Tracker *proc.Tracker
	// Dir keeps the output of terminal agents from one daemon to the next.
	Dir string
	// Changed, if set, is told when an agent's terminals open, close, start a program or end one.
	Changed func(agentID string)
}

// Pool owns every terminal. It is safe for concurrent use, as are they.
type Pool struct {
	opts           Options
	answerPatience time.Duration

	mu        sync.Mutex
	terminals []*Terminal // oldest first
	closed    bool
}

// Spec describes a new terminal.
type Spec struct {
	AgentID string
	Purpose api.TerminalPurpose
	Title   string
	// Root is that of the checkout which it is for.
	Root string
	// Size may be nil.
	Size *api.TerminalSize
}

var errStopping = api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")

// NewPool returns a pool. Its owner must call Close.
func NewPool(opts Options) *Pool {
	if opts.Changed == nil {
		opts.Changed = func(string) {}
	}
	return &Pool{opts: opts, answerPatience: answerPatience}
}

// Open makes a terminal in which nothing runs yet. It stays until it is closed.
func (p *Pool) Open(spec Spec) (*Terminal, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shells := 0
	for _, t := range p.terminals {
		if t.spec.AgentID == spec.AgentID && t.spec.Purpose == api.TerminalShell {
			shells++
		}
	}
	if spec.Purpose == api.TerminalShell && shells >= maxShells {
		return nil, api.Errorf(api.CodeRefused, "The agent has reached the limit of %d terminals. Close one first.", maxShells)
	}
	return p.add(api.NewID(), spec)
}

// OfAgent returns a terminal agent's own terminal, with the output that it last had.
func (p *Pool) OfAgent(agentID string) (*Terminal, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.terminals, func(t *Terminal) bool { return t.id == agentID }); i >= 0 {
		return p.terminals[i], nil
	}
	t, err := p.add(agentID, Spec{AgentID: agentID, Purpose: api.TerminalAgent, Title: "Agent"})
	if err == nil {
		t.load()
	}
	return t, err
}

func (p *Pool) add(id string, spec Spec) (*Terminal, error) {
	if p.closed {
		return nil, errStopping
	}
	t := newTerminal(p, id, spec, *cmp.Or(spec.Size, &defaultSize))
	p.terminals = append(p.terminals, t)
	return t, nil
}

func (p *Pool) where(wanted func(*Terminal) bool) []*Terminal {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.terminals), func(t *Terminal) bool { return !wanted(t) })
}

// Of returns an agent's terminals, oldest first, or everyone's if agentID is empty.
func (p *Pool) Of(agentID string) []*Terminal {
	return p.where(func(t *Terminal) bool { return agentID == "" || t.spec.AgentID == agentID })
}

// Find takes a terminal's ID, or a prefix of it.
func (p *Pool) Find(id string) (*Terminal, error) {
	switch found := p.where(func(t *Terminal) bool { return id != "" && strings.HasPrefix(t.id, id) }); len(found) {
	case 0:
		return nil, api.Errorf(api.CodeNotFound, "There is no terminal %q. `spinney terminal list` shows those that are open.", id)
	case 1:
		return found[0], nil
	default:
		return nil, api.Errorf(api.CodeInvalid, "%d terminals have an ID that starts with %q. Give more of it.", len(found), id)
	}
}

// Programs returns what is running in an agent's terminals.
func (p *Pool) Programs(agentID string) (running []*Program) {
	for _, t := range p.Of(agentID) {
		if program := t.Program(); program != nil {
			running = append(running, program)
		}
	}
	return running
}

func (p *Pool) remove(t *Terminal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminals = slices.DeleteFunc(p.terminals, func(other *Terminal) bool { return other == t })
}

// Close ends every program, and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	var all sync.WaitGroup
	for _, t := range p.Of("") {
		all.Go(func() { t.close("The daemon was stopped.") })
	}
	all.Wait()
}
