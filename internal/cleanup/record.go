package cleanup

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// entryTrash is the folder in a repository's git folder that takes its entries for discarded worktrees.
// It lies as deep as "worktrees", so an entry still finds its repository from there.
const entryTrash = "spinney-trash"

const agentRefs = snapshot.RefPrefix + "agents/"

// record is what a discard remembers for its restore.
type record struct {
	// Share follows the operation's ID in the names of its trash, when the operation was about several agents.
	Share string `json:"share,omitempty"`
	// Folder held all the agent's worktrees.
	Folder string `json:"folder"`
	// Trash takes the folder, as its one entry. It is empty if there was no folder to take.
	Trash     string  `json:"trash,omitempty"`
	Worktrees []saved `json:"worktrees"` // none if a repository was missing
	// SavedAt is a moment before any file was read.
	SavedAt  time.Time `json:"savedAt"`
	TornDown bool      `json:"tornDown,omitempty"`
	Lodgers  []lodger  `json:"lodgers,omitempty"`
}

// saved is one discarded worktree.
type saved struct {
	Root string `json:"root"`
	// Replaced means that something else had taken its place in the folder.
	Replaced bool `json:"replaced,omitempty"`

	Entry        string `json:"entry,omitempty"` // its name in git's list of worktrees
	TrashedEntry string `json:"trashedEntry,omitempty"`

	Head git.Head `json:"head"`
	// Own is the branch that Spinney made for it, which need not be the one checked out.
	Own       git.Head `json:"own"`
	Unsettled bool     `json:"unsettled,omitempty"` // a rebase or the like was in progress

	Ref      string `json:"ref,omitempty"` // keeps Snapshot, and all else that the entry names
	Snapshot string `json:"snapshot,omitempty"`
	Copies   string `json:"copies,omitempty"` // the archive of its changed files' raw bytes

	Submodules []submodule `json:"submodules,omitempty"`
}

// of returns the worktree of a root, which is zero if nothing of it was saved.
func (r record) of(root string) saved {
	for _, s := range r.Worktrees {
		if s.Root == root {
			return s
		}
	}
	return saved{}
}

func (r record) trashedFolder() string { return filepath.Join(r.Trash, filepath.Base(r.Folder)) }

func (c *Cleaner) recordOf(ctx context.Context, agent api.Agent) (record, error) {
	var details struct {
		record
		exchangeRecord
	}
	err := c.Operations.Details(ctx, agent.Discarded.Operation, &details)
	if own, shared := details.Discards[agent.ID]; shared {
		return own, err
	}
	return details.record, err
}

// restoresFrom reports whether a restore of the agent would use what this operation saved.
func restoresFrom(agent api.Agent, operation string) bool {
	return agent.Discarded != nil && agent.Discarded.Operation == operation && !agent.Discarded.SnapshotExpired
}

func discardRef(agent string, checkout int, operation string) string {
	return fmt.Sprintf("%s%s/%d/discards/%s", agentRefs, agent, checkout, operation)
}
