package evidence

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Result is an agent's files in one repository.
type Result struct {
	worktree.Opened
	Roots   review.Grouping
	Tree    string
	Skipped []api.Skipped
}

// Results reads an agent's files as they are now or, if it is discarded, as they were last seen. Its workspace must be trusted.
func Results(ctx context.Context, agent api.Agent) ([]Result, error) {
	if err := copies.Require(agent); err != nil {
		return nil, err
	}
	checkouts := slices.Clone(agent.Checkouts)
	if agent.Discarded != nil {
		for i := range checkouts {
			checkouts[i].Path, checkouts[i].Copy, checkouts[i].Kind = checkouts[i].Root, "", api.CheckoutMain // the objects are there too
		}
	}
	opened, err := worktree.OpenAll(ctx, checkouts)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(opened))
	for i, c := range opened {
		r := &results[i]
		r.Opened, r.Roots = c, review.GroupingOf(agent, c)
		if agent.Discarded != nil {
			r.Kind, err = api.CheckoutWorktree, r.recall(ctx, agent)
		} else {
			err = r.look(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (r *Result) look(ctx context.Context) error {
	now, err := snapshot.Take(ctx, r.Repo)
	if err != nil {
		return err
	}
	skipped, err := snapshot.LeftOut(ctx, r.Repo, now)
	r.Tree, r.Skipped = now.Tree, r.WithoutNested(skipped)
	return err
}

func (r *Result) recall(ctx context.Context, agent api.Agent) (err error) {
	r.Tree, err = r.Repo.Resolve(ctx, cmp.Or(r.Changes.Tree, r.Base)+"^{tree}")
	if err == nil && r.Tree == "" {
		return api.Errorf(api.CodeRefused, "The agent %s is discarded, and its last files are no longer in %s. Try `spinney restore %[1]s`.", agent.ID, r.Root)
	}
	return err
}
