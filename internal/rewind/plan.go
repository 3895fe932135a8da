package rewind

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// plan is a rewind worked out. A preview shows it, and an operation writes it.
type plan struct {
	Records
	agent   api.Agent
	others  []api.Agent
	request api.Rewind
	history history
	dropped []step

	checkouts []*checkout
	warnings  []string
}

// checkout is a plan's part in one repository.
type checkout struct {
	worktree.Opened
	plan  *plan
	roots review.Grouping
	trees map[string]string // of the checkpoints that still exist, by commit

	now, then snapshot.Snapshot
	changes   []git.Change    // what will be written
	tree      string          // now's, with those changes
	foreign   map[string]bool // the paths among them whose changes may not be this agent's
	origin    *oplog.Origin   // set if its base goes back too
}

func newPlan(ctx context.Context, records Records, a api.Agent, request api.Rewind, checkouts []worktree.Opened, nows []snapshot.Snapshot) (*plan, error) {
	shared := slices.DeleteFunc(slices.Clone(checkouts), func(c worktree.Opened) bool { return c.Kind == api.CheckoutWorktree })
	if err := integrate.RequirePlace(ctx, records.Agents, a, shared); err != nil {
		return nil, err
	}
	p := &plan{Records: records, agent: a, request: request}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	for i, opened := range checkouts {
		p.checkouts = append(p.checkouts, &checkout{Opened: opened, plan: p, roots: review.GroupingOf(a, opened), now: nows[i]})
	}
	for _, c := range p.checkouts {
		if err := c.workOut(ctx); err != nil {
			return nil, err
		}
	}
	p.explain()
	return p, nil
}

func (p *plan) load(ctx context.Context) error {
	all, err := p.Agents(ctx)
	if err != nil {
		return err
	}
	for _, other := range all {
		if other.ID == p.agent.ID {
			p.agent = other
		} else {
			p.others = append(p.others, other)
		}
	}
	if p.history, err = loadHistory(ctx, p.Records, p.agent); err != nil {
		return err
	}
	if latest := len(p.history.turns); p.request.Turn < 0 || p.request.Turn > latest {
		return review.NoSuchTurn(p.request.Turn, latest)
	}
	p.dropped = p.history.droppedBy(p.request.Turn)
	return nil
}

func (p *plan) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

func (p *plan) explain() {
	if p.history.appliedAny(p.dropped) && slices.ContainsFunc(p.checkouts, func(c *checkout) bool {
		return c.Kind == api.CheckoutWorktree && len(c.changes) > 0
	}) {
		p.warn("Some of this work was applied. It stays in your main checkout until the next apply, which takes it back there too.")
	}
	for _, c := range p.agent.Checkouts {
		if c.NotIsolated {
			p.warn("%s is not in a repository, so it has no checkpoints and stays as it is.", c.Root)
		}
	}
	if len(p.agent.Queue) > 0 {
		p.warn("The agent's queued messages stay, and run after your next one.")
	}
}

func (c *checkout) workOut(ctx context.Context) error {
	wanted, err := c.findCheckpoint(ctx)
	if err != nil {
		return err
	}
	if c.changes, err = c.Repo.Changes(ctx, c.now.Tree, wanted); err != nil {
		return err
	}
	differing := len(c.changes)
	if err := c.leaveUncovered(ctx); err != nil {
		return err
	}
	if err := c.findForeign(ctx); err != nil {
		return err
	}
	c.leaveBlocked() // last, because a file that stays can be in another's way
	if c.tree = wanted; len(c.changes) < differing {
		entries := map[string]git.Entry{}
		for _, change := range c.changes {
			entries[change.Path] = change.To
		}
		if c.tree, err = c.Repo.EditTree(ctx, c.now.Tree, entries); err != nil {
			return err
		}
	}
	return c.explainGitState(ctx)
}

// leave takes some changes out of the plan, and says so with a format that takes their paths.
func (c *checkout) leave(format string, left func(git.Change) bool) {
	c.warnOf(format, c.paths(left))
	c.changes = slices.DeleteFunc(c.changes, left)
}

func (c *checkout) paths(wanted func(git.Change) bool) (paths []string) {
	for _, change := range c.changes {
		if wanted(change) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// warnOf warns if there are any paths. The format takes their names first.
func (c *checkout) warnOf(format string, paths []string, args ...any) {
	if len(paths) == 0 {
		return
	}
	names := git.NamePaths(paths)
	if len(c.plan.checkouts) > 1 {
		names += " of " + c.Main.Top
	}
	c.plan.warn(format, append([]any{names}, args...)...)
}

// explainGitState warns of the commits and staging that are newer than the checkpoint, since they stay.
func (c *checkout) explainGitState(ctx context.Context) error {
	if len(c.changes) == 0 {
		return nil
	}
	if c.now.Head != c.then.Head {
		c.plan.warn("%s is on another commit than it was then. Its branch and commits stay as they are, so the rewind shows as uncommitted changes.", c.Repo.Top)
	}
	head, err := c.Repo.Tree(ctx, c.now.Head)
	if err != nil {
		return err
	}
	staged := c.paths(func(git.Change) bool { return true })
	for _, tree := range []string{head, c.then.Index} {
		differing, err := c.Repo.Command("diff-index", "--cached", "-z", "--name-only", "--no-renames", tree, "--").Records(ctx)
		if err != nil {
			return err
		}
		differs := setOf(differing)
		if staged = slices.DeleteFunc(staged, func(path string) bool { return !differs[path] }); len(staged) == 0 {
			return nil
		}
	}
	c.warnOf("What was staged since for %s stays staged. A rewind changes only files.", staged)
	return nil
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
