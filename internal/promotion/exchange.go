package promotion

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// exchange is some agents leaving main checkouts, and others arriving.
type exchange struct {
	Promoter
	request           request
	arriving, leaving []*mover
	warnings          []string // from before there is a draft
}

// mover is an agent that arrives or leaves.
type mover struct {
	api.Agent
	// home is its checkouts as they are when it is not promoted, and pairs are those opened.
	home  []api.Checkout
	pairs []worktree.Opened
}

func newMover(agent api.Agent) *mover {
	m := &mover{Agent: agent, home: slices.Clone(agent.Checkouts)}
	for i, c := range m.home {
		if root, ok := promotedRoot(agent, c.Root); ok {
			m.home[i].Kind, m.home[i].Path = api.CheckoutWorktree, root.Worktree
		}
	}
	return m
}

func promotedRoot(agent api.Agent, root string) (api.PromotedRoot, bool) {
	if agent.Promotion != nil {
		for _, promoted := range agent.Promotion.Roots {
			if promoted.Root == root {
				return promoted, true
			}
		}
	}
	return api.PromotedRoot{}, false
}

func (x *exchange) movers() []*mover { return slices.Concat(x.leaving, x.arriving) }

func (x *exchange) moves(id string) bool {
	return slices.ContainsFunc(x.movers(), func(m *mover) bool { return m.ID == id })
}

// prepare finds who moves, and makes the refusals that need no git. It changes nothing.
func (p Promoter) prepare(ctx context.Context, r request) (*exchange, error) {
	x := &exchange{Promoter: p, request: r}
	err := p.Store.Read(ctx, func(tx *store.Tx) error {
		if err := x.findMovers(tx); err != nil {
			return err
		}
		return x.requireNoOneWorking(tx)
	})
	if err != nil {
		return nil, err
	}
	for _, m := range x.movers() {
		if _, err := workspace.Trusted(ctx, p.Store, m.Workspace); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (x *exchange) findMovers(tx *store.Tx) error {
	for _, id := range x.request.leaving {
		agent, err := tx.Agent(id)
		if err != nil {
			return err
		}
		if agent.Promotion == nil {
			return api.Errorf(api.CodeRefused, "The agent %q is not promoted, so there is nothing to demote.", agent.Title)
		}
		x.leaving = append(x.leaving, newMover(agent))
	}
	for _, id := range x.request.arriving {
		agent, err := tx.Agent(id)
		if err == nil {
			err = mayArrive(agent)
		}
		if err != nil {
			return err
		}
		x.arriving = append(x.arriving, newMover(agent))
	}
	promoted, err := tx.PromotedAgents()
	for _, agent := range promoted {
		if !x.moves(agent.ID) && sharedTop(agent, x.arriving) != "" {
			x.leaving = append(x.leaving, newMover(agent))
		}
	}
	return err
}

func mayArrive(agent api.Agent) error {
	switch {
	case agent.Moving != nil:
		return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Wait for that or call it off, and try again.", agent.Title, agent.Moving.To)
	case agent.Remote != nil:
		return api.Errorf(api.CodeRefused,
			"The agent %q runs on %s, and only one on this machine can work in your main checkout. Bring it here with Move to local or `spinney move %s --to local`, and then promote it. Apply works from where it is.",
			agent.Title, agent.Host, agent.ID)
	case agent.Promotion != nil:
		return api.Errorf(api.CodeRefused, "The agent %q is already promoted.", agent.Title)
	case agent.Discarded != nil:
		return api.Errorf(api.CodeRefused, "The worktree of %q was discarded. Restore it, and try again.", agent.Title)
	case !slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Kind == api.CheckoutWorktree }):
		return api.Errorf(api.CodeRefused, "The agent %q has no worktree. It works in your main checkout already.", agent.Title)
	}
	return nil
}

// requireNoOneWorking spares only the agents that were named: a promoted one is not interrupted to make room for another.
func (x *exchange) requireNoOneWorking(tx *store.Tx) error {
	working, err := tx.AgentsInTurn()
	for _, agent := range working {
		named := slices.Contains(x.request.arriving, agent.ID) || slices.Contains(x.request.leaving, agent.ID)
		if top := sharedTop(agent, x.movers()); top != "" && !named {
			return api.Errorf(api.CodeBusy, "The agent %q is working in %s, so nothing was changed. Wait for it or stop it, then try again.", agent.Title, top)
		}
	}
	return err
}

// sharedTop returns a main checkout that an agent works in and one of the movers needs, or "".
func sharedTop(agent api.Agent, movers []*mover) string {
	var needed []string
	for _, m := range movers {
		needed = append(needed, mainTops(m.home, api.CheckoutWorktree)...)
	}
	for _, top := range mainTops(agent.Checkouts, api.CheckoutMain) {
		if slices.Contains(needed, top) {
			return top
		}
	}
	return ""
}

func mainTops(checkouts []api.Checkout, kind api.CheckoutKind) (tops []string) {
	for _, c := range checkouts {
		if top, err := git.FindTop(c.Root); err == nil && c.Kind == kind && !c.NotIsolated {
			tops = append(tops, top)
		}
	}
	return tops
}

// open also refuses a rebase in progress, so that no turn is stopped for an operation that cannot happen.
func (x *exchange) open(ctx context.Context) (err error) {
	for _, m := range x.movers() {
		if m.pairs, err = worktree.OpenAll(ctx, m.home); err != nil {
			return err
		}
	}
	for _, repo := range x.repos() {
		if err := repo.RequireSettled(); err != nil {
			return err
		}
	}
	return nil
}

// repos lists each checkout once.
func (x *exchange) repos() (repos []*git.Repo) {
	for _, m := range x.movers() {
		for _, pair := range m.pairs {
			for _, repo := range []*git.Repo{pair.Repo, pair.Main} {
				if !slices.ContainsFunc(repos, func(r *git.Repo) bool { return r.Top == repo.Top }) {
					repos = append(repos, repo)
				}
			}
		}
	}
	return repos
}

// requireUnchanged runs under the lock, which another operation may have had first.
func (x *exchange) requireUnchanged(ctx context.Context) error {
	again, err := x.prepare(ctx, x.request)
	if err != nil {
		return err
	}
	same := slices.EqualFunc(x.movers(), again.movers(), func(a, b *mover) bool {
		return a.ID == b.ID && (a.Promotion == nil || a.Promotion.Operation == b.Promotion.Operation) &&
			slices.EqualFunc(a.home, b.home, func(c, d api.Checkout) bool { return c.Path == d.Path })
	})
	if !same {
		return api.Errorf(api.CodeBusy, "Nothing was changed, because another operation moved an agent at the same moment. Try again.")
	}
	for i, m := range x.movers() {
		m.Agent, m.home = again.movers()[i].Agent, again.movers()[i].home
	}
	return nil
}
