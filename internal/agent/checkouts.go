package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

const worktreeIntent store.Intent[worktree.Claim] = "worktree"

// preparation makes a new agent's checkouts, and can take them back until the agent exists.
type preparation struct {
	store     *store.Store
	agentID   string
	kind      api.CheckoutKind
	options   worktree.Options
	checkouts []api.Checkout
	made      []*worktree.Worktree
	claims    []string
}

func (p *preparation) add(ctx context.Context, root string) error {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return err
	}
	if p.kind == api.CheckoutMain {
		return p.addMain(ctx, repo, root)
	}
	return p.addWorktree(ctx, repo, root)
}

// addMain measures from a snapshot, so that the user's earlier edits do not count as the agent's.
func (p *preparation) addMain(ctx context.Context, repo *git.Repo, root string) error {
	head, err := repo.Head(ctx)
	if err != nil {
		return err
	}
	start, err := snapshot.Save(ctx, repo, refsOf(p.agentID, len(p.checkouts))+"/base")
	if err != nil {
		return err
	}
	p.checkouts = append(p.checkouts, api.Checkout{
		Root: root, Path: root, Kind: api.CheckoutMain, Branch: head.Branch, Base: start.Commit, BaseBranch: head.Branch,
	})
	return nil
}

func (p *preparation) addWorktree(ctx context.Context, repo *git.Repo, root string) error {
	options := p.options
	options.Announce = func(claim worktree.Claim) error {
		p.claims = append(p.claims, api.NewID())
		return worktreeIntent.Begin(ctx, p.store, p.claims[len(p.claims)-1], claim)
	}
	made, err := worktree.Create(ctx, repo, options)
	if err != nil {
		return err
	}
	p.made = append(p.made, made)
	checkout, err := made.Checkout(root)
	p.checkouts = append(p.checkouts, checkout)
	return err
}

// handOver makes the worktrees the agent's, in the transaction that creates it.
func (p *preparation) handOver(tx *store.Tx) (err error) {
	for _, id := range p.claims {
		err = errors.Join(err, worktreeIntent.EndIn(tx, id))
	}
	return err
}

// abandon returns cause, with anything that went wrong in taking the worktrees back.
func (p *preparation) abandon(ctx context.Context, cause error) error {
	ctx = context.WithoutCancel(ctx)
	for _, made := range p.made {
		cause = errors.Join(cause, made.Abandon(ctx))
	}
	for _, id := range p.claims {
		worktreeIntent.End(ctx, p.store, id)
	}
	return cause
}

// refsOf names the refs that keep one checkout's snapshots.
func refsOf(agentID string, checkout int) string {
	return fmt.Sprintf("refs/spinney/agents/%s/%d", agentID, checkout)
}

func pathsOf(agent api.Agent) (paths []string) {
	for _, checkout := range agent.Checkouts {
		paths = append(paths, checkout.Path)
	}
	return paths
}

// topsOf names an agent's checkouts as operations do: by the top of each repository.
func topsOf(agent api.Agent) []string {
	tops := pathsOf(agent)
	for i, path := range tops {
		if top, err := git.FindTop(path); err == nil {
			tops[i] = top
		}
	}
	return tops
}
