// Package carry takes an agent's checkouts between this daemon and another, in either direction: commits, staging, and each
// file's bytes and permissions, with LFS files and submodules. Only what the other end lacks is sent.
//
// Home, the user's daemon, calls Push and Pull; the site only answers. The end that was written is read back and compared
// with the other. Neither is overwritten if it has changed since they last agreed, and both calls can be repeated after a
// crash or a lost link. Home checks and bounds all that a site says.
package carry

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Carrier works with.
type Options struct {
	Store      *store.Store
	Operations *oplog.Log
	// Dir holds a site's repositories, and either end's record of what was carried.
	Dir         string
	WorktreeDir string
	// Observe, if set, is called where a crash leaves a worktree half made.
	Observe func(point string)
}

// Carrier is both ends: home for this daemon's agents that are elsewhere, and the site for another daemon's.
type Carrier struct {
	opts   Options
	hasLFS func() bool

	mu    sync.Mutex
	locks map[string]chan struct{}
}

// New returns a daemon's one Carrier, and clears away what a crash left half received.
func New(opts Options) *Carrier {
	c := &Carrier{opts: opts, locks: map[string]chan struct{}{}}
	c.hasLFS = func() bool {
		_, err := exec.LookPath("git-lfs")
		return err == nil
	}
	_ = os.RemoveAll(c.path("incoming"))
	return c
}

func (c *Carrier) path(names ...string) string {
	return filepath.Join(c.opts.Dir, filepath.Join(names...))
}

// Peer is a link to a site.
type Peer interface {
	Stream(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error)
}

// Request says whose checkouts to carry, and how.
type Request struct {
	// Agent is as home has it. A subagent that shares its parent's checkouts has none to carry.
	Agent api.Agent
	// With names more agents whose checkpoints go too, such as subagents that have no worktree.
	With []string
	// Moving adds what only the agent's owner needs: listed ignored files, merge bases, tags, and submodules that
	// are not checked out. It refuses a checkout in the middle of a merge or rebase.
	Moving bool
	// Include lists more ignored files and folders for a move.
	Include []api.FileRef
	// Force overwrites an end that has changed since they last agreed, after saving a snapshot of it.
	Force bool
	// Saved, for a Pull with Force, gives the copy's trees by checkout, of which the caller has its own snapshots.
	// A copy that has changed since is not overwritten.
	Saved    []string
	Progress func(activity string)
}

func (r Request) report(activity string) {
	if r.Progress != nil {
		r.Progress(activity)
	}
}

// Result describes checkouts that are the same at both ends, unless Edited is set. Its lists go with the agent's Checkouts.
type Result struct {
	// Here and There have the Root, Path and Branch of each end, and no Copy.
	Here, There []api.Checkout
	// Print is a digest of the commits, staging and bytes that were compared.
	Print        string
	Trees, Heads []string // at home
	// Changed means that files, staging or HEAD were written.
	Changed bool
	// Edited means that a Pull found changes in the copy and none at the site, and so wrote nothing.
	Edited bool
	// InProgress names a git command, such as rebase, that waits to be continued at the source.
	InProgress string
	// Skipped is what stayed at the source although git does not ignore it.
	Skipped  []api.Skipped
	Warnings []string
}

// Agreed is one checkout as it was when both ends were last the same.
type Agreed struct {
	Head   git.Head `json:"head"` // as the copy names it
	Tree   string   `json:"tree"`
	Staged string   `json:"staged"`
}

// lock waits for whoever else has locked a name.
func (c *Carrier) lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		c.mu.Lock()
		released, taken := c.locks[name]
		if !taken {
			released = make(chan struct{})
			c.locks[name] = released
		}
		c.mu.Unlock()
		if !taken {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.locks, name)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Carrier) locked(ctx context.Context, name string, do func() error) error {
	unlock, err := c.lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}
