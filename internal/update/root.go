package update

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

const listedCommits = 20

// root is how one of the agent's worktrees stands against its base branch.
type root struct {
	worktree.Opened
	agent   api.Agent
	fetched *Fetched // what stands in for the base branch

	skipped string // why it cannot be updated
	// due is set even with nothing to merge, if the agent has merged the base branch itself and its base lags.
	due    bool
	behind int
	head   git.Head
	tip    string // of the base branch
	fork   string // the newest commit that both have
}

// openRoots refuses an agent that has no root that can be updated. With from, it opens only the roots in that.
func openRoots(ctx context.Context, a api.Agent, from map[string]Fetched) (roots []*root, err error) {
	if a.Promotion != nil {
		return nil, api.Errorf(api.CodeRefused, "This agent is promoted, so its branch is in your main checkout. Demote it, and then update.")
	}
	if err := agent.RequireOwnCheckouts(a); err != nil {
		return nil, err
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	if checkouts = slices.DeleteFunc(checkouts, func(c worktree.Opened) bool { return c.Kind != api.CheckoutWorktree }); len(checkouts) == 0 {
		return nil, api.Errorf(api.CodeRefused, "This agent works in your main checkout, so it has no branch of its own to update. Pull or merge there with git, or move it to a worktree.")
	}
	var reasons []string
	for _, c := range checkouts {
		r := &root{Opened: c, agent: a}
		if fetched, wanted := from[c.Root]; wanted {
			r.fetched = &fetched
		} else if from != nil {
			continue
		}
		if err := r.measure(ctx); err != nil {
			return nil, err
		}
		if roots = append(roots, r); r.skipped != "" {
			reasons = append(reasons, r.skipped)
		}
	}
	if len(reasons) > 0 && len(reasons) == len(roots) {
		return nil, api.Errorf(api.CodeRefused, "%s", strings.Join(reasons, " "))
	}
	return roots, nil
}

// branch names what is merged.
func (r *root) branch() string {
	if r.fetched != nil {
		return r.fetched.Name
	}
	return r.BaseBranch
}

// start is the commit that the agent's changes are measured from. Base may be a snapshot on top of it.
func (r *root) start() string { return cmp.Or(r.Start, r.Base) }

func (r *root) measure(ctx context.Context) (err error) {
	r.due, r.behind = false, 0
	if r.skipped, err = r.findEnds(ctx); err != nil || r.skipped != "" {
		return err
	}
	count, err := r.Repo.Command("rev-list", "--count", r.head.Commit+".."+r.tip).Line(ctx)
	if err == nil {
		r.behind, err = strconv.Atoi(count)
	}
	if r.due = r.behind > 0; err != nil || r.due || r.start() == r.tip || r.ownBranch() {
		return err
	}
	counted, err := r.Repo.Contains(ctx, r.start(), r.tip)
	r.due = !counted
	return err
}

// findEnds finds the commits to merge, or says why there are none.
func (r *root) findEnds(ctx context.Context) (obstacle string, err error) {
	if r.branch() == "" {
		return fmt.Sprintf("In %s the agent started from a commit and not from a branch, so there is no base branch to update from. Ask it to merge the one you mean.", r.Main.Top), nil
	}
	if r.fetched != nil {
		r.tip = r.fetched.Commit
	} else if r.tip, err = r.Repo.Branch(ctx, r.BaseBranch); err != nil {
		return "", err
	} else if r.tip == "" {
		return fmt.Sprintf("The base branch %s is no longer in %s. Create it again, or ask the agent to merge another.", r.BaseBranch, r.Main.Top), nil
	}
	if r.head, err = r.Repo.Head(ctx); err != nil {
		return "", err
	}
	if r.fork = ""; r.head.Commit != "" {
		r.fork, err = r.Repo.MergeBase(ctx, r.head.Commit, r.tip)
	}
	if err == nil && r.fork == "" {
		obstacle = fmt.Sprintf("In %s, %s and the agent's branch have no commit in common. If the clone is shallow, fetch more of its history.", r.Main.Top, r.branch())
	}
	return obstacle, err
}

func (r *root) newestCommits(ctx context.Context) (commits []api.BaseCommit, err error) {
	listed, err := r.Repo.Command("rev-list", fmt.Sprint("--max-count=", listedCommits), "--no-commit-header", "--format=%H%x00%an%x00%s", r.head.Commit+".."+r.tip).Line(ctx)
	for line := range strings.SplitSeq(listed, "\n") {
		if fields := strings.SplitN(line, "\x00", 3); len(fields) == 3 {
			commits = append(commits, api.BaseCommit{Commit: fields[0], Author: fields[1], Subject: api.Clip(fields[2], 1<<10)})
		}
	}
	return commits, err
}
