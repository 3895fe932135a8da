package integrate

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Grounds is what an agent's changes in one repository can be measured from.
type Grounds struct {
	Fork    string // the newest commit that it has from the base branch
	Own     string // a tree: its base, with the commits that it has itself taken from that branch
	Applied string // a tree: that, and all that was applied
}

// GroundsOf needs only the repository, and not the agent's worktree. It writes objects only.
func GroundsOf(ctx context.Context, log *oplog.Log, a api.Agent, c api.Checkout, repo *git.Repo) (g Grounds, err error) {
	m := &merge{Opened: worktree.Opened{Checkout: c, Main: repo}, agent: a}
	if err := m.findBase(ctx, log, "", c.Changes.Head); err != nil {
		return g, err
	}
	g.Fork, g.Applied = m.base.Fork, m.base.Tree
	if g.Own, err = repo.Tree(ctx, c.Base); err == nil {
		g.Own, err = m.follow(ctx, g.Own, m.start(), g.Fork)
	}
	return g, err
}

// Described is a trial merge whose conflicts are wanted in full. The agent's files are Theirs.
type Described struct {
	git.Trial
	Agent    api.Agent
	Checkout api.Checkout
	Top      string // of its main checkout
	// OursName and TheirsName stand for the two sides in the middle of a sentence.
	OursName, TheirsName string
	Paths                []string // those that TryMerges reported
}

// Describe gives the reason and the hunks of the conflicts at a trial's paths.
func Describe(ctx context.Context, repo *git.Repo, d Described) ([]api.Conflict, error) {
	c := worktree.Opened{Checkout: d.Checkout, Repo: repo, Main: &git.Repo{Top: d.Top}}
	merged, err := mergeWith(ctx, d.Agent, c, d.Base, d.Ours, d.Theirs, parties{ours: d.OursName, theirs: d.TheirsName})
	if err != nil {
		return nil, err
	}
	all, err := merged.m.conflicts(ctx)
	if err != nil {
		return nil, err
	}
	var wanted []clash
	left := slices.Clone(d.Paths)
	for _, one := range all.clashes {
		covers := func(path string) bool { return slices.Contains(one.paths, path) }
		if slices.ContainsFunc(left, covers) {
			wanted, left = append(wanted, one), slices.DeleteFunc(left, covers)
		}
	}
	preview := api.ApplyPreview{Conflicts: []api.Conflict{}}
	if err := all.describe(ctx, wanted, &preview); err != nil {
		return nil, err
	}
	for _, path := range left { // the one kind of conflict that Spinney's own merges pass over
		preview.Conflicts = append(preview.Conflicts, api.Conflict{
			Root: merged.m.roots.RootOf(path), Path: path, Hunks: []api.ConflictHunk{},
			Reason: "One side renamed a folder, and the other added a file under its old name.",
		})
	}
	return preview.Conflicts, nil
}
