package promotion

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// arrive makes each main checkout a copy of the agent's worktree.
func (p *planner) arrive(ctx context.Context, m *mover) error {
	promotion := &api.Promotion{Operation: p.d.ID()}
	from := slices.Clone(m.home)
	for _, pair := range m.pairs {
		main, own, handed, err := p.sides(ctx, m, pair)
		if err != nil {
			return err
		}
		parked, err := parkedFiles(ctx, pair, main.parked)
		if err != nil {
			return err
		}
		if err := p.takeSeat(ctx, pair, main, own, handed); err != nil {
			return err
		}
		promotion.Parked += len(parked)
		for _, c := range m.rootsOf(pair) {
			promotion.Roots = append(promotion.Roots, api.PromotedRoot{Root: c.Root, Worktree: c.Path, UserBranch: main.parked.Head.Branch})
			c.Branch = handed.Head.Branch
		}
		p.d.Touched("Switched %s from %s to %s.", pair.Main.Top, main.now.Head, handed.Head)
		if len(parked) > 0 {
			p.d.Touched("Parked your uncommitted work there: %s.", git.NamePaths(pathsOf(parked)))
		}
	}
	to := slices.Clone(m.home)
	for i, c := range to {
		if c.Kind == api.CheckoutWorktree {
			to[i].Kind, to[i].Path = api.CheckoutMain, c.Root
		}
	}
	p.done.Arrived = append(p.done.Arrived, m.ID)
	p.d.ChangeAgent(oplog.AgentChange{
		Agent: m.ID, Placement: &oplog.Placement{Checkouts: to, Promotion: promotion},
		Notice:   "Promoted. The agent now works in your main checkout.",
		Briefing: briefing("The user has brought your work into their main checkout.", from, to),
	}, oplog.AgentChange{})
	return nil
}

func (p *planner) takeSeat(ctx context.Context, pair worktree.Opened, main *seat, own *oplog.Checkout, handed *oplog.Saved) error {
	if handed.Head.Commit == "" {
		return api.Errorf(api.CodeNoCommits, "The branch %s in %s has no commits, so nothing was changed. Commit there, and try again.", handed.Head.Branch, pair.Repo.Top)
	}
	if err := requireRoom(ctx, pair.Main, main.parked, handed); err != nil {
		return err
	}
	warnings, err := leftBehind(ctx, pair, pair.Repo, own.Snapshot, nil)
	if err != nil {
		return err
	}
	exposed, err := findExposure(ctx, pair)
	if err != nil {
		return err
	}
	p.warn(append(warnings, exposed.warnings(pair.Main)...))
	main.taken = true
	if err := main.park(exposed); err != nil {
		return err
	}
	// Git allows a branch in one checkout at a time.
	if err := own.SetHead(ctx, git.Head{Commit: handed.Head.Commit}); err != nil {
		return err
	}
	if earlier := p.asItLeft(ctx, pair, handed); earlier != nil {
		err = main.Restore(ctx, earlier)
	} else {
		err = copyWorktree(ctx, main, own, handed)
	}
	if err != nil {
		return err
	}
	return main.SetHead(ctx, handed.Head)
}

func copyWorktree(ctx context.Context, main *seat, own *oplog.Checkout, handed *oplog.Saved) error {
	source, err := sources(ctx, main.Repo, main.parked, handed)
	if err != nil {
		return err
	}
	if err := main.Receive(ctx, handed.Tree, handed.Absent, handed, source); err != nil {
		return err
	}
	return main.ReceiveIndex(ctx, own)
}

// sources says whose copy of each file the main checkout holds after a promote.
// One that the agent has not touched stays the user's, with their permissions and line endings.
func sources(ctx context.Context, repo *git.Repo, parked, handed *oplog.Saved) (func(path string) *oplog.Saved, error) {
	users, err := parked.Entries(ctx, repo)
	if err != nil {
		return nil, err
	}
	agents, err := handed.Entries(ctx, repo)
	return func(path string) *oplog.Saved {
		if users[path] != agents[path] || parked.Absent[oplog.Name(path)] || handed.Unusual(path) {
			return handed
		}
		return parked
	}, err
}

// asItLeft returns the main checkout as the demote that is being undone found it, if the worktree has not changed since.
func (p *planner) asItLeft(ctx context.Context, pair worktree.Opened, handed *oplog.Saved) *oplog.Saved {
	if p.request.undoes.Returned[pair.Repo.Top] != (returned{Tree: handed.Tree, Commit: handed.Head.Commit, Staging: handed.Index.Digest}) {
		return nil
	}
	earlier, err := p.Log.SavedBy(ctx, p.request.spec.Undoes, pair.Main.Top)
	if err != nil || earlier.Tree != handed.Tree {
		return nil // the worktree has all of it, to git's precision
	}
	return earlier
}

// requireRoom refuses even an ignored file with the same content, which a demote would take for the agent's.
func requireRoom(ctx context.Context, main *git.Repo, parked, handed *oplog.Saved) error {
	users, err := parked.Entries(ctx, main)
	if err != nil {
		return err
	}
	agents, err := handed.Entries(ctx, main)
	var blocked []string
	for path, entry := range agents {
		if !users[path].Exists() && entry.Mode != git.ModeSubmodule && parked.LeftOut(path) && isFile(main, path) {
			blocked = append(blocked, path)
		}
	}
	if len(blocked) > 0 {
		return oplog.InTheWay(blocked, main.Top)
	}
	return err
}
