package handoff

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// versions is the three sides of one file's merge.
type versions struct{ base, ours, theirs git.Entry }

// mergeEach merges files one by one, following no renames. Those that conflict are missing from the result.
func mergeEach(ctx context.Context, repo *git.Repo, files map[string]versions) (map[string]git.Entry, error) {
	merged := map[string]git.Entry{}
	sides := [3]map[string]git.Entry{{}, {}, {}}
	for path, v := range files {
		switch {
		case v.ours == v.base:
			merged[path] = v.theirs
		case v.theirs == v.base || v.ours == v.theirs:
			merged[path] = v.ours
		case v.base.IsFile() && v.ours.IsFile() && v.theirs.IsFile():
			sides[0][path], sides[1][path], sides[2][path] = v.base, v.ours, v.theirs
		}
	}
	if len(sides[0]) == 0 {
		return merged, nil
	}
	var trees [3]string
	for i, side := range sides {
		var err error
		if trees[i], err = repo.EditTree(ctx, repo.EmptyTree(), side); err != nil {
			return nil, err
		}
	}
	merge, err := repo.MergeTrees(ctx, trees[0], trees[1], trees[2])
	if err != nil {
		return nil, err
	}
	entries, err := repo.Entries(ctx, merge.Tree)
	for path := range sides[0] {
		merged[path] = entries[path]
	}
	for _, path := range merge.Conflicts {
		delete(merged, path)
	}
	return merged, err
}

// stagedChange is what a move does to one entry of a main checkout's index.
type stagedChange struct {
	Path oplog.Name `json:"path"`
	From git.Entry  `json:"from"`
	To   git.Entry  `json:"to"`
}

func reversed(changes []stagedChange) (reverse []stagedChange) {
	for _, change := range changes {
		reverse = append(reverse, stagedChange{Path: change.Path, From: change.To, To: change.From})
	}
	return reverse
}

// restage plans the changes whose entries the user has not staged otherwise since, and returns them.
func restage(ctx context.Context, d *oplog.Draft, main *oplog.Checkout, changes []stagedChange) (planned []stagedChange, err error) {
	if len(changes) == 0 {
		return nil, nil
	}
	now, err := main.Look(ctx)
	if err != nil {
		return nil, err
	}
	staged, err := main.Repo.Entries(ctx, now.Staged)
	if err != nil {
		return nil, err
	}
	entries := map[string]git.Entry{}
	for _, change := range changes {
		if staged[string(change.Path)] == change.From {
			planned, entries[string(change.Path)] = append(planned, change), change.To
		}
	}
	if len(planned) == 0 {
		return nil, nil
	}
	index, err := main.Repo.CopyIndex()
	if err != nil {
		return nil, err
	}
	defer index.Close()
	if err := index.Set(ctx, entries); err != nil {
		return nil, err
	}
	d.Touched("Changed what is staged in %s, for the files that the agent had staged.", main.Repo.Top)
	return planned, main.SetIndex(ctx, index)
}
