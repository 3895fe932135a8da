package review

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// pendingCommit is a checkout in which a commit is under way, and its HEAD before that.
type pendingCommit struct {
	Checkout api.Checkout `json:"checkout"`
	Head     string       `json:"head"`
}

const commitIntent store.Intent[pendingCommit] = "commit"

// GuardCommit records that a Commit is about to run. A commit moves the branch before the checkout's
// index follows, and a crash between the two would leave its reverse staged. Call done afterwards.
func GuardCommit(ctx context.Context, st *store.Store, a api.Agent) (done func(), err error) {
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	var ids []string
	done = func() {
		for _, id := range ids {
			commitIntent.End(ctx, st, id)
		}
	}
	for _, c := range checkouts {
		ids = append(ids, api.NewID())
		head, err := c.Repo.Head(ctx)
		if err == nil {
			err = commitIntent.Begin(ctx, st, ids[len(ids)-1], pendingCommit{Checkout: c.Checkout, Head: head.Commit})
		}
		if err != nil {
			done()
			return nil, err
		}
	}
	return done, nil
}

// RecoverCommits brings the index in line with each commit that a crash cut short. Its git must have ended.
func RecoverCommits(ctx context.Context, st *store.Store) error {
	return commitIntent.Settle(ctx, st, catchUpIndex)
}

// catchUpIndex changes only entries that still hold the version from before the commit,
// so whatever the user has staged or committed since stays as it is.
func catchUpIndex(ctx context.Context, pending pendingCommit) error {
	repo, err := worktree.OpenCheckout(ctx, pending.Checkout)
	if err != nil {
		return err
	}
	head, err := repo.Head(ctx)
	if err != nil || head.Commit == pending.Head || head.Commit == "" {
		return err
	}
	if parent, err := repo.Resolve(ctx, head.Commit+"^"); err != nil || parent != pending.Head {
		return err
	}
	before, err := repo.Tree(ctx, pending.Head)
	if err != nil {
		return err
	}
	committed, err := repo.Changes(ctx, before, head.Commit)
	if err != nil {
		return err
	}
	staged, err := stagedEntries(ctx, repo)
	if err != nil {
		return err
	}
	behind := map[string]git.Entry{}
	for _, change := range committed {
		if staged[change.Path] == change.From {
			behind[change.Path] = change.To
		}
	}
	if len(behind) == 0 {
		return nil
	}
	return repo.SetEntries(behind).Run(ctx)
}
