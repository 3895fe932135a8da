// Package copies keeps a worktree on this machine in step with each agent on another host, so that diffs and
// operations work on it as on any other, and also while the host cannot be reached.
//
// What the agent changes is pulled. What an operation or the user changes in the copy is sent to the host before the
// agent is next told anything. If both have changed, they are merged. Where they clash, the agent's files win, and
// the copy's are kept under a ref that never expires. A crash or a lost link at any point loses neither.
package copies

import (
	"context"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Keeper works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Fleet      *fleet.Fleet
	Carrier    *carry.Carrier
	Mirror     *mirror.Mirror
	// Observe, if set, is called at each point where a crash leaves something different on disk.
	Observe func(point string)
}

// Keeper looks after every copy. For an agent on this machine, its methods do nothing.
type Keeper struct {
	opts     Options
	onChange []func()
	// linked tells Watch that a site has been reached.
	linked chan struct{}
	// errands gives Watch the work that outlasts its request.
	errands chan func(context.Context)

	mu sync.Mutex
	// Both are by the agent that owns the copy. A problem is why it could not be pulled the last time.
	locks    map[string]chan struct{}
	problems map[string]error
}

// New returns a Keeper. Copies follow their agents unasked only during Watch.
func New(opts Options) *Keeper {
	k := &Keeper{opts: opts, linked: make(chan struct{}, 1), errands: make(chan func(context.Context)), locks: map[string]chan struct{}{}, problems: map[string]error{}}
	opts.Fleet.OnChange(k.noteLink)
	return k
}

// OnChange adds what is called when the files of a copy have changed. It must not block. Call it before Watch.
func (k *Keeper) OnChange(fn func()) { k.onChange = append(k.onChange, fn) }

// Here returns an agent with its checkouts as this machine has them.
func Here(a api.Agent) api.Agent {
	a.Checkouts = slices.Clone(a.Checkouts)
	for i, c := range a.Checkouts {
		if a.Checkouts[i] = c.Here(); c.NotIsolated && a.Remote != nil {
			a.Checkouts[i].Path = c.Root
		}
	}
	return a
}

// Require refuses an agent whose files are only on another host, so that its paths are never opened on this machine.
func Require(a api.Agent) error {
	if a.Remote == nil || a.Discarded != nil || hasCopy(a) {
		return nil
	}
	return api.Errorf(api.CodeHostUnreachable, "The files of %q have not reached this machine from %s. Try again once that can be reached.", a.Title, a.Host)
}

func hasCopy(a api.Agent) bool {
	return !slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Copy == "" && !c.NotIsolated })
}

// follows reports whether an agent is one to keep a copy of.
func follows(a api.Agent) bool { return agent.IsRemote(a) && a.Discarded == nil }

// lock keeps other pulls and loans from a copy.
func (k *Keeper) lock(ctx context.Context, owner string) (unlock func(), err error) {
	k.mu.Lock()
	if k.locks[owner] == nil {
		k.locks[owner] = make(chan struct{}, 1)
	}
	lock := k.locks[owner]
	k.mu.Unlock()
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (k *Keeper) setProblem(owner string, problem error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.problems[owner] = problem; problem == nil {
		delete(k.problems, owner)
	}
}

func (k *Keeper) problem(owner string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.problems[owner]
}

func (k *Keeper) reached(point string) {
	if k.opts.Observe != nil {
		k.opts.Observe(point)
	}
}
