package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const worktreeIntent store.Intent[worktree.Claim] = "worktree"

// WorktreeDir returns the folder that holds every agent's worktrees.
func (m *Manager) WorktreeDir() string { return m.opts.WorktreeDir }

// preparation makes a new agent's checkouts, and can take them back until the agent exists.
type preparation struct {
	m         *Manager
	request   api.StartAgent
	agent     *api.Agent
	workspace api.Workspace
	birth     Birth
	// above holds a subagent's ancestors, its parent first, and memory what it takes over of their configuration.
	above  []api.Agent
	memory configMemory
	like   *api.Agent
	// origins goes with repos, if the agent starts from another's files.
	origins []origin
	// repos holds the main checkout of each root that stands for one, and nil for the others.
	repos    []*git.Repo
	made     *worktree.Set
	baseRefs []baseRef
	// warnings become the first notices of the conversation.
	warnings []string
}

func (p *preparation) prepare(ctx context.Context) (err error) {
	p.agent.Checkouts = workspace.MainCheckouts(p.workspace)
	p.repos = make([]*git.Repo, len(p.agent.Checkouts))
	for i, checkout := range p.agent.Checkouts {
		if checkout.NotIsolated {
			p.warn("%s is not in a git repository, so it is not isolated: the agent works in your own folder, with no diff, checkpoint or undo.", checkout.Root)
		} else if worktree.First(p.agent.Checkouts, i) == i {
			if p.repos[i], err = git.Open(ctx, checkout.Root); err != nil {
				return err
			}
		}
	}
	if err := p.findOrigins(ctx); err != nil {
		return err
	}
	place := p.placeInMain
	if p.birth.Shared {
		place = p.placeWithParent
	} else if p.request.Checkout != api.CheckoutMain && (p.above == nil || slices.ContainsFunc(p.repos, func(repo *git.Repo) bool { return repo != nil })) {
		if place, err = p.placeInWorktree, p.makeWorktrees(ctx); err != nil {
			return err
		}
	}
	for i := range p.agent.Checkouts {
		if !p.agent.Checkouts[i].NotIsolated {
			if err := place(ctx, i, worktree.First(p.agent.Checkouts, i)); err != nil {
				return err
			}
		}
	}
	if p.request.TrustSetup {
		return workspace.ApproveGrants(ctx, p.m.opts.Store, p.agent.Workspace, workspace.Config(p.agent.Checkouts).AllGrants())
	}
	return nil
}

func (p *preparation) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// placeInMain measures from a snapshot, so that the user's earlier edits do not count as the agent's.
func (p *preparation) placeInMain(ctx context.Context, i, first int) error {
	checkout := &p.agent.Checkouts[i]
	if shared := p.agent.Checkouts[first]; first != i {
		checkout.Branch, checkout.Base, checkout.BaseBranch = shared.Branch, shared.Base, shared.BaseBranch
		return nil
	}
	head, err := p.repos[i].Head(ctx)
	if err != nil {
		return err
	}
	ref, err := p.claimBaseRef(ctx, i)
	if err != nil {
		return err
	}
	start, err := snapshot.Save(ctx, p.repos[i], ref)
	checkout.Branch, checkout.Base, checkout.BaseBranch = head.Branch, start.Commit, head.Branch
	return err
}

