package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const worktreeIntent store.Intent[worktree.Claim] = "worktree"

// preparation makes a new agent's checkouts, and can take them back until the agent exists.
type preparation struct {
	m       *Manager
	request api.StartAgent
	agent   *api.Agent
	made    []*worktree.Worktree
	claims  []string
	// warnings become the first notices of the conversation.
	warnings []string
}

func (p *preparation) add(ctx context.Context, root string) error {
	repo, err := git.Open(ctx, root)
	if err != nil {
		return err
	}
	if p.request.Checkout == api.CheckoutMain {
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
	start, err := snapshot.Save(ctx, repo, p.baseRef())
	if err != nil {
		return err
	}
	p.agent.Checkouts = append(p.agent.Checkouts, api.Checkout{
		Root: root, Path: root, Kind: api.CheckoutMain, Branch: head.Branch, Base: start.Commit, BaseBranch: head.Branch,
	})
	return nil
}

func (p *preparation) addWorktree(ctx context.Context, repo *git.Repo, root string) error {
	options := worktree.Options{Home: p.m.opts.WorktreeDir, Name: p.request.WorktreeName, Title: p.agent.Title, Base: p.request.WorktreeBase}
	options.Announce = func(claim worktree.Claim) error {
		p.claims = append(p.claims, api.NewID())
		return worktreeIntent.Begin(ctx, p.m.opts.Store, p.claims[len(p.claims)-1], claim)
	}
	if p.request.WithChanges {
		changes, err := p.takeChanges(ctx, repo)
		if err != nil {
			return err
		}
		options.Changes = &changes
	}
	made, err := worktree.Create(ctx, repo, options)
	if err != nil {
		return err
	}
	p.made = append(p.made, made)
	checkout, err := made.Checkout(root)
	if err != nil {
		return err
	}
	if made.HasChanges() { // measured from them, so that they count as the user's
		checkout.Start = made.Base
		if checkout.Base, err = repo.CommitTree(ctx, made.Tree, "Spinney: the user's uncommitted changes", made.Base); err != nil {
			return err
		}
		if err := repo.SetRef(ctx, p.baseRef(), checkout.Base); err != nil {
			return err
		}
	}
	checkout.Setup, err = p.planSetup(ctx, checkout)
	p.agent.Checkouts = append(p.agent.Checkouts, checkout)
	return err
}

func (p *preparation) baseRef() string { return refsOf(p.agent.ID, len(p.agent.Checkouts)) + "/base" }

func (p *preparation) takeChanges(ctx context.Context, repo *git.Repo) (snapshot.Snapshot, error) {
	if err := repo.RequireSettled(); err != nil { // the files may hold git's conflict markers
		return snapshot.Snapshot{}, err
	}
	changes, err := snapshot.Take(ctx, repo)
	if err != nil {
		return changes, err
	}
	skipped, err := snapshot.LeftOut(ctx, repo, changes)
	for _, skip := range skipped {
		p.warnings = append(p.warnings, fmt.Sprintf("Your changes to %q were not copied into the worktree. %s", skip.Path, skip.Reason))
	}
	return changes, err
}

func (p *preparation) planSetup(ctx context.Context, checkout api.Checkout) (api.SetupDue, error) {
	if p.request.SkipSetup {
		return api.SetupDueFiles, nil
	}
	// A file that is broken is reported when the setup runs, where it can be retried.
	if plan, err := setup.Find(checkout); p.request.TrustSetup && err == nil && len(plan.Commands) > 0 {
		return api.SetupDueAll, workspace.Approve(ctx, p.m.opts.Store, p.agent.Workspace, plan)
	}
	return api.SetupDueAll, nil
}

// handOver makes the worktrees an agent's and gives them their ports, in the transaction that creates it.
func (p *preparation) handOver(ctx context.Context, tx *store.Tx, agent *api.Agent) (err error) {
	for i, checkout := range agent.Checkouts {
		if checkout.Kind == api.CheckoutWorktree {
			if agent.Checkouts[i].Port, err = setup.ReservePorts(ctx, tx, agent.ID); err != nil {
				return err
			}
		}
	}
	for _, id := range p.claims {
		err = errors.Join(err, worktreeIntent.EndIn(tx, id))
	}
	return errors.Join(err, tx.PutAgent(*agent))
}

// abandon returns cause, with anything that went wrong in taking the worktrees back.
func (p *preparation) abandon(ctx context.Context, cause error) error {
	ctx = context.WithoutCancel(ctx)
	for _, made := range p.made {
		cause = errors.Join(cause, made.Abandon(ctx))
	}
	for _, id := range p.claims {
		worktreeIntent.End(ctx, p.m.opts.Store, id)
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
