package update

import (
	"context"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
)

// merge is the update of one root. The agent's changes run from its base to its files: the base moves
// along with the base branch, and those changes are then made again on top of it.
type merge struct {
	*root
	target *oplog.Checkout

	// The base moves from one commit of the base branch to another.
	baseFrom, baseTo string
	applyBase        oplog.Base
	nextBase         string   // a tree: baseTo's, with whatever else of the user's the worktree started with
	replaced         []string // the paths of those that gave way to the base branch
	files            integrate.BranchMerge
}

func (r *root) merge(ctx context.Context, log *oplog.Log, files string) (m *merge, err error) {
	m = &merge{root: r, baseFrom: r.fork, baseTo: r.tip}
	if files, err = WithSubmodulesCaughtUp(ctx, r.Repo, r.head.Commit, files); err != nil {
		return nil, err
	}
	if m.applyBase, err = integrate.ApplyBase(ctx, log, r.agent, r.Opened, r.head.Commit, files); err != nil {
		return nil, err
	}
	if r.ownBranch() {
		return m, m.mergeOwn(ctx, files)
	}
	base, shared, err := m.baseNow(ctx)
	if err != nil {
		return nil, err
	}
	if m.nextBase, m.replaced, err = m.follow(ctx, base, shared, r.tip); err != nil {
		return nil, err
	}
	footing, err := FootingOf(ctx, r.agent, r.Opened, r.head.Commit, r.tip)
	if err != nil {
		return nil, err
	}
	if footing.Landed { // or what has landed would conflict with whatever the agent went on to do to the same lines
		base = footing.Tree
	} else if base, err = m.withApplied(ctx, base); err != nil {
		return nil, err
	}
	// A submodule that is a root is merged by itself, so the commits that the two sides record of it are no conflict.
	if files, err = r.WithNestedOf(ctx, files, base); err != nil {
		return nil, err
	}
	m.files, err = integrate.MergeBranch(ctx, r.agent, r.Opened, base, m.nextBase, files)
	return m, err
}

// WithSubmodulesCaughtUp keeps a submodule that an earlier update left behind from counting as the agent's change.
func WithSubmodulesCaughtUp(ctx context.Context, repo *git.Repo, head, files string) (string, error) {
	uncommitted, err := repo.Changes(ctx, head, files)
	if err != nil {
		return "", err
	}
	lagging, err := review.LaggingSubmodules(ctx, repo, head, uncommitted)
	if err != nil {
		return "", err
	}
	return repo.EditTree(ctx, files, lagging)
}

// follow makes in tree the changes that lead from one commit of the base branch to another. It also returns the paths where they clashed, and won.
func (m *merge) follow(ctx context.Context, tree, fromCommit, toCommit string) (followed string, clashed []string, err error) {
	from, err := m.Repo.Tree(ctx, fromCommit)
	if err != nil {
		return "", nil, err
	}
	to, err := m.Repo.Tree(ctx, toCommit)
	if err != nil {
		return "", nil, err
	}
	merged, err := integrate.MergeBranch(ctx, m.agent, m.Opened, from, to, tree)
	if err != nil {
		return "", nil, err
	}
	followed, err = merged.PreferringBranch(ctx)
	return followed, merged.Paths(), err
}

// baseNow returns the base's tree, with the commits that the agent has itself taken from the base branch, and the newest of that branch's commits in it.
func (m *merge) baseNow(ctx context.Context) (tree, shared string, err error) {
	if tree, err = m.Repo.Tree(ctx, m.Base); err != nil || m.fork == m.start() {
		return tree, m.fork, err
	}
	switch shared, err = m.Repo.MergeBase(ctx, m.start(), m.fork); {
	case err != nil:
		return "", "", err
	case shared == "": // both branches were rebuilt on other history
		shared = m.start()
	}
	// The agent may have gone back to before its start.
	if shared == m.fork {
		shared, err = m.Repo.MergeBase(ctx, m.start(), m.tip)
		return tree, shared, err
	}
	tree, _, err = m.follow(ctx, tree, shared, m.fork)
	return tree, m.fork, err
}

// withApplied adds to base each applied file that the user has since committed, just as it was, to the base branch.
// Otherwise that would conflict with whatever the agent went on to do to the same lines.
func (m *merge) withApplied(ctx context.Context, base string) (string, error) {
	applied, err := m.Repo.Changes(ctx, base, m.applyBase.Tree)
	if err != nil || len(applied) == 0 {
		return base, err
	}
	differing, err := m.Repo.ChangesByPath(ctx, m.applyBase.Tree, m.nextBase)
	if err != nil {
		return "", err
	}
	landed := map[string]git.Entry{}
	for _, change := range applied {
		if _, differs := differing[change.Path]; !differs {
			landed[change.Path] = change.To
		}
	}
	return m.Repo.EditTree(ctx, base, landed)
}
