package snapshot

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// LeftOut lists all that snap lacks: what it skipped, and the submodules with uncommitted
// work inside. Take does not look for those, because that costs a git run for each.
func LeftOut(ctx context.Context, repo *git.Repo, snap Snapshot) ([]api.Skipped, error) {
	skipped := slices.Clone(snap.Skipped)
	if _, err := os.Lstat(repo.Abs(".gitmodules")); err == nil {
		entries, err := repo.Entries(ctx, snap.Tree)
		if err != nil {
			return nil, err
		}
		for path, entry := range entries {
			if entry.Mode == git.ModeSubmodule && holdsWork(ctx, repo.Abs(path)) {
				skipped = append(skipped, api.Skipped{Path: path, Reason: "It is a submodule with changes of its own."})
			}
		}
	}
	slices.SortFunc(skipped, func(a, b api.Skipped) int { return strings.Compare(a.Path, b.Path) })
	return skipped, nil
}

// holdsWork errs towards yes. Files put into a submodule that was never initialised are invisible to git.
func holdsWork(ctx context.Context, dir string) bool {
	if files, _ := os.ReadDir(dir); len(files) == 0 {
		return false
	}
	submodule, err := git.Open(ctx, dir)
	if err != nil || !git.SameFile(submodule.Top, dir) {
		return true
	}
	status, err := submodule.Command("status", "--porcelain", "--untracked-files=normal").Output(ctx)
	return err != nil || len(status) > 0
}
