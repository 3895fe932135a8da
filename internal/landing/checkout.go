package landing

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
)

// planCheckout takes the checkout that is on the base branch along with it. What is staged there stays staged, and what is not stays so.
func (r *root) planCheckout(ctx context.Context, log *oplog.Log, target *oplog.Checkout) error {
	if err := target.Repo.RequireMerged(ctx); err != nil {
		return err
	}
	now, err := target.Look(ctx)
	if err != nil {
		return err
	}
	if now.Head != (git.Head{Branch: r.BaseBranch, Commit: r.tip}) {
		return errBaseMoved
	}
	var applied []git.Change
	if target.Repo.Top == r.Main.Top {
		if applied, err = r.planApplyBase(ctx, log, target); err != nil {
			return err
		}
	}
	onDisk, err := r.WithNestedOf(ctx, now.Tree, r.tipTree) // what a submodule root has checked out is no edit to this one
	if err != nil {
		return err
	}
	files, clashing, err := r.carry(ctx, onDisk, applied)
	if err != nil {
		return err
	}
	staged, clashingStaged, err := r.carry(ctx, now.Staged, applied)
	if err != nil {
		return err
	}
	if paths := slices.Compact(slices.Sorted(slices.Values(append(clashing, clashingStaged...)))); len(paths) > 0 {
		refusal := api.Errorf(api.CodeConflict, "Your uncommitted changes to %s in %s conflict with the agent's, so nothing was landed. Commit them or take them back, and land it again.", git.NamePaths(paths), target.Repo.Top)
		refusal.Paths = paths
		return refusal
	}
	if err := target.CheckOut(ctx, files, staged); err != nil {
		return err
	}
	return target.MoveTip(ctx, r.result)
}

// planApplyBase makes the landed work count as applied, and returns what had been applied before.
func (r *root) planApplyBase(ctx context.Context, log *oplog.Log, target *oplog.Checkout) ([]git.Change, error) {
	target.Root = r.Root
	for _, c := range r.agent.Checkouts {
		target.KeepFolder(c.Root)
	}
	before, err := integrate.ApplyBase(ctx, log, r.agent, r.Opened, r.head.Commit, r.files)
	if err != nil {
		return nil, err
	}
	after := oplog.Base{Tree: r.files, Fork: before.Fork}
	if r.result != "" { // a rehearsal has made no commit
		if kept, err := r.Main.Contains(ctx, r.result, r.head.Commit); err != nil {
			return nil, err
		} else if kept {
			after.Fork = r.head.Commit
		}
	}
	target.MoveBase(r.Root, before, after)
	return r.appliedUpTo(ctx, before.Tree)
}

// appliedUpTo lists what applies have written. A landing that was made while the main checkout was on another branch
// leaves the apply base behind, and an old version that the user has gone back to since is their own edit.
func (r *root) appliedUpTo(ctx context.Context, applyBase string) ([]git.Change, error) {
	applied, err := r.Main.Changes(ctx, r.footing.Tree, applyBase)
	if err != nil || len(applied) == 0 || !r.footing.Landed {
		return applied, err
	}
	for _, old := range append([]string{r.Base}, r.footing.LandedFiles...) {
		differing, err := r.Main.ChangesByPath(ctx, old, applyBase)
		if err != nil {
			return nil, err
		}
		applied = slices.DeleteFunc(applied, func(change git.Change) bool { return differing[change.Path].Path == "" })
	}
	return applied, nil
}

// carry makes a checkout's uncommitted changes again on the combined files. A file that is just as an apply
// left it is the agent's own earlier version, and gives way.
func (r *root) carry(ctx context.Context, treeish string, applied []git.Change) (carried string, conflicts []string, err error) {
	tree, err := r.Main.Tree(ctx, treeish)
	if err != nil {
		return "", nil, err
	}
	if len(applied) > 0 {
		uncommitted, err := r.Main.ChangesByPath(ctx, r.tipTree, tree)
		if err != nil {
			return "", nil, err
		}
		superseded := map[string]git.Entry{}
		for _, change := range applied {
			if uncommitted[change.Path] == change {
				superseded[change.Path] = change.From
			}
		}
		if tree, err = r.Main.EditTree(ctx, tree, superseded); err != nil {
			return "", nil, err
		}
	}
	merged, err := r.Main.MergeTrees(ctx, r.tipTree, tree, r.tree)
	return merged.Tree, merged.Conflicts, err
}
