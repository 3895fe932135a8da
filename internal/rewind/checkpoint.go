package rewind

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// point is the snapshot that stands for the files after a turn.
type point struct {
	commit string // empty if there is none
	base   string // the checkout's at the time
	// late means that it was taken before a later turn, and so holds the edits made in between.
	late bool
}

// pointAfter finds a root's files after a turn. The first checkpoint of the next turn to run
// stands in for 0, and for a turn that never ran or was cut off, unless a rewind came between.
func (h history) pointAfter(turn int, root string) point {
	ran := false
	if turn > 0 {
		var own api.Checkpoint
		if own, ran = review.CheckpointOf(h.turns[turn-1], root); own.After != "" {
			return point{commit: own.After, base: own.Base}
		}
	}
	for _, later := range h.turns[turn:] {
		if start, _ := h.between(later.Number - 1); start != later.Number-1 {
			break
		}
		if next, reached := review.CheckpointOf(later, root); reached {
			return point{commit: next.Before, base: next.Base, late: turn > 0}
		}
	}
	if turn == 0 || ran {
		return point{}
	}
	start, _ := h.between(turn - 1)
	return h.pointAfter(start, root)
}

// findCheckpoint loads the snapshot to go back to, and returns the tree that it means for this checkout.
func (c *checkout) findCheckpoint(ctx context.Context) (tree string, err error) {
	if err := c.findTrees(ctx, c.plan.history.turns); err != nil {
		return "", err
	}
	when := moment(c.plan.request.Turn)
	found := c.plan.history.pointAfter(c.plan.request.Turn, c.Root)
	switch {
	case found.commit == "":
		return "", api.Errorf(api.CodeRefused, "No checkpoint of %s was saved %s, so nothing was changed. Rewind to another turn.", c.Root, when)
	case c.trees[found.commit] == "":
		return "", api.Errorf(api.CodeRefused,
			"The checkpoint of %s from %s is past its retention (snapshotRetentionDays) or was deleted, so nothing was changed. Rewind to a later turn.", c.Root, when)
	case found.late:
		c.plan.warn("No checkpoint of %s was saved %s. The one before the next turn stands in, with any edits made in between.", c.Root, when)
	}
	if c.then, err = snapshot.Load(ctx, c.Repo, found.commit); err != nil {
		return "", err
	}
	if found.base == "" || found.base == c.Base {
		return c.then.Tree, nil
	}
	if taken, err := c.takeBackCatchUps(ctx, found.base); taken || err != nil {
		return c.then.Tree, err
	}
	// The base is the first one again once a move has been undone.
	if c.plan.history.pointAfter(0, c.Root).base == c.Base {
		return c.then.Tree, nil
	}
	return c.acrossMove(ctx, found.base)
}

// findTrees looks up the trees of these turns' checkpoints in one run of git.
func (c *checkout) findTrees(ctx context.Context, turns []api.Turn) error {
	if c.trees == nil {
		c.trees = map[string]string{}
	}
	wanted := map[string]bool{}
	for _, turn := range turns {
		for _, checkpoint := range turn.Checkpoints {
			if top, err := git.FindTop(checkpoint.Root); err == nil && top == c.Main.Top || checkpoint.Root == c.Root {
				wanted[checkpoint.Before], wanted[checkpoint.After] = true, true
			}
		}
	}
	delete(wanted, "")
	commits := slices.Collect(maps.Keys(wanted))
	if len(commits) == 0 {
		return nil
	}
	questions := strings.NewReader(strings.Join(commits, "^{tree}\n") + "^{tree}\n")
	answers, err := c.Repo.Command("cat-file", "--batch-check=%(objectname)").Stdin(questions).Line(ctx)
	if err != nil {
		return err
	}
	for i, answer := range strings.Split(answers, "\n") {
		if git.IsObjectID(answer) {
			c.trees[commits[i]] = answer
		}
	}
	return nil
}

// acrossMove adapts a checkpoint from before the agent moved into a worktree. What stayed in the main checkout became
// the worktree's base, as did what an update brought. Taking that out would count as the agent's change, and the next apply would delete it for the user.
func (c *checkout) acrossMove(ctx context.Context, baseThen string) (string, error) {
	from, err := c.Repo.Resolve(ctx, baseThen+"^{tree}")
	if err != nil {
		return "", err
	} else if from == "" {
		c.plan.warn("The checkpoint of %s is from before the agent moved or was updated, and may lack your own later work. Review the changes before you apply them.", c.Root)
		return c.then.Tree, nil
	}
	to, err := c.Repo.Tree(ctx, c.Base)
	if err != nil {
		return "", err
	}
	tree, err := c.Repo.MergePreferringTheirs(ctx, from, to, c.then.Tree)
	if err != nil {
		return "", err
	}
	merge, err := c.Repo.MergeTrees(ctx, from, to, c.then.Tree)
	if err != nil {
		return "", err
	}
	c.warnOf("The checkpoint's version of %s clashes with later changes that are not the agent's, and lacks them. An apply would take those back, so review it first.", merge.Conflicts)
	kept, err := c.changedBetween(ctx, c.then.Tree, tree)
	c.warnOf("The checkpoint is from before the agent moved or was updated. Later changes to %s stayed in your main checkout or came from the base branch, so they are not rewound.", slices.Sorted(maps.Keys(kept)))
	return tree, err
}

func (c *checkout) changedBetween(ctx context.Context, from, to string) (map[string]bool, error) {
	if from == to {
		return nil, nil
	}
	paths, err := c.Repo.DiffTree(from, to, []string{"-z", "--name-only", "--no-renames"}).Records(ctx)
	return setOf(paths), err
}
