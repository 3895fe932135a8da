package handoff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

// leaving is a move into new worktrees, being planned.
type leaving struct {
	Mover
	request api.Move
	opened  []worktree.Opened

	draft *oplog.Draft
	agent api.Agent
	made  *worktree.Set
	rec   record
}

func (m Mover) leave(ctx context.Context, a api.Agent, request api.Move, undoes string) (*api.Operation, error) {
	opened, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	l := &leaving{Mover: m, request: request, opened: opened}
	op, err := m.run(ctx, a, opened, oplog.Spec{Undoes: undoes}, func(d *oplog.Draft, now api.Agent) error {
		l.draft, l.agent = d, now
		return l.plan(ctx)
	})
	if l.draft == nil || l.mayStand(ctx, err) {
		return op, err
	}
	if err != nil && l.made != nil {
		err = errors.Join(err, l.made.Remove(ctx))
	}
	claimIntent.End(ctx, m.Store, l.draft.ID())
	return op, err
}

// mayStand reports whether an operation that failed is still open, and so may yet be finished.
func (l *leaving) mayStand(ctx context.Context, failure error) bool {
	if failure == nil {
		return false
	}
	abandoned, err := abandoned(context.WithoutCancel(ctx), l.Operations, l.draft.ID())
	return err != nil || !abandoned
}

func (l *leaving) plan(ctx context.Context) error {
	history, err := l.historyOf(ctx, l.agent)
	if err != nil {
		return err
	}
	var separations []*separation
	for i, c := range l.opened {
		s, err := separate(ctx, l.draft.Checkouts[i], c, history)
		if err != nil {
			return err
		}
		separations = append(separations, s)
	}
	if err := l.makeWorktrees(ctx); err != nil {
		return err
	}
	l.rec = record{InMain: l.agent.Checkouts, InWorktrees: slices.Clone(l.agent.Checkouts)}
	for i, s := range separations {
		if err := l.planRepository(ctx, l.opened[i], l.draft.Checkouts[i], s); err != nil {
			return err
		}
	}
	l.draft.Touched("Made %s, on the branch %s.", l.made.Folder(), l.rec.Repositories[0].Branch.Branch)
	place(l.draft, l.agent, l.rec.InWorktrees, fmt.Sprintf(
		"This agent moved to a worktree at %s, and took its uncommitted changes out of the main checkout. Commits and ignored files stay there.", l.made.Folder()))
	return l.draft.Remember(l.rec)
}

func (l *leaving) makeWorktrees(ctx context.Context) (err error) {
	var sources []worktree.Source
	for _, main := range l.draft.Checkouts {
		sources = append(sources, worktree.Source{Repo: main.Repo, Changes: &main.Snapshot})
	}
	var notIsolated []string
	for _, c := range l.agent.Checkouts {
		if c.NotIsolated {
			notIsolated = append(notIsolated, c.Root)
		}
	}
	options := worktree.Options{Home: l.Agents.WorktreeDir(), Name: l.request.WorktreeName, Title: l.agent.Title}
	if len(l.agent.Checkouts) > 1 {
		workspace, err := store.Get(ctx, l.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(l.agent.Workspace) })
		if err != nil {
			return err
		}
		options.Workspace = workspace.Name
	}
	options.Announce = func(claim worktree.Claim) error {
		return claimIntent.Begin(ctx, l.Store, l.draft.ID(), claimed{Operation: l.draft.ID(), Claim: claim})
	}
	l.made, err = worktree.CreateSet(ctx, sources, notIsolated, options)
	return err
}

func (l *leaving) planRepository(ctx context.Context, c worktree.Opened, main *oplog.Checkout, s *separation) error {
	made := l.made.Of(c.Main)
	if err := copyAsItIs(ctx, main, made, s.tree); err != nil {
		return err
	}
	skipped, err := snapshot.LeftOut(ctx, c.Main, main.Snapshot)
	if err != nil {
		return err
	}
	for _, skip := range c.WithoutNested(skipped) {
		l.draft.Warn("%q stays in %s, and was not copied. %s", skip.Path, c.Main.Top, skip.Reason)
	}
	for _, warning := range s.warnings() {
		l.draft.Warn("%s", warning)
	}
	if err := main.WriteTree(ctx, main.Snapshot.Tree, s.tree); err != nil {
		return err
	}
	staging, err := restage(ctx, l.draft, main, s.staging())
	if err != nil {
		return err
	}
	l.rec.Repositories = append(l.rec.Repositories, repository{Branch: git.Head{Branch: made.Branch, Commit: made.Base}, Staging: staging})
	return l.planCheckouts(ctx, c, main, made, s.tree)
}

// planCheckouts measures the agent from what the main checkout will hold, so that diff and apply show only what it took.
func (l *leaving) planCheckouts(ctx context.Context, c worktree.Opened, main *oplog.Checkout, made *worktree.Worktree, left string) error {
	base, err := c.Main.CommitTree(ctx, left, "Spinney: the user's uncommitted changes", made.Base)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(l.agent.Checkouts, func(other api.Checkout) bool { return other.Root == c.Root })
	l.draft.MoveRef(c.Main, fmt.Sprintf("%sagents/%s/%d/moves/%s", snapshot.RefPrefix, l.agent.ID, first, l.draft.ID()), "", base)
	if earlier, found, err := main.Base(ctx, c.Root); err != nil {
		return err
	} else if found { // from a stay in another worktree
		main.MoveBase(c.Root, earlier, oplog.Base{Tree: left, Fork: made.Base})
	}
	committed, err := c.Main.Tree(ctx, made.Base)
	if err != nil {
		return err
	}
	for i, old := range l.agent.Checkouts {
		if old.NotIsolated || worktree.First(l.agent.Checkouts, i) != first {
			continue
		}
		main.KeepFolder(old.Root)
		checkout, err := made.Checkout(old.Root)
		if err != nil {
			return err
		}
		if left != committed {
			checkout.Start, checkout.Base = made.Base, base
		}
		if checkout.Setup = api.SetupDueAll; l.request.SkipSetup {
			checkout.Setup = api.SetupDueFiles
		}
		checkout.Changes = old.Changes
		l.rec.InWorktrees[i] = checkout
	}
	return nil
}
