// Package review shows, reverts and commits what an agent changed, and keeps the user's comments on it.
// Looking never locks or changes a checkout's index.
package review

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Listing is an agent's changes, and what looking at them revealed.
type Listing struct {
	api.Changes
	// SummaryIsStale means that the files are no longer those that the agent's ChangeSummary describes.
	SummaryIsStale bool
}

// Query chooses which changes to list.
type Query struct {
	Scope            api.Scope // ScopeAll if empty
	Turn             *api.Turn // for ScopeTurn, from PickTurn
	IgnoreWhitespace bool
}

// Changes lists the files that an agent changed.
// A root whose part in a turn is unknown is listed as skipped, and only if all are is that an error.
func Changes(ctx context.Context, a api.Agent, q Query) (Listing, error) {
	if !slices.Contains([]api.Scope{"", api.ScopeAll, api.ScopeTurn, api.ScopeUncommitted}, q.Scope) {
		return Listing{}, api.Errorf(api.CodeInvalid, "%q is not a scope. Use all, turn or uncommitted.", q.Scope)
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return Listing{}, err
	}
	l := Listing{Changes: api.Changes{Files: []api.FileChange{}, Skipped: []api.Skipped{}, Ranges: []api.Range{}, Parent: Parent(a)}}
	unknown := 0
	for _, c := range checkouts {
		now, err := snapshot.Take(ctx, c.Repo)
		if err != nil {
			return Listing{}, err
		}
		l.SummaryIsStale = l.SummaryIsStale || c.Changes.Tree != now.Tree || c.Changes.Error != nil
		from, to, err := ends(ctx, c, now, q.Turn, q.Scope)
		if api.HasCode(err, api.CodeRefused) && unknown < len(checkouts)-1 {
			unknown++
			l.Skipped = append(l.Skipped, api.Skipped{Root: c.Root, Path: ".", Reason: err.Error()})
			from, to, err = now.Tree, now.Tree, nil
		}
		if err == nil {
			err = l.add(ctx, c, GroupingOf(a, c), now, api.Range{From: from, To: to, IgnoreWhitespace: q.IgnoreWhitespace})
		}
		if err != nil {
			return Listing{}, err
		}
	}
	return l, nil
}

func (l *Listing) add(ctx context.Context, c worktree.Opened, roots Grouping, now snapshot.Snapshot, whole api.Range) error {
	files, ranges, err := roots.Diff(ctx, whole.From, whole.To)
	if err == nil && whole.IgnoreWhitespace {
		err = c.Repo.RecountIgnoringWhitespace(ctx, whole.From, whole.To, files)
	}
	if err == nil {
		err = describeFiles(ctx, c.Repo, files)
	}
	if err != nil {
		return err
	}
	for i := range ranges {
		ranges[i].IgnoreWhitespace = whole.IgnoreWhitespace
	}
	l.Files, l.Ranges = append(l.Files, files...), append(l.Ranges, ranges...)
	skipped, err := snapshot.LeftOut(ctx, c.Repo, now)
	for _, skip := range c.WithoutNested(skipped) {
		skip.Root = roots.RootOf(skip.Path)
		l.Skipped = append(l.Skipped, skip)
	}
	return err
}

// ends returns the two trees that a scope compares.
func ends(ctx context.Context, c worktree.Opened, now snapshot.Snapshot, turn *api.Turn, scope api.Scope) (from, to string, err error) {
	switch {
	case scope == api.ScopeUncommitted:
		from, err = c.Repo.Tree(ctx, now.Head)
	case scope != api.ScopeTurn && c.Base != "":
		from, err = c.Repo.Tree(ctx, c.Base)
	case scope == api.ScopeTurn && turn != nil:
		return turnEnds(ctx, c, now, *turn)
	default:
		from = now.Tree // the agent has not started
	}
	return from, now.Tree, err
}

func turnEnds(ctx context.Context, c worktree.Opened, now snapshot.Snapshot, turn api.Turn) (from, to string, err error) {
	point, reached := CheckpointOf(turn, c.Root)
	if !reached {
		return now.Tree, now.Tree, nil
	}
	if point.Before == "" {
		return "", "", api.Errorf(api.CodeRefused,
			"A checkpoint of %s around turn %d could not be taken, so that turn's changes are unknown. Look at all changes instead.", c.Root, turn.Number)
	}
	trees := []string{point.Before, point.After}
	if point.After == "" {
		trees[1] = now.Tree
	}
	for i, commit := range trees {
		if trees[i], err = c.Repo.Resolve(ctx, commit+"^{tree}"); err != nil {
			return "", "", err
		} else if trees[i] == "" {
			return "", "", api.Errorf(api.CodeRefused,
				"The checkpoints of %s around turn %d are past their retention (snapshotRetentionDays) or were deleted, so that turn's changes are unknown. Look at all changes instead.", c.Root, turn.Number)
		}
	}
	return trees[0], trees[1], nil
}

// CheckpointOf returns a turn's checkpoint of a root, and whether the turn got as far as that root.
func CheckpointOf(turn api.Turn, root string) (api.Checkpoint, bool) {
	i := slices.IndexFunc(turn.Checkpoints, func(point api.Checkpoint) bool { return point.Root == root })
	if i < 0 {
		return api.Checkpoint{}, false
	}
	return turn.Checkpoints[i], true
}

// NoSuchTurn is the error for a number past an agent's latest turn.
func NoSuchTurn(number, latest int) error {
	return api.Errorf(api.CodeInvalid, "The agent has no turn %d. Its latest is turn %d.", number, latest)
}

// PickTurn returns the turn with this number, or for 0 the latest, which is nil before the first.
// If a crash left it without its second checkpoint, the next turn's first stands in.
func PickTurn(turns []api.Turn, number int) (*api.Turn, error) {
	switch {
	case number < 0 || number > len(turns):
		return nil, NoSuchTurn(number, len(turns))
	case len(turns) == 0:
		return nil, nil
	case number == 0:
		number = len(turns)
	}
	turn := turns[number-1]
	turn.Checkpoints = slices.Clone(turn.Checkpoints)
	for i, point := range turn.Checkpoints {
		if point.After != "" {
			continue
		}
		for _, later := range turns[number:] {
			if next, reached := CheckpointOf(later, point.Root); reached {
				if turn.Checkpoints[i].After = next.Before; next.Before == "" {
					turn.Checkpoints[i].Before = "" // nothing marks where this turn ended
				}
				break
			}
		}
	}
	return &turn, nil
}
