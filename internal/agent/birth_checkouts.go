package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// origin is where one checkout of a new agent starts, when that is taken from another agent.
type origin struct {
	// base is a commit of the files, and head the commit that is checked out under them.
	base, head, tree, baseBranch string
}

// start is a checkout's Start.
func (o origin) start() string {
	if o.base == o.head {
		return ""
	}
	return o.head
}

// findOrigins reads what a subagent or a candidate starts from, for each root that stands for a repository.
func (p *preparation) findOrigins(ctx context.Context) error {
	from, read := p.like, p.startOf
	if from == nil && p.above == nil {
		return nil
	}
	if from == nil {
		from, read = &p.above[0], p.filesOf
		leave, err := p.m.admission.look(ctx, p.agent.Title, topsOf(*from)) // so that it never starts from half of a merge
		if err != nil {
			return err
		}
		defer leave()
	}
	if !slices.EqualFunc(from.Checkouts, p.agent.Checkouts, func(a, b api.Checkout) bool { return a.Root == b.Root && a.NotIsolated == b.NotIsolated }) {
		return api.Errorf(api.CodeRefused, "The workspace's roots are no longer those that %q started with, so nothing can start from its files. Start a new agent.", from.Title)
	}
	p.origins = make([]origin, len(p.repos))
	for i, repo := range p.repos {
		if repo == nil {
			continue
		}
		found, err := read(ctx, repo, from.Checkouts[i])
		if err != nil {
			return err
		}
		found.baseBranch = from.Checkouts[i].BaseBranch
		p.origins[i] = found
	}
	return nil
}

func (p *preparation) startOf(ctx context.Context, main *git.Repo, c api.Checkout) (found origin, err error) {
	if c.Kind != api.CheckoutWorktree {
		return found, api.Errorf(api.CodeRefused, "%q works in the main checkout, so it has no starting point to share.", p.like.Title)
	}
	found.base, found.head = c.Base, cmp.Or(c.Start, c.Base)
	found.tree, err = main.Tree(ctx, c.Base)
	return found, err
}

func (p *preparation) filesOf(ctx context.Context, _ *git.Repo, c api.Checkout) (found origin, err error) {
	repo, err := worktree.OpenCheckout(ctx, c.Here())
	if err != nil {
		return found, err
	}
	files, err := snapshot.Take(ctx, repo)
	if err != nil {
		return found, err
	}
	if !p.birth.Shared {
		if err := p.warnOfLeftOut(ctx, repo, files); err != nil {
			return found, err
		}
	}
	found = origin{base: files.Head, head: files.Head, tree: files.Tree}
	if files.Head != "" {
		if committed, err := repo.Tree(ctx, files.Head); err != nil || committed == files.Tree {
			return found, err
		}
	}
	found.base, err = repo.CommitTree(ctx, files.Tree, "Spinney: the parent's files", files.Head)
	return found, err
}

func (p *preparation) warnOfLeftOut(ctx context.Context, repo *git.Repo, files snapshot.Snapshot) error {
	if err := repo.RequireSettled(); err != nil { // the files may hold git's conflict markers
		return err
	}
	skipped, err := snapshot.LeftOut(ctx, repo, files)
	for _, skip := range skipped {
		if !slices.Contains(topsOf(p.above[0]), repo.Abs(skip.Path)) {
			p.warn("Its parent's %q was not copied into its worktree. %s", skip.Path, skip.Reason)
		}
	}
	return err
}

// sourcesFromOrigins says how to make the worktrees that start from other agents' files.
func (p *preparation) sourcesFromOrigins() (sources []worktree.Source) {
	for i, repo := range p.repos {
		if repo == nil {
			continue
		}
		from := p.origins[i]
		source := worktree.Source{Repo: repo, Base: from.head}
		if from.start() != "" {
			source.Changes = &snapshot.Snapshot{Head: from.head, Tree: from.tree}
		}
		sources = append(sources, source)
	}
	return sources
}

// measureFromOrigin keeps the base under a ref, since the other agent may rewrite or lose it.
func (p *preparation) measureFromOrigin(ctx context.Context, checkout *api.Checkout, i, first int) error {
	from := p.origins[first]
	checkout.Base, checkout.Start, checkout.BaseBranch = from.base, from.start(), from.baseBranch
	if first != i {
		return nil
	}
	return p.keepBase(ctx, i, from.base)
}

// placeWithParent measures a shared subagent from the files as it finds them.
func (p *preparation) placeWithParent(ctx context.Context, i, first int) error {
	parents := p.above[0].Checkouts[i]
	if parents.Kind == api.CheckoutMain {
		return p.placeInMain(ctx, i, first)
	}
	checkout := &p.agent.Checkouts[i]
	*checkout = lodgedIn(*checkout, parents)
	return p.measureFromOrigin(ctx, checkout, i, first)
}

// lodgedIn puts a shared subagent's checkout where its parent's is.
func lodgedIn(own, parents api.Checkout) api.Checkout {
	own.Path, own.Kind, own.Branch, own.Port = parents.Path, parents.Kind, parents.Branch, parents.Port
	return own
}
