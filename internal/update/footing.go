package update

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Footing is the part of an agent's files that is not new work to its base branch.
type Footing struct {
	// Files is a tree: what the worktree started with, or else what it held when it last landed. It was on Commit then.
	Files, Commit string
	// Tree is Files with the commits that the agent has since taken from the branch. It is the base for merging the two.
	Tree string
	// Landed means that Files comes from a landing.
	Landed bool
	// LandedHeads are the agent's commits that have landed, perhaps squashed or made again. LandedFiles are the trees that landed with them.
	LandedHeads, LandedFiles []string
}

// landedPrefix starts the refs that record one checkout's landings. Each is named after the commit that the base branch moved to.
func landedPrefix(a api.Agent, c worktree.Opened) string {
	return fmt.Sprintf("%slanded/%s/%d/", snapshot.RefPrefix, a.ID, slices.IndexFunc(a.Checkouts, func(other api.Checkout) bool { return other.Root == c.Root }))
}

// RecordLanding notes that an agent's files, on its commit head, land as the commit result. The note counts
// only while the base branch holds that commit, so it may be made first, and an undo need not remove it.
func RecordLanding(ctx context.Context, a api.Agent, c worktree.Opened, head, files, result string) error {
	note, err := c.Repo.CommitTree(ctx, files, "Spinney: the files that landed", head, result)
	if err != nil {
		return err
	}
	return c.Repo.SetRef(ctx, landedPrefix(a, c)+result, note)
}

// FootingOf finds the footing of a worktree that is on the commit head, against the tip of its base branch.
func FootingOf(ctx context.Context, a api.Agent, c worktree.Opened, head, tip string) (f Footing, err error) {
	f.Commit = cmp.Or(c.Start, c.Base)
	if f.Files, err = c.Repo.Tree(ctx, c.Base); err != nil {
		return f, err
	}
	if err := f.findLanded(ctx, c.Repo, landedPrefix(a, c), head, tip); err != nil {
		return f, err
	}
	f.Tree = f.Files
	fork, err := c.Repo.MergeBase(ctx, head, tip)
	if err != nil || fork == "" || fork == f.Commit {
		return f, err
	}
	shared, err := c.Repo.MergeBase(ctx, f.Commit, fork)
	if err != nil || shared == fork {
		return f, err
	}
	from, err := c.Repo.Tree(ctx, cmp.Or(shared, f.Commit))
	if err != nil {
		return f, err
	}
	to, err := c.Repo.Tree(ctx, fork)
	if err == nil {
		f.Tree, err = c.Repo.MergePreferringTheirs(ctx, from, f.Files, to)
	}
	return f, err
}

// findLanded takes the newest landing that the base branch holds, unless the agent has since been updated from it.
func (f *Footing) findLanded(ctx context.Context, repo *git.Repo, prefix, head, tip string) error {
	listed, err := repo.Command("for-each-ref", "--format=%(refname) %(tree) %(parent)", prefix).Line(ctx)
	if err != nil {
		return err
	}
	var newest, files, commit string
	for line := range strings.Lines(listed) {
		fields := strings.Fields(strings.TrimPrefix(line, prefix))
		if len(fields) < 3 || !git.IsObjectID(fields[0]) {
			continue
		}
		if held, err := repo.Contains(ctx, tip, fields[0]); err != nil {
			return err
		} else if !held {
			continue
		}
		f.LandedHeads, f.LandedFiles = append(f.LandedHeads, fields[2]), append(f.LandedFiles, fields[1])
		if later, err := repo.Contains(ctx, fields[0], cmp.Or(newest, fields[0])); err != nil {
			return err
		} else if later {
			newest, files, commit = fields[0], fields[1], fields[2]
		}
	}
	if newest == "" {
		return nil
	}
	updated, err := repo.Contains(ctx, head, newest)
	if err == nil && !updated {
		f.Files, f.Commit, f.Landed = files, commit, true
	}
	return err
}
