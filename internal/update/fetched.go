package update

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
)

// Fetched is a remote's branch, to merge in place of the base branch.
type Fetched struct {
	Name, Commit string
	// Base is set if that is the remote's copy of the agent's own branch, whose commits then count as the agent's work.
	// It is the tip of the branch that they are meant for.
	Base string
}

// RunFetched is Run for the roots that from has.
func RunFetched(ctx context.Context, log *oplog.Log, agents integrate.Agents, a api.Agent, from map[string]Fetched, manner Manner) (Result, error) {
	return run(ctx, log, agents, a, from, manner)
}

// ownBranch reports whether what is merged is more of the agent's own branch.
func (r *root) ownBranch() bool { return r.fetched != nil && r.fetched.Base != "" }

// mergeOwn merges more of the agent's own branch. Its base moves only as far as someone has merged the base branch into that.
func (m *merge) mergeOwn(ctx context.Context, files string) (err error) {
	if m.nextBase, err = m.Repo.Tree(ctx, m.Base); err != nil {
		return err
	}
	m.baseFrom, m.baseTo = m.start(), m.start()
	taken, err := m.Repo.MergeBase(ctx, m.tip, m.fetched.Base)
	if err != nil {
		return err
	}
	if taken != "" {
		shared, err := m.Repo.MergeBase(ctx, m.start(), taken)
		if err != nil {
			return err
		}
		if shared != "" && shared != taken {
			m.baseFrom, m.baseTo = shared, taken
			if m.nextBase, m.replaced, err = m.follow(ctx, m.nextBase, shared, taken); err != nil {
				return err
			}
		}
	}
	fork, err := m.Repo.Tree(ctx, m.fork)
	if err != nil {
		return err
	}
	tip, err := m.Repo.Tree(ctx, m.tip)
	if err != nil {
		return err
	}
	if files, err = m.WithNestedOf(ctx, files, fork); err != nil {
		return err
	}
	m.files, err = integrate.MergeBranch(ctx, m.agent, m.Opened, fork, tip, files)
	return err
}
