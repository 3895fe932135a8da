package landing

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

// root is one of the agent's worktrees on its way to its base branch.
type root struct {
	worktree.Opened
	agent api.Agent
	rec   *record

	head  git.Head
	files string // the agent's, committed or not
	// tip is the commit that is merged onto. In a root with no base branch, it is the agent's own.
	tip, tipTree string
	footing      update.Footing
	conflicts    []string
	moves        bool   // it has something to land
	tree         string // the combined files
	// submodules holds, by path, the roots whose landed commit it records.
	submodules map[string]*root

	scratch *git.Repo
	result  string // the commit that the base branch moves to
}

func (r *root) hasBranch() bool { return r.tipTree != "" }

func (r *root) read(ctx context.Context) (err error) {
	if err := r.Repo.RequireMerged(ctx); err != nil {
		return err
	}
	now, err := snapshot.Take(ctx, r.Repo)
	if err != nil {
		return err
	}
	if r.head, err = r.Repo.Head(ctx); err != nil {
		return err
	}
	if r.head.Commit = now.Head; now.Head == "" {
		return api.Errorf(api.CodeRefused, "The agent's branch in %s has no commits, so it shares no history with its base branch. Apply its changes instead.", r.Repo.Top)
	}
	skipped, err := snapshot.LeftOut(ctx, r.Repo, now)
	if err != nil {
		return err
	}
	for _, skip := range r.WithoutNested(skipped) {
		r.rec.warn("%q is left out, and is still in the agent's worktree. %s", skip.Path, skip.Reason)
	}
	r.files, err = update.WithSubmodulesCaughtUp(ctx, r.Repo, now.Head, now.Tree)
	return err
}

// combine merges the agent's own changes onto the tip. It writes objects only.
func (r *root) combine(ctx context.Context, log *oplog.Log) (err error) {
	if r.BaseBranch != "" {
		if r.tip, err = r.Main.Branch(ctx, r.BaseBranch); err != nil {
			return err
		}
	}
	if r.tip == "" {
		return r.withoutBranch(ctx)
	}
	if _, err := integrate.ApplyBase(ctx, log, r.agent, r.Opened, r.head.Commit, r.files); api.HasCode(err, api.CodeConflict) {
		paths := api.AsError(err).Paths
		why := api.Errorf(api.CodeConflict, "The agent has not finished resolving the conflicts that it was handed in %s.", git.NamePaths(paths))
		why.Paths = paths
		return &fault{detail: "conflicts remain", why: why, stay: true}
	} else if err != nil {
		return err
	}
	if r.tipTree, err = r.Main.Tree(ctx, r.tip); err != nil {
		return err
	}
	if r.footing, err = update.FootingOf(ctx, r.agent, r.Opened, r.head.Commit, r.tip); err != nil {
		return err
	}
	if err := r.screenSubmodules(ctx); err != nil {
		return err
	}
	merged, err := r.Main.MergeTrees(ctx, r.footing.Tree, r.tipTree, r.files)
	if err != nil {
		return err
	}
	r.tree, r.conflicts, r.moves = merged.Tree, merged.Conflicts, merged.Tree != r.tipTree
	return r.explainLeftOut(ctx)
}

// withoutBranch lets a root that has nowhere to land take part in the checks, if the agent left it alone.
func (r *root) withoutBranch(ctx context.Context) error {
	base, err := r.Repo.Tree(ctx, r.Base)
	if err == nil {
		base, err = r.WithNestedOf(ctx, base, r.files)
	}
	switch {
	case err != nil:
		return err
	case base == r.files:
		r.tip, r.tree = r.head.Commit, r.files
		return nil
	case r.BaseBranch == "":
		return api.Errorf(api.CodeRefused, "In %s the agent started from a commit and not from a branch, so there is no base branch to land on. Apply its changes instead.", r.Main.Top)
	}
	return api.Errorf(api.CodeRefused, "The base branch %s is no longer in %s. Create it again, or apply the agent's changes instead.", r.BaseBranch, r.Main.Top)
}

// explainLeftOut deals with what the worktree started with that is neither the agent's nor on the base branch.
func (r *root) explainLeftOut(ctx context.Context) error {
	if !r.moves && len(r.conflicts) == 0 {
		return nil
	}
	start := cmp.Or(r.Start, r.Base)
	if held, err := r.Main.Contains(ctx, r.tip, start); err != nil {
		return err
	} else if !held {
		r.rec.warn("The agent started from commits that %s does not have. Only its own changes land.", r.BaseBranch)
	}
	users, err := r.Main.Changes(ctx, start, r.Base)
	if err != nil || len(users) == 0 {
		return err
	}
	committed, err := r.Main.ChangesByPath(ctx, start, r.tip)
	if err != nil {
		return err
	}
	var left, builtOn []string
	for _, change := range users {
		if _, since := committed[change.Path]; since {
			continue
		}
		if left = append(left, change.Path); slices.Contains(r.conflicts, change.Path) {
			builtOn = append(builtOn, change.Path)
		}
	}
	if len(builtOn) > 0 {
		refusal := api.Errorf(api.CodeConflict, "The agent's work builds on uncommitted changes of yours to %s, so it cannot land without them. Commit those to %s, and land it again.", git.NamePaths(builtOn), r.BaseBranch)
		refusal.Paths = builtOn
		return refusal
	}
	if len(left) > 0 {
		r.rec.warn("The uncommitted changes to %s that the worktree started with are not the agent's, and are left out.", git.NamePaths(left))
	}
	return nil
}
