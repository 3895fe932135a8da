// Package snapshot records a checkout as git objects. It works through a temporary index, so it never
// changes or locks the user's staging, and it runs no hook and signs nothing. What it leaves out, it lists.
package snapshot

import (
	"context"
	"fmt"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// RefPrefix starts the name of every ref that keeps Spinney's objects from git's garbage collector.
const RefPrefix = "refs/spinney/"

// attempts allows for files that vanish while git reads them, as they do under a working agent.
const attempts = 3

// Snapshot is a checkout at one moment.
type Snapshot struct {
	Tree    string        // every file that is not ignored or skipped, as it is on disk
	Head    string        // the commit that was checked out; empty before the first
	Commit  string        // set by Save; its tree is Tree
	Index   string        // set by Save; a commit of what was staged
	Skipped []api.Skipped // Root is left empty
}

// Take reads the checkout's files into a tree that no ref keeps.
func Take(ctx context.Context, repo *git.Repo) (Snapshot, error) {
	head, err := repo.Head(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	snap := Snapshot{Head: head.Commit}
	for range attempts {
		if snap.Tree, snap.Skipped, err = captureFiles(ctx, repo); err == nil {
			return snap, nil
		}
	}
	return Snapshot{}, err
}

// Save durably records the checkout's files, index and HEAD as a commit, and points ref at it.
// The commit's parents are HEAD, if there is one, and then a commit of the index.
func Save(ctx context.Context, repo *git.Repo, ref string) (Snapshot, error) {
	snap, err := Take(ctx, repo)
	if err != nil {
		return Snapshot{}, err
	}
	return Keep(ctx, repo, snap, ref)
}

// Keep is Save for files that Take has just read.
func Keep(ctx context.Context, repo *git.Repo, snap Snapshot, ref string) (Snapshot, error) {
	if !strings.HasPrefix(ref, RefPrefix) {
		return Snapshot{}, fmt.Errorf("the snapshot ref %q is not under %s", ref, RefPrefix)
	}
	snap, err := Commit(ctx, repo, snap)
	if err != nil {
		return Snapshot{}, err
	}
	return snap, repo.SetRef(ctx, ref, snap.Commit)
}

// Commit makes the commits of Keep, unless they are made, and points no ref at them.
func Commit(ctx context.Context, repo *git.Repo, snap Snapshot) (Snapshot, error) {
	if snap.Commit != "" {
		return snap, nil
	}
	staged, err := commitIndex(ctx, repo)
	if err != nil {
		return Snapshot{}, err
	}
	snap.Index = staged
	message, err := Message(ctx, repo, snap)
	if err != nil {
		return Snapshot{}, err
	}
	snap.Commit, err = repo.CommitTree(ctx, snap.Tree, message, snap.Head, staged)
	return snap, err
}

// Load reads back a commit that Save made. What was skipped is not recorded.
func Load(ctx context.Context, repo *git.Repo, commit string) (Snapshot, error) {
	output, err := repo.Command("rev-parse", commit+"^{tree}", commit+"^@").Line(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	ids := strings.Fields(output)
	snap := Snapshot{Tree: ids[0], Commit: commit, Index: ids[len(ids)-1]}
	if parents := ids[1:]; len(parents) == 2 {
		snap.Head = parents[0]
	}
	return snap, nil
}
