package promotion

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// giveBack restores what was parked.
func (p *planner) giveBack(ctx context.Context, s *seat) error {
	head, err := p.reclaim(ctx, s.Repo, s.parked.Head)
	if err != nil {
		return err
	}
	if head.Commit == s.parked.Head.Commit {
		err = s.Restore(ctx, s.parked)
	} else {
		head, err = p.restoreOnto(ctx, s, head)
	}
	if err != nil {
		return err
	}
	if err := s.Shield(nil); err != nil {
		return err
	}
	p.d.Touched("Switched %s back to %s, with your files and staging.", s.Repo.Top, head)
	return s.SetHead(ctx, head)
}

// restoreOnto handles a branch that has moved, as by a fetch into it. Restored as they
// were, the old files would look like uncommitted changes that take the new commits back.
func (p *planner) restoreOnto(ctx context.Context, s *seat, tip git.Head) (git.Head, error) {
	trees, err := treesOf(ctx, s.Repo, s.parked.Head.Commit, tip.Commit, s.parked.Staged)
	if err != nil {
		return tip, err
	}
	then, now, wasStaged := trees[0], trees[1], trees[2]
	files, err := s.Repo.MergeTrees(ctx, then, now, s.parked.Tree)
	if err != nil {
		return tip, err
	}
	index, err := s.Repo.MergeTrees(ctx, then, now, wasStaged)
	if err != nil {
		return tip, err
	}
	if conflicts := slices.Compact(slices.Sorted(slices.Values(slices.Concat(files.Conflicts, index.Conflicts)))); len(conflicts) > 0 {
		detached := git.Head{Commit: s.parked.Head.Commit}
		if detached.Commit == "" {
			return tip, errFirstCommitClashes(tip, conflicts)
		}
		p.d.Warn("%s has new commits that clash with your parked changes to %s. Your work is back as it was, on %s. Run \"git switch --merge %[1]s\" to bring the two together.",
			tip.Branch, git.NamePaths(conflicts), detached)
		return detached, s.Restore(ctx, s.parked)
	}
	staged, err := changedEntries(ctx, s.Repo, wasStaged, index.Tree)
	if err != nil {
		return tip, err
	}
	p.d.Warn("%s has moved since your work was parked. Your changes are back, on top of its new commits.", tip.Branch)
	return tip, s.RestoreWith(ctx, s.parked, files.Tree, staged)
}

func errFirstCommitClashes(tip git.Head, paths []string) error {
	conflict := api.Errorf(api.CodeConflict,
		"Nothing was changed, because the branch %s had no commits when your work was parked, and now has other versions of %s. Rename that branch, and try again.",
		tip.Branch, git.NamePaths(paths))
	conflict.Paths = paths
	return conflict
}
