// Package cleanup removes agents' worktrees, brings them back, and ages out what Spinney has saved.
//
// A discard deletes nothing: it saves the work, then renames the agent's folder and git's entry for each
// worktree into the trash. Only the trash is ever deleted, and by itself only when a snapshot holds its work.
// A check that fails means keep.
package cleanup

import (
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Cleaner works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Settings   func() (settings.Settings, error)
	// Home is Spinney's home, with links resolved. It holds the other two.
	Home, WorktreeDir, JournalDir string
}

// Cleaner is the way to every discard, restore and cleanup.
type Cleaner struct{ Options }
