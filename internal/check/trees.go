package check

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// treesOf names an agent's files as they were last seen. A root that is not isolated has no tree.
func treesOf(of api.Agent) (trees []string, unreadable error) {
	for _, checkout := range of.Checkouts {
		if trees = append(trees, checkout.Changes.Tree); checkout.Changes.Error != nil {
			unreadable = checkout.Changes.Error
		}
	}
	return trees, unreadable
}

func pathsOf(checkouts []api.Checkout) (paths []string) {
	for _, checkout := range checkouts {
		paths = append(paths, checkout.Path)
	}
	return paths
}

// takeTrees is treesOf for folders that no agent watches.
func takeTrees(ctx context.Context, checkouts []api.Checkout) ([]string, error) {
	trees := make([]string, len(checkouts))
	for i, checkout := range checkouts {
		if first := worktree.First(checkouts, i); first != i || checkout.NotIsolated {
			trees[i] = trees[first]
			continue
		}
		repo, err := git.Open(ctx, checkout.Path)
		if err != nil {
			return nil, err
		}
		now, err := snapshot.Take(ctx, repo)
		if err != nil {
			return nil, err
		}
		trees[i] = now.Tree
	}
	return trees, nil
}

// changedFile is a file in which an agent's files differ from some earlier trees.
type changedFile struct {
	// name is for the user, and path is its place on disk.
	name, path string
	added      bool
}

func changedSince(ctx context.Context, of api.Agent, trees []string) (files []changedFile, err error) {
	for i, checkout := range of.Checkouts {
		if checkout.Changes.Tree == trees[i] || worktree.First(of.Checkouts, i) != i {
			continue
		}
		repo, err := worktree.OpenCheckout(ctx, checkout)
		if err != nil {
			return nil, err
		}
		changes, err := repo.Changes(ctx, trees[i], checkout.Changes.Tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			file := changedFile{name: change.Path, path: repo.Abs(change.Path), added: !change.From.Exists()}
			if len(of.Checkouts) > 1 {
				file.name = filepath.Base(repo.Top) + "/" + file.name
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// namesOf lists some files, and those of them that are new.
func namesOf(files []changedFile) (all, added []string) {
	for _, file := range files {
		if all = append(all, file.name); file.added {
			added = append(added, file.name)
		}
	}
	return all, added
}

// turnsChangedFiles reports whether any of an agent's turns after a given one did. A checkpoint that is missing counts as a change.
func turnsChangedFiles(ctx context.Context, st *store.Store, of api.Agent, after int) (bool, error) {
	turns, err := store.Get(ctx, st, func(tx *store.Tx) ([]api.Turn, error) { return tx.Turns(of.ID) })
	if err != nil {
		return false, err
	}
	for _, turn := range slices.DeleteFunc(turns, func(t api.Turn) bool { return t.Number <= after }) {
		for i, point := range turn.Checkpoints {
			if of.Checkouts[i].NotIsolated {
				continue
			}
			if point.Before == "" || point.After == "" {
				return true, nil
			}
			repo, err := git.Open(ctx, point.Root)
			if err != nil {
				return false, err
			}
			if changes, err := repo.Changes(ctx, point.Before, point.After); err != nil || len(changes) > 0 {
				return true, ctx.Err()
			}
		}
	}
	return false, nil
}
