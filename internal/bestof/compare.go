package bestof

import (
	"context"
	"io"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/evidence"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Compare lists what would turn one candidate's files into another's. Either may be discarded, and stays so.
func (c *Contests) Compare(ctx context.Context, fromID, toID string) (api.Changes, error) {
	changes := api.Changes{Files: []api.FileChange{}, Skipped: []api.Skipped{}, Ranges: []api.Range{}}
	from, err := c.trusted(ctx, fromID)
	if err != nil {
		return changes, err
	}
	to, err := c.trusted(ctx, toID)
	if err != nil {
		return changes, err
	}
	if from.Candidate.Group != to.Candidate.Group {
		return changes, api.Errorf(api.CodeInvalid, "%s and %s are candidates for different tasks. `spinney candidates %[1]s` lists those of the first.", from.ID, to.ID)
	}
	before, err := evidence.Results(ctx, from)
	if err != nil {
		return changes, err
	}
	after, err := evidence.Results(ctx, to)
	if err != nil {
		return changes, err
	}
	changes.Parent = review.Parent(from)
	for _, old := range before {
		i := slices.IndexFunc(after, func(r evidence.Result) bool { return r.Root == old.Root })
		if i < 0 {
			return changes, review.ErrNoRoot(old.Root)
		}
		files, ranges, err := old.Roots.DescribedDiff(ctx, old.Tree, after[i].Tree)
		if err != nil {
			return changes, err
		}
		changes.Files, changes.Ranges = append(changes.Files, files...), append(changes.Ranges, ranges...)
		for _, skipped := range slices.Concat(old.Skipped, after[i].Skipped) {
			if skipped.Root = old.Roots.RootOf(skipped.Path); !slices.Contains(changes.Skipped, skipped) {
				changes.Skipped = append(changes.Skipped, skipped)
			}
		}
	}
	return changes, nil
}

// Patch writes the patch of one of Compare's ranges. It reads the main checkout's repository, so it needs no worktree.
func (c *Contests) Patch(ctx context.Context, id, root string, fromParent bool, opts review.PatchOptions, w io.Writer) error {
	candidate, err := c.trusted(ctx, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(candidate.Checkouts, func(checkout api.Checkout) bool { return checkout.Root == root && !checkout.NotIsolated })
	if i < 0 {
		return review.ErrNoRoot(root)
	}
	if fromParent {
		opts.Parent = review.Parent(candidate)
	}
	return review.Patch(ctx, api.Checkout{Root: root, Path: root, Kind: api.CheckoutMain, Base: candidate.Checkouts[i].Base}, opts, w)
}

// trusted returns a candidate in whose repositories git may run. One on another host has its copy up to date.
func (c *Contests) trusted(ctx context.Context, id string) (api.Agent, error) {
	candidate, _, err := c.candidates(ctx, id)
	if err == nil {
		_, err = workspace.Trusted(ctx, c.Store, candidate.Workspace)
	}
	if err != nil {
		return candidate, err
	}
	return c.Cleaner.Copies.Ready(ctx, candidate)
}
