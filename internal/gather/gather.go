// Package gather moves work between a subagent's worktrees and its parent's checkouts, as uncommitted edits.
//
// Both directions are measured from one merge base for each repository: the parent's files as the subagent last had
// them, and all that it has merged since. oplog stores that with each result, so nothing is merged twice, not even
// after a crash. A move happens in all roots or none, never touches an index or a branch, and can be undone.
package gather

import (
	"context"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Options is what a Gatherer works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Copies     *copies.Keeper
}

// Gatherer merges subagents and catches them up. Its methods take a subagent's ID.
type Gatherer struct{ opts Options }

// New returns a Gatherer. It keeps no state of its own.
func New(opts Options) *Gatherer { return &Gatherer{opts: opts} }

// family is a subagent and its parent, with their checkouts open.
type family struct {
	child, parent api.Agent
	links         []link
}

// link is the subagent's worktree of one repository, and the parent's checkout of it.
type link struct{ child, parent worktree.Opened }

func (g *Gatherer) open(ctx context.Context, id string) (*family, error) {
	f, err := g.read(ctx, id)
	if err != nil {
		return nil, err
	}
	if _, err := workspace.Trusted(ctx, g.opts.Store, f.child.Workspace); err != nil {
		return nil, err
	}
	if f.child, err = g.opts.Copies.Whole(ctx, f.child); err != nil {
		return nil, err
	}
	if f.parent, err = g.opts.Copies.Whole(ctx, f.parent); err != nil {
		return nil, err
	}
	children, err := worktree.OpenAll(ctx, f.child.Checkouts)
	if err != nil {
		return nil, err
	}
	parents, err := worktree.OpenAll(ctx, f.parent.Checkouts)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		i := slices.IndexFunc(parents, func(parent worktree.Opened) bool { return parent.Main.Top == child.Main.Top })
		if i < 0 {
			return nil, api.Errorf(api.CodeRefused, "The parent %q does not work in %s, so nothing was changed. Apply the subagent to your main checkout instead.", f.parent.Title, child.Root)
		}
		if child.Repo.Top != parents[i].Repo.Top {
			f.links = append(f.links, link{child: child, parent: parents[i]})
		}
	}
	return f, nil
}

// read returns the two agents as they are stored, if work can move between them.
func (g *Gatherer) read(ctx context.Context, id string) (*family, error) {
	state, err := g.opts.Agents.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	child := state.Agent
	switch {
	case child.Parent == nil:
		return nil, api.Errorf(api.CodeRefused, "%q is not a subagent, so it has no parent to merge with. Bring its work home with `spinney apply %[2]s` or `spinney land %[2]s`.", child.Title, child.ID)
	case child.Shares():
		return nil, api.Errorf(api.CodeRefused, "The subagent %q works in its parent's checkout, so its changes are already there.", child.Title)
	case child.Promotion != nil:
		return nil, api.Errorf(api.CodeRefused, "The subagent %q is promoted, so nothing was changed. Demote it with `spinney demote %s`, and try again.", child.Title, child.ID)
	}
	if state, err = g.opts.Agents.Get(ctx, *child.Parent); err != nil {
		return nil, err
	}
	for _, a := range []api.Agent{child, state.Agent} {
		if a.Discarded != nil {
			return nil, api.Errorf(api.CodeRefused, "The worktree of %q was discarded, so nothing was changed. Restore it in the window, or run `spinney restore %s`.", a.Title, a.ID)
		}
	}
	return &family{child: child, parent: state.Agent}, nil
}

// reread runs under the lock, which a move, a discard or a catch-up may have won.
func (g *Gatherer) reread(ctx context.Context, f *family) error {
	now, err := g.read(ctx, f.child.ID)
	if err != nil {
		return err
	}
	samePlace := func(a, b api.Checkout) bool { return a.Path == b.Path && a.Kind == b.Kind }
	if !slices.EqualFunc(now.child.Checkouts, f.child.Checkouts, samePlace) || !slices.EqualFunc(now.parent.Checkouts, f.parent.Checkouts, samePlace) {
		return api.Errorf(api.CodeBusy, "The subagent or its parent was moved at the same moment, so nothing was changed. Try again.")
	}
	f.child, f.parent = now.child, now.parent
	for i, l := range f.links {
		f.links[i].child.Checkout = f.child.Checkouts[f.indexOf(l)].Here()
	}
	return g.requireNoTenant(ctx, f)
}

// requireNoTenant keeps another agent's files from passing for those of a parent in the main checkout.
func (g *Gatherer) requireNoTenant(ctx context.Context, f *family) error {
	promoted, err := store.Get(ctx, g.opts.Store, (*store.Tx).PromotedAgents)
	for _, tenant := range promoted {
		for _, taken := range tenant.Checkouts {
			top, _ := git.FindTop(taken.Root) // one that is gone matches no checkout
			if tenant.ID != f.parent.ID && slices.ContainsFunc(f.links, func(l link) bool { return l.parent.Repo.Top == top }) && !sharesWith(f.parent, tenant) {
				return api.Errorf(api.CodeRefused,
					"The agent %q is promoted in %s, where the parent works, so nothing was changed. Demote it with `spinney demote %s`, and try again.", tenant.Title, top, tenant.ID)
			}
		}
	}
	return err
}

func sharesWith(a, parent api.Agent) bool {
	return a.Shares() && *a.Parent == parent.ID
}

func (f *family) indexOf(l link) int {
	return slices.IndexFunc(f.child.Checkouts, func(c api.Checkout) bool { return c.Root == l.child.Root })
}

// refresh and settle only tidy the sidebar after work that is done, so their failure is not the caller's.
func (g *Gatherer) refresh(ctx context.Context, id string) {
	if _, err := g.opts.Agents.Refresh(context.WithoutCancel(ctx), id); err != nil {
		slog.Error("cannot refresh an agent's changes", "agent", id, "error", err)
	}
}

func (g *Gatherer) settle(ctx context.Context, id string, settled bool) {
	update := api.UpdateAgent{Settled: &settled}
	if settled {
		update.Unread = new(false)
	}
	if _, err := g.opts.Agents.Update(context.WithoutCancel(ctx), id, update); err != nil {
		slog.Error("cannot mark an agent", "agent", id, "error", err)
	}
}
