package cleanup

import (
	"context"
	"os"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
)

// snapshotEntry saves the HEAD and index of a worktree whose files cannot be read.
func snapshotEntry(ctx context.Context, t *tree, s *saved) (named []string, err error) {
	nowhere, err := os.MkdirTemp("", "spinney-missing-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(nowhere) }()
	repo := t.at(nowhere, t.entry)
	if s.Head, err = repo.Head(ctx); err != nil {
		return nil, err
	}
	snap := snapshot.Snapshot{Head: s.Head.Commit}
	if snap.Tree, err = t.lastFiles(ctx, snap.Head); err != nil {
		return nil, err
	}
	if snap, err = snapshot.Keep(ctx, repo, snap, s.Ref); err != nil {
		return nil, err
	}
	s.Snapshot, s.Unsettled = snap.Commit, repo.RequireSettled() != nil
	return namedByIndex(ctx, repo)
}

// snapshotLastSeen saves a worktree of which only the agent's own record is left, with nothing staged.
func (d *discarding) snapshotLastSeen(ctx context.Context, t *tree, s *saved) (err error) {
	s.Head = git.Head{Branch: t.Branch}
	tip := git.BranchPrefix + t.Branch
	if d.stranger != "" || t.replaced { // the branch, and the last look at the folder, may be the stranger's
		if err := d.recallCheckpoint(ctx, t); err != nil {
			return err
		}
		tip = ""
	}
	if s.Head.Commit, err = firstCommit(ctx, t.main, tip, t.Changes.Head, t.Start, t.Base, "HEAD"); err != nil {
		return err
	}
	files, err := t.lastFiles(ctx, s.Head.Commit)
	if err != nil {
		return err
	}
	committed, err := t.main.Tree(ctx, s.Head.Commit)
	if err != nil {
		return err
	}
	staged, err := t.main.CommitTree(ctx, committed, "Spinney snapshot: index")
	if err != nil {
		return err
	}
	s.Snapshot, err = t.main.CommitTree(ctx, files, "Spinney snapshot", s.Head.Commit, staged)
	return err
}

// recallCheckpoint takes the end of the agent's latest turn for the last that was seen of a worktree.
func (d *discarding) recallCheckpoint(ctx context.Context, t *tree) error {
	last, err := store.Get(ctx, d.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(d.agent.ID) })
	if err != nil || last == nil {
		return err
	}
	for _, checkpoint := range last.Checkpoints {
		if checkpoint.Root != t.Root || checkpoint.After == "" {
			continue
		}
		if snap, err := snapshot.Load(ctx, t.main, checkpoint.After); err == nil { // the user may have deleted it
			t.Changes.Head, t.Changes.Tree = snap.Head, snap.Tree
		}
	}
	return nil
}

// lastFiles returns the files that the agent was last seen with, if that was on this commit, and otherwise the commit's.
func (t *tree) lastFiles(ctx context.Context, head string) (string, error) {
	if t.Changes.Tree != "" && t.Changes.Head == head {
		if files, err := t.main.Resolve(ctx, t.Changes.Tree+"^{tree}"); err != nil || files != "" {
			return files, err
		}
	}
	return t.main.Tree(ctx, head)
}
