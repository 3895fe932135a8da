package integrate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// handedPaths is what a resolve remembers of one root: the paths whose base it made the user's version.
type handedPaths struct {
	Root  string       `json:"root"`
	Base  string       `json:"base"` // the tree before that
	Paths []oplog.Name `json:"paths"`
}

// Rewound describes a rewind of one checkout.
type Rewound struct {
	worktree.Opened
	Head     string   // the commit that was checked out at the checkpoint
	Resolves []string // the operations whose work it takes back, newest first
}

// FollowRewind plans the apply base for after a rewind. What reached the agent from the user since the checkpoint, through
// a resolve or in their commits, leaves the base with it. Otherwise the next apply would remove that from their checkout too.
func FollowRewind(ctx context.Context, log *oplog.Log, a api.Agent, target *oplog.Checkout, r Rewound) error {
	if r.Kind != api.CheckoutWorktree && a.Promotion == nil || len(r.Resolves) == 0 && r.Head == target.Snapshot.Head {
		return nil
	}
	m := &merge{Opened: r.Opened, agent: a}
	userHead, err := m.userHead(ctx)
	if err != nil {
		return err
	}
	if err := m.findBase(ctx, log, userHead, target.Snapshot.Head); err != nil {
		return err
	}
	next := m.base
	for _, id := range r.Resolves {
		var roots []handedPaths
		err := log.Details(ctx, id, &roots)
		if _, keptNone := errors.AsType[*json.SyntaxError](err); err != nil && !keptNone { // an older Spinney kept none
			return err
		}
		if i := slices.IndexFunc(roots, func(handed handedPaths) bool { return handed.Root == m.Root }); i >= 0 {
			if next, err = m.takeBack(ctx, next, roots[i]); err != nil {
				return err
			}
		}
	}
	forkThen, err := m.findFork(ctx, userHead, r.Head)
	if err != nil {
		return err
	}
	// Fork stays, because HEAD does: the next apply must not follow those commits again.
	if next.Tree, err = m.follow(ctx, next.Tree, next.Fork, forkThen); err == nil && next.Tree != m.base.Tree {
		target.MoveBase(m.Root, m.base, next)
	}
	return err
}

// userHead is the commit that the user works on, which is not the main checkout's while the agent is promoted.
func (m *merge) userHead(ctx context.Context) (string, error) {
	if m.agent.Promotion == nil {
		head, err := m.Main.Head(ctx)
		return head.Commit, err
	}
	for _, promoted := range m.agent.Promotion.Roots {
		if promoted.Root == m.Root && promoted.UserBranch != "" {
			return m.Main.Branch(ctx, promoted.UserBranch)
		}
	}
	return "", nil
}

func (m *merge) takeBack(ctx context.Context, base oplog.Base, handed handedPaths) (oplog.Base, error) {
	tree, err := m.Main.Resolve(ctx, handed.Base+"^{tree}")
	if err != nil {
		return base, err
	}
	if tree == "" {
		tree = base.Fork // older still, so a conflict comes back all the same
	}
	before, err := m.Main.Entries(ctx, tree)
	if err != nil {
		return base, err
	}
	entries := map[string]git.Entry{}
	for _, path := range handed.Paths {
		entries[string(path)] = before[string(path)]
	}
	base.Contested = slices.DeleteFunc(slices.Clone(base.Contested), func(c oplog.Contested) bool { return slices.Contains(handed.Paths, c.Path) })
	base.Tree, err = m.Main.EditTree(ctx, base.Tree, entries)
	return base, err
}
