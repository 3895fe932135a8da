// Package cleanup removes agents' worktrees, brings them back, and ages out what Spinney has saved.
//
// A discard deletes nothing: it saves the work, then renames the agent's folder and git's entry for each
// worktree into the trash. Only the trash is ever deleted, and by itself only when a snapshot holds its work.
// A check that fails means keep. An agent on another host is moved here before it is discarded, and is never cleaned up.
package cleanup

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Options is what a Cleaner works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Settings   func() (settings.Settings, error)
	// Home is Spinney's home, with links resolved. It holds the other two.
	Home, WorktreeDir, JournalDir string

	Carrier *carry.Carrier
	Copies  *copies.Keeper
	// BringHome moves an agent from its host to this machine.
	BringHome func(ctx context.Context, id string) error
}

// Cleaner is the way to every discard, restore and cleanup. Its methods take an agent's ID or a prefix of it.
type Cleaner struct {
	Options
	sweeping        sync.Mutex
	added, retiming chan struct{}

	mu    sync.Mutex
	locks map[string]chan struct{}     // by agent
	users map[string][]context.Context // by agent: the requests that need its worktrees
}

// New returns a Cleaner. It does nothing by itself until Watch is called.
func New(opts Options) *Cleaner {
	return &Cleaner{
		Options: opts, added: make(chan struct{}, 1), retiming: make(chan struct{}, 1),
		locks: map[string]chan struct{}{}, users: map[string][]context.Context{},
	}
}

// Use returns an agent whose worktrees are on disk, and keeps cleanup from them until ctx ends.
// It restores an agent that was cleaned up, and refuses one that the user discarded.
func (c *Cleaner) Use(ctx context.Context, id string) (used api.Agent, err error) {
	err = c.with(ctx, id, func(agent api.Agent) error {
		used = agent
		c.mu.Lock()
		c.users[agent.ID] = append(slices.DeleteFunc(c.users[agent.ID], ended), ctx)
		c.mu.Unlock()
		if agent.Discarded == nil {
			return nil
		}
		if !agent.Discarded.Automatic {
			return api.Errorf(api.CodeRefused, "The agent %q was discarded. Bring it back first, with Restore or `spinney restore %s`.", agent.Title, agent.ID)
		}
		if _, err := c.restore(ctx, agent, origin{automatic: true}); err != nil {
			return err
		}
		used, err = c.agent(ctx, agent.ID)
		return err
	})
	return used, err
}

func ended(ctx context.Context) bool { return ctx.Err() != nil }

func (c *Cleaner) inUse(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users[id] = slices.DeleteFunc(c.users[id], ended)
	return len(c.users[id]) > 0
}

// origin says why a discard or a restore runs.
type origin struct {
	automatic bool
	undoes    string
	recalled  recall
}

// with runs do on the agent as it is now, while nothing else here can touch its worktrees, trash or snapshots.
func (c *Cleaner) with(ctx context.Context, id string, do func(api.Agent) error) error {
	agent, err := c.agent(ctx, id)
	if err != nil {
		return err
	}
	c.mu.Lock()
	if c.locks[agent.ID] == nil {
		c.locks[agent.ID] = make(chan struct{}, 1)
	}
	lock := c.locks[agent.ID]
	c.mu.Unlock()
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if agent, err = c.agent(ctx, agent.ID); err != nil {
		return err
	}
	return do(agent)
}

func (c *Cleaner) agent(ctx context.Context, id string) (api.Agent, error) {
	state, err := c.Agents.Get(ctx, id)
	return state.Agent, err
}

// allAgents lists the newest first, archived ones too.
func (c *Cleaner) allAgents(ctx context.Context) ([]api.Agent, error) {
	list, err := store.Get(ctx, c.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(nil, "", math.MaxInt32) })
	return list.Agents, err
}

// requireTrust comes before any git for an agent.
func (c *Cleaner) requireTrust(ctx context.Context, agent api.Agent) error {
	_, err := workspace.Trusted(ctx, c.Store, agent.Workspace)
	return err
}

// worktreeDir has its links resolved, as checkouts' paths have.
func (c *Cleaner) worktreeDir() string {
	if resolved, err := filepath.EvalSymlinks(c.WorktreeDir); err == nil {
		return resolved
	}
	return c.WorktreeDir
}

func (c *Cleaner) trashDir() string { return worktree.TrashDir(c.WorktreeDir) }

// copiesDir holds a folder of raw copies for each discarded agent.
func (c *Cleaner) copiesDir() string { return filepath.Join(c.Home, "discarded") }