func (p *preparation) chooseSources(ctx context.Context) (sources []worktree.Source, err error) {
	if p.origins != nil {
		return p.sourcesFromOrigins(), nil
	}
	for _, repo := range p.repos {
		if repo != nil {
			sources = append(sources, worktree.Source{Repo: repo})
		}
	}
	if err := p.chooseBases(ctx, sources); err != nil {
		return nil, err
	}
	for i, source := range sources {
		if fetched := p.birth.Fetched.of(source.Repo); fetched != nil {
			sources[i].Base = fetched.Commit
		}
	}
	if p.request.WithChanges {
		for i, source := range sources {
			if sources[i].Changes, err = p.takeChanges(ctx, source.Repo); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}

func (p *preparation) makeWorktrees(ctx context.Context) error {
	sources, err := p.chooseSources(ctx)
	if err != nil {
		return err
	}
	options := worktree.Options{Home: p.m.opts.WorktreeDir, Name: p.request.WorktreeName, Title: p.agent.Title}
	options.NoHooks = p.memory.Stranger != "" || p.birth.Fetched != nil && p.birth.Fetched.Stranger != ""
	if len(p.workspace.Roots) > 1 {
		options.Workspace = p.workspace.Name
	}
	options.Announce = func(claim worktree.Claim) error { return worktreeIntent.Begin(ctx, p.m.opts.Store, p.agent.ID, claim) }
	p.made, err = worktree.CreateSet(ctx, sources, p.workspace.NotIsolated, options)
	return err
}

// chooseBases uses the base in the repositories that have it, since a branch is often in only some. If none has, the first refuses it.
func (p *preparation) chooseBases(ctx context.Context, sources []worktree.Source) error {
	base := p.request.WorktreeBase
	var without []string
	for i, source := range sources {
		has, err := worktree.HasBase(ctx, source.Repo, base)
		if err != nil {
			return err
		}
		if has {
			sources[i].Base = base
		} else {
			without = append(without, source.Repo.Top)
		}
	}
	if len(without) == len(sources) {
		sources[0].Base = base
	}
	for _, top := range without {
		p.warn("%s has no branch or commit %q, so its worktree starts from its HEAD.", top, base)
	}
	return nil
}

func (p *preparation) takeChanges(ctx context.Context, repo *git.Repo) (*snapshot.Snapshot, error) {
	if err := repo.RequireSettled(); err != nil { // the files may hold git's conflict markers
		return nil, err
	}
	changes, err := snapshot.Take(ctx, repo)
	if err != nil {
		return nil, err
	}
	skipped, err := snapshot.LeftOut(ctx, repo, changes)
	for _, skip := range skipped {
		if !slices.ContainsFunc(p.repos, func(other *git.Repo) bool { return other != nil && other.Top == repo.Abs(skip.Path) }) {
			p.warn("Your changes to %q were not copied into the worktree. %s", skip.Path, skip.Reason)
		}
	}
	return &changes, err
}

func (p *preparation) placeInWorktree(ctx context.Context, i, first int) error {
	repo := p.repos[first]
	made := p.made.Of(repo)
	checkout, err := made.Checkout(p.agent.Checkouts[i].Root)
	if err != nil {
		return err
	}
	if p.origins != nil {
		if err := p.measureFromOrigin(ctx, &checkout, i, first); err != nil {
			return err
		}
	} else if fetched := p.birth.Fetched.of(repo); fetched != nil {
		checkout.Base, checkout.BaseBranch = fetched.Base, fetched.BaseBranch
	} else if shared := p.agent.Checkouts[first]; first != i {
		checkout.Start, checkout.Base = shared.Start, shared.Base
	} else if made.HasChanges() { // measured from them, so that they count as the user's
		checkout.Start = made.Base
		if checkout.Base, err = repo.CommitTree(ctx, made.Tree, "Spinney: the user's uncommitted changes", made.Base); err != nil {
			return err
		}
		if err := p.keepBase(ctx, i, checkout.Base); err != nil {
			return err
		}
	}
	checkout.Setup, err = p.planSetup(ctx, checkout)
	p.agent.Checkouts[i] = checkout
	return err
}

func (p *preparation) planSetup(ctx context.Context, checkout api.Checkout) (api.SetupDue, error) {
	if p.request.SkipSetup {
		return api.SetupDueFiles, nil
	}
	// A file that is broken is reported when the setup runs, where it can be retried.
	if plan, err := setup.Find(checkout); p.request.TrustSetup && err == nil {
		return api.SetupDueAll, workspace.Approve(ctx, p.m.opts.Store, p.agent.Workspace, plan)
	}
	return api.SetupDueAll, nil
}

// handOver makes the worktrees an agent's and gives them their ports, in the transaction that creates it.
func (p *preparation) handOver(ctx context.Context, tx *store.Tx, agent *api.Agent) error {
	if !agent.Shares() {
		if err := setup.AssignPorts(ctx, tx, agent.ID, agent.Checkouts); err != nil {
			return err
		}
	}
	if err := errors.Join(worktreeIntent.EndIn(tx, agent.ID), baseRefsIntent.EndIn(tx, agent.ID), tx.PutAgent(*agent)); err != nil {
		return err
	}
	return p.recordBirth(ctx, tx, *agent)
}

// abandon returns cause, with anything that went wrong in taking the worktrees back. Refs that it cannot delete are left for the next start.
func (p *preparation) abandon(ctx context.Context, cause error) error {
	if p.made != nil {
		cause = errors.Join(cause, p.made.Abandon(ctx))
	}
	worktreeIntent.End(context.WithoutCancel(ctx), p.m.opts.Store, p.agent.ID)
	if len(p.baseRefs) > 0 && deleteBaseRefs(context.WithoutCancel(ctx), p.baseRefs) == nil {
		baseRefsIntent.End(ctx, p.m.opts.Store, p.agent.ID)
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

// topsOf names an agent's checkouts, or their copies, as operations do: by the top of each repository.
func topsOf(agent api.Agent) (tops []string) {
	for _, checkout := range agent.Checkouts {
		if isLocal(agent) || checkout.Copy != "" {
			tops = append(tops, checkout.Here().Path)
		}
	}
	for i, path := range tops {
		if top, err := git.FindTop(path); err == nil {
			tops[i] = top
		}
	}
	return tops
}

// describeRoots tells a harness what its list of folders cannot: that one which is not isolated holds checkouts that are not the agent's.
func describeRoots(agent api.Agent) (briefing string) {
	for _, c := range agent.Checkouts {
		holds := func(other api.Checkout) bool {
			return other.NotIsolated && strings.HasPrefix(c.Root, other.Root+string(filepath.Separator))
		}
		if c.Kind == api.CheckoutWorktree && slices.ContainsFunc(agent.Checkouts, holds) {
			briefing += fmt.Sprintf("Leave %q alone: it is the user's own checkout. Your copy of it is %q.\n", c.Root, c.Path)
		}
	}
	return briefing
}
