package gather

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// baseKey keeps a root's merge base apart from its apply base: what the parent has, the user may not.
func baseKey(root string) string { return "parent:" + root }

// MergeBase returns what a subagent's unmerged changes in a checkout are measured from. Its Fork is the checkout's base.
func MergeBase(ctx context.Context, log *oplog.Log, agentID string, c api.Checkout, repo *git.Repo) (oplog.Base, error) {
	stored, found, err := log.Base(ctx, agentID, baseKey(c.Root), repo)
	if err != nil || found && stored.Fork == c.Base {
		return stored, err
	}
	tree, err := repo.Tree(ctx, c.Base)
	if err != nil || !found {
		return oplog.Base{Tree: tree, Fork: c.Base}, err
	}
	// An update from the base branch has moved the checkout's base, and what that brought is not the subagent's work.
	from, err := repo.Tree(ctx, stored.Fork)
	if err != nil {
		return oplog.Base{}, err
	}
	tree, err = repo.MergePreferringTheirs(ctx, from, stored.Tree, tree)
	return oplog.Base{Tree: tree, Fork: c.Base}, err
}
