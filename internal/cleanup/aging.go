package cleanup

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

func (c *Cleaner) trustedTrees(ctx context.Context, agent api.Agent, rec record) ([]*tree, error) {
	if err := c.requireTrust(ctx, agent); err != nil {
		return nil, err
	}
	return openTrees(ctx, agent, rec.Folder)
}

// age lets go of what a discarded agent no longer needs: its merged branches, then its trash, and last its snapshots.
func (s *sweep) age(ctx context.Context, agent api.Agent, rec record) error {
	emptied := agent.Discarded.TrashEmptied
	if agent.Discarded.SnapshotExpired {
		return nil // so that long-gone agents cost no git
	}
	trees, err := s.trustedTrees(ctx, agent, rec)
	switch {
	case repositoryMissing(agent, err) && emptied:
		return nil // there is nothing left that the user could do about it
	case repositoryMissing(agent, err):
		return errNoRepository(agent)
	case err != nil:
		return err
	}
	for _, t := range trees {
		if err := s.prune(ctx, t, rec.of(t.Root)); err != nil {
			return err
		}
	}
	if s.trashDue(agent.Discarded) || len(agent.Discarded.Unsaved) > 0 {
		if err := s.deleteSavedTrash(ctx, agent, rec); err != nil {
			return err
		}
		emptied = true
	}
	if !emptied || agent.Pinned || time.Since(agent.Discarded.At) <= s.limits.SnapshotRetention() {
		return nil
	}
	if slices.ContainsFunc(trees, func(t *tree) bool { return !allMerged(ctx, t, rec.of(t.Root)) }) {
		return nil
	}
	// Recorded first, so that a restore never builds on half of a snapshot.
	if err := s.Agents.AmendDiscarded(ctx, agent.ID, func(d *api.Discarded) { d.SnapshotExpired = true }); err != nil {
		return err
	}
	return s.dropSnapshots(ctx, trees, rec)
}

// prune deletes a worktree's own branch if that is merged, and is still where its snapshot can make it again.
func (s *sweep) prune(ctx context.Context, t *tree, was saved) error {
	own := was.Own
	if own.Branch == "" || was.Unsettled {
		return nil
	}
	if tip, err := t.main.Branch(ctx, own.Branch); err != nil || tip != own.Commit {
		return err
	}
	if kept, err := firstCommit(ctx, t.main, was.Ref); err != nil || kept == "" {
		return err
	}
	into, err := destinations(ctx, t.main, t.Checkout)
	if err != nil || !merged(ctx, t.main, own.Commit, own.Commit, into) {
		return err
	}
	agents, err := s.allAgents(ctx)
	if err != nil || slices.ContainsFunc(agents, func(a api.Agent) bool { return needsBranch(a, own.Branch) }) {
		return err
	}
	known, err := readBranches(ctx, t.main)
	if err != nil || known.busy[own.Branch] {
		return err
	}
	if err := t.main.Command("update-ref", "--no-deref", "-d", git.BranchPrefix+own.Branch, own.Commit).Run(ctx); err != nil {
		return err
	}
	s.result.Branches = append(s.result.Branches, own.Branch)
	return nil
}

// needsBranch reports whether an agent is on a branch, started from it, or will put the user back on it.
func needsBranch(agent api.Agent, branch string) bool {
	if agent.Promotion != nil && slices.ContainsFunc(agent.Promotion.Roots, func(r api.PromotedRoot) bool { return r.UserBranch == branch }) {
		return true
	}
	return agent.Discarded == nil && slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Branch == branch || c.BaseBranch == branch })
}

// allMerged reports whether the user's branches have a snapshot's commits, staged changes and files.
func allMerged(ctx context.Context, t *tree, was saved) bool {
	if was.Snapshot == "" || was.Unsettled {
		return false
	}
	snap, err := snapshot.Load(ctx, t.main, was.Snapshot)
	if err != nil {
		return false
	}
	into, err := destinations(ctx, t.main, t.Checkout)
	return err == nil && !slices.ContainsFunc([]string{snap.Tree, snap.Index, snap.Head}, func(files string) bool {
		return !merged(ctx, t.main, snap.Head, files, into)
	})
}

// dropSnapshots removes the entries and the refs. The raw copies go with the leftovers.
func (s *sweep) dropSnapshots(ctx context.Context, trees []*tree, rec record) error {
	for _, t := range trees {
		was := rec.of(t.Root)
		if was.TrashedEntry != "" {
			if err := deleteWhole(was.TrashedEntry); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(was.TrashedEntry)) // only if it is empty
		}
		if err := t.main.Command("update-ref", "-d", was.Ref).Run(ctx); err != nil {
			return err
		}
		s.result.SnapshotsExpired++
	}
	return nil
}
