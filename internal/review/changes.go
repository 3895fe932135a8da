// Package review shows and commits what an agent changed. Looking never locks or changes a checkout's index.
package review

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Changes lists the files that an agent changed within a scope, which is ScopeAll if empty. last is its latest turn, if any.
func Changes(ctx context.Context, a api.Agent, last *api.Turn, scope api.Scope) (api.Changes, error) {
	if !slices.Contains([]api.Scope{"", api.ScopeAll, api.ScopeTurn, api.ScopeUncommitted}, scope) {
		return api.Changes{}, api.Errorf(api.CodeInvalid, "%q is not a scope. Use all, turn or uncommitted.", scope)
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return api.Changes{}, err
	}
	changes := api.Changes{Files: []api.FileChange{}, Skipped: []api.Skipped{}, Ranges: []api.Range{}}
	for _, c := range checkouts {
		if err := addChanges(ctx, &changes, c, last, scope); err != nil {
			return api.Changes{}, err
		}
	}
	return changes, nil
}

func addChanges(ctx context.Context, changes *api.Changes, c worktree.Opened, last *api.Turn, scope api.Scope) error {
	now, err := snapshot.Take(ctx, c.Repo)
	if err != nil {
		return err
	}
	from, to, err := ends(c.Checkout, now, last, scope)
	if err != nil {
		return err
	}
	span, err := treeRange(ctx, c.Repo, from, to)
	if err != nil {
		return err
	}
	files, err := c.Repo.Diff(ctx, span.From, span.To)
	if err != nil {
		return err
	}
	skipped, err := snapshot.LeftOut(ctx, c.Repo, now)
	if err != nil {
		return err
	}
	span.Root = c.Root
	changes.Ranges = append(changes.Ranges, span)
	for _, file := range files {
		file.Root = c.Root
		changes.Files = append(changes.Files, file)
	}
	for _, skip := range skipped {
		skip.Root = c.Root
		changes.Skipped = append(changes.Skipped, skip)
	}
	return nil
}

// ends returns the two commits or trees that a scope compares.
func ends(c api.Checkout, now snapshot.Snapshot, last *api.Turn, scope api.Scope) (from, to string, err error) {
	switch {
	case scope == api.ScopeUncommitted:
		return now.Head, now.Tree, nil
	case scope != api.ScopeTurn && c.Base != "":
		return c.Base, now.Tree, nil
	case scope != api.ScopeTurn || last == nil:
		return now.Tree, now.Tree, nil // the agent has not started
	}
	i := slices.IndexFunc(last.Checkpoints, func(p api.Checkpoint) bool { return p.Root == c.Root })
	switch {
	case i >= 0 && last.Checkpoints[i].Before != "" && last.Checkpoints[i].After != "":
		return last.Checkpoints[i].Before, last.Checkpoints[i].After, nil
	case i >= 0 && last.Checkpoints[i].Before != "":
		return last.Checkpoints[i].Before, now.Tree, nil
	case i < 0:
		return now.Tree, now.Tree, nil // the turn has not reached this checkout
	}
	return "", "", api.Errorf(api.CodeRefused,
		"No checkpoint of %s could be taken before turn %d, so that turn's changes are unknown. Look at all changes instead.", c.Path, last.Number)
}

func treeRange(ctx context.Context, repo *git.Repo, from, to string) (span api.Range, err error) {
	if span.From, err = repo.Tree(ctx, from); err != nil {
		return api.Range{}, err
	}
	span.To, err = repo.Tree(ctx, to)
	return span, err
}
