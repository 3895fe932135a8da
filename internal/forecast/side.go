package forecast

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

// side is one party to trial merges: an agent's files in a repository, or a base branch's.
type side struct {
	member
	branch string // set in place of member

	files  string // a tree
	ground string // the tree that its own changes are measured from
	// applied is the ground with all that the user has taken by applying.
	applied  string
	own      *changes
	narrowed bool // own leaves out some of what differs from the ground
	// base is the agent's base branch, if that has moved on without it.
	base *side
}

// measured is the part of a side that costs runs of git, and that an edit does not change.
type measured struct {
	key             string
	ground, applied string
	// The trees of the base branch's tip, and of the last commit that the agent shares with it. Empty if they are one.
	tip, shared string
}

func (r *repository) sideOf(ctx context.Context, m member) (s *side, err error) {
	s = &side{member: m, files: m.checkout.Changes.Tree}
	if isUsers(m.agent, m.checkout) && m.agent.Settled {
		s.own = &changes{}
		return s, nil
	}
	known, err := r.measure(ctx, m)
	if err != nil {
		return nil, err
	}
	s.ground, s.applied = known.ground, known.applied
	if s.own, err = r.changesBetween(ctx, s.ground, s.files); err != nil {
		return nil, err
	}
	if isUsers(m.agent, m.checkout) {
		return s, r.narrowToUncommitted(ctx, s)
	}
	if known.tip != known.shared {
		s.base = &side{branch: m.checkout.BaseBranch, files: known.tip, ground: known.shared}
		s.base.own, err = r.changesBetween(ctx, known.shared, known.tip)
	}
	return s, err
}

func (r *repository) measure(ctx context.Context, m member) (found measured, err error) {
	c, tip := m.checkout, ""
	if c.BaseBranch != "" && !isUsers(m.agent, c) {
		if tip, err = r.git.Branch(ctx, c.BaseBranch); err != nil {
			return found, err
		}
	}
	found.key = fmt.Sprintln(c.Kind, c.Base, c.Start, c.Changes.Head, tip)
	if known := r.sides[m.agent.ID]; known.key == found.key {
		return known, nil
	}
	if isUsers(m.agent, c) {
		found.ground, err = r.git.Tree(ctx, c.Base)
		found.applied = found.ground
	} else {
		err = r.measureWorktree(ctx, m, tip, &found)
	}
	if err == nil {
		r.sides[m.agent.ID] = found
	}
	return found, err
}

func (r *repository) measureWorktree(ctx context.Context, m member, tip string, found *measured) error {
	grounds, err := integrate.GroundsOf(ctx, r.opts.Operations, m.agent, m.checkout, r.git)
	if err != nil {
		return err
	}
	found.ground, found.applied = grounds.Own, grounds.Applied
	if m.agent.Parent != nil { // what it has merged is its parent's to answer for
		base, err := gather.MergeBase(ctx, r.opts.Operations, m.agent.ID, m.checkout, r.git)
		if err != nil {
			return err
		}
		found.ground = base.Tree
	}
	if tip == "" || tip == grounds.Fork {
		return nil
	}
	shared, err := r.git.MergeBase(ctx, grounds.Fork, tip)
	if err != nil || shared == "" {
		return err
	}
	if found.shared, err = r.git.Tree(ctx, shared); err != nil {
		return err
	}
	if found.tip, err = r.git.Tree(ctx, tip); err != nil || m.agent.Parent != nil {
		return err
	}
	footing, err := update.FootingOf(ctx, m.agent, worktree.Opened{Checkout: m.checkout, Repo: r.git}, m.checkout.Changes.Head, tip)
	if footing.Landed {
		found.ground = footing.Tree
	}
	return err
}

// answersFor is false where the files of an agent in the main checkout hold only the user's own edits.
func (s *side) answersFor(path string) bool {
	return !s.narrowed || s.own.paths[path] || s.own.folders[path]
}

// narrowToUncommitted keeps an agent in the main checkout from answering for all that the user does there after it.
func (r *repository) narrowToUncommitted(ctx context.Context, s *side) error {
	if s.narrowed = true; !s.agent.InTurn() {
		turn, err := store.Get(ctx, r.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(s.agent.ID) })
		if err != nil || turn == nil {
			return err
		}
		if last, _ := review.CheckpointOf(*turn, s.checkout.Root); last.After != "" {
			inTurns, err := r.changesBetween(ctx, s.ground, last.After)
			if err != nil {
				return err
			}
			s.own = s.own.sharedWith(inTurns)
		}
	}
	head := s.checkout.Changes.Head
	if s.checkout.Branch != "" { // no survey follows a commit that the user makes
		var err error
		if head, err = r.git.Branch(ctx, s.checkout.Branch); err != nil {
			return err
		}
	}
	if head == "" {
		return nil
	}
	uncommitted, err := r.changesBetween(ctx, head, s.files)
	if err == nil {
		s.own = s.own.sharedWith(uncommitted)
	}
	return err
}
