package rewind

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
)

const (
	editedBetweenTurns = "edited outside its turns"
	editedUnseen       = "edited around a turn that lacks a checkpoint"
)

// suspects holds the paths that someone else may have changed, by why that is possible.
type suspects map[string]map[string]bool

func (s suspects) add(why string, paths map[string]bool) {
	if s[why] == nil {
		s[why] = map[string]bool{}
	}
	maps.Copy(s[why], paths)
}

// findForeign warns of the changes that the rewind would take back and that may not be this agent's, or leaves them if asked to.
func (c *checkout) findForeign(ctx context.Context) error {
	if len(c.changes) == 0 {
		return nil
	}
	found, err := c.findSuspects(ctx)
	if err != nil {
		return err
	}
	c.foreign = map[string]bool{}
	for _, why := range slices.Sorted(maps.Keys(found)) {
		paths := c.paths(func(change git.Change) bool { return found[why][change.Path] })
		maps.Copy(c.foreign, setOf(paths))
		if !c.plan.request.KeepForeign {
			c.warnOf("The rewind takes back changes to %s that may not be this agent's: %s. Undo brings them back.", paths, why)
		}
	}
	if !c.plan.request.KeepForeign {
		return nil
	}
	// Keeping one name of a rename would leave the file under both, or under neither.
	files, err := c.Repo.Diff(ctx, c.now.Tree, c.then.Tree)
	for _, file := range files {
		if file.OldPath != "" && (c.foreign[file.OldPath] || c.foreign[file.Path]) {
			c.foreign[file.OldPath], c.foreign[file.Path] = true, true
		}
	}
	c.leave("Not rewound, because they hold changes that may not be this agent's: %s.", func(change git.Change) bool { return c.foreign[change.Path] })
	return err
}

// findSuspects walks back from the files as they are, one dropped step at a time.
func (c *checkout) findSuspects(ctx context.Context) (suspects, error) {
	rivals, err := c.findRivals(ctx)
	if err != nil {
		return nil, err
	}
	found := suspects{}
	end, unseen := c.now.Tree, false
	for _, s := range c.plan.dropped {
		start := c.treeBefore(s)
		if start == "" {
			unseen = true // this step counts as part of the one before it
			continue
		}
		own := c.plan.history.turns[s.turn-1]
		overlapping := slices.DeleteFunc(slices.Clone(rivals), func(r rival) bool { return !c.ranInMain(own) || !overlap(own, r.turn) })
		if s.between || unseen || len(overlapping) > 0 {
			changed, err := c.changedBetween(ctx, start, end)
			switch {
			case err != nil:
			case unseen:
				found.add(editedUnseen, changed)
			case s.between:
				found.add(editedBetweenTurns, changed)
			default:
				err = c.blame(ctx, overlapping, changed, found)
			}
			if err != nil {
				return nil, err
			}
		}
		end, unseen = start, false
	}
	if unseen {
		changed, err := c.changedBetween(ctx, c.then.Tree, end)
		found.add(editedUnseen, changed)
		return found, err
	}
	return found, nil
}

// treeBefore returns the files that a step began with, or "" if they are unknown.
func (c *checkout) treeBefore(s step) string {
	h := c.plan.history
	own, _ := review.CheckpointOf(h.turns[s.turn-1], c.Root)
	if !s.between {
		return c.trees[own.Before]
	}
	if start, _ := h.between(s.turn); start != s.turn {
		return c.trees[h.pointAfter(start, c.Root).commit]
	}
	return c.trees[own.After]
}

// rival is another agent's turn in the main checkout.
type rival struct {
	title      string
	turn       api.Turn
	checkpoint api.Checkpoint
}

func overlap(a, b api.Turn) bool {
	return (a.EndedAt == nil || a.EndedAt.After(b.StartedAt)) && (b.EndedAt == nil || b.EndedAt.After(a.StartedAt))
}

// ranInMain reports whether one of the agent's own turns ran in the main checkout.
func (c *checkout) ranInMain(turn api.Turn) bool {
	own, _ := review.CheckpointOf(turn, c.Root)
	return cmp.Or(own.Path, c.Path) == c.Root
}

// findRivals lists the turns that other agents have run in the main checkout while this one existed.
func (c *checkout) findRivals(ctx context.Context) (rivals []rival, err error) {
	if !slices.ContainsFunc(c.plan.history.turns, c.ranInMain) {
		return nil, nil
	}
	var theirTurns []api.Turn
	for _, other := range c.plan.others {
		i := slices.IndexFunc(other.Checkouts, func(theirs api.Checkout) bool {
			top, err := git.FindTop(theirs.Root)
			return err == nil && top == c.Main.Top
		})
		if i < 0 || !other.InTurn() && other.StatusAt.Before(c.plan.agent.CreatedAt) {
			continue
		}
		turns, err := c.plan.Turns(ctx, other.ID)
		if err != nil {
			return nil, err
		}
		theirs := other.Checkouts[i]
		for _, turn := range turns {
			if checkpoint, reached := review.CheckpointOf(turn, theirs.Root); reached && cmp.Or(checkpoint.Path, theirs.Path) == theirs.Root {
				rivals, theirTurns = append(rivals, rival{title: other.Title, turn: turn, checkpoint: checkpoint}), append(theirTurns, turn)
			}
		}
	}
	return rivals, c.findTrees(ctx, theirTurns)
}

// blame adds those of a turn's changed paths that also changed during a rival's. Checkpoints cannot tell who wrote them.
func (c *checkout) blame(ctx context.Context, rivals []rival, changed map[string]bool, found suspects) error {
	for _, r := range rivals {
		both := maps.Clone(changed)
		if before := c.trees[r.checkpoint.Before]; before != "" {
			theirs, err := c.changedBetween(ctx, before, cmp.Or(c.trees[r.checkpoint.After], c.now.Tree))
			if err != nil {
				return err
			}
			maps.DeleteFunc(both, func(path string, _ bool) bool { return !theirs[path] })
		}
		found.add("edited while the agent "+strconv.Quote(r.title)+" also worked in that checkout", both)
	}
	return nil
}
