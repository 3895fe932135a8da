package oplog

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// MoveBranch plans to move a branch that no checkout has. The repository must be among Spec.Locks.
// Log.Undo refuses once the branch has moved again, or while it is checked out.
func (d *Draft) MoveBranch(ctx context.Context, repo *git.Repo, branch, from, to string) error {
	tops, err := repo.CheckedOutAt(ctx, branch)
	if err != nil {
		return err
	}
	if len(tops) > 0 {
		return api.Errorf(api.CodeRefused, "Nothing was changed, because the branch %s is now checked out in %s. Switch that to another branch, and try again.", branch, tops[0])
	}
	if beingRebased(repo, branch) {
		return api.Errorf(api.CodeRefused, "Nothing was changed, because the branch %s of %s is being rebased. Finish the rebase, or abort it, and try again.", branch, repo.Top)
	}
	change := &refChange{In: placesOf([]*git.Repo{repo})[0], Ref: Name(git.BranchPrefix + branch), Before: from, After: to, Idle: true}
	d.rec.Actions = append(d.rec.Actions, action{Ref: change})
	return nil
}

// beingRebased finds a branch that git lists as checked out nowhere, although a rebase will move it when it ends.
func beingRebased(repo *git.Repo, branch string) bool {
	dirs := []string{repo.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees")) // missing until there is one
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(repo.CommonDir, "worktrees", entry.Name()))
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(state string) bool {
			name, _ := os.ReadFile(filepath.Join(dir, state, "head-name"))
			return strings.TrimSpace(string(name)) == git.BranchPrefix+branch
		})
	})
}

// undoBranch never takes a commit that was made since off its branch.
func (d *Draft) undoBranch(ctx context.Context, change *refChange) error {
	repos, err := reopen(ctx, []place{change.In})
	if err != nil {
		return err
	}
	branch := strings.TrimPrefix(string(change.Ref), git.BranchPrefix)
	if now, err := repos[0].Branch(ctx, branch); err != nil {
		return err
	} else if now != change.After {
		return api.Errorf(api.CodeRefused,
			"Nothing was undone, because the branch %s of %s has moved since: it was left at commit %.10s. Undo later operations, or go back there with git, and try again.", branch, change.In.Top, change.After)
	}
	return d.MoveBranch(ctx, repos[0], branch, change.After, change.Before)
}
