package oplog

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// tipChange moves whatever a checkout has checked out: its branch, or its detached HEAD.
type tipChange struct {
	Place  int    `json:"place"`
	Branch Name   `json:"branch"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// MoveTip plans to move the checkout's branch, or its detached HEAD, to a commit. It changes no file.
// Log.Undo refuses once that has moved again, even if the commit is the one that it was at.
func (c *Checkout) MoveTip(ctx context.Context, commit string) error {
	now, err := c.Repo.Head(ctx)
	if err != nil {
		return err
	}
	if now.Commit != c.Snapshot.Head {
		return errChangedMeanwhile([]string{"HEAD"}, c.Repo.Top)
	}
	if now.Branch != "" && commit != now.Commit {
		tops, err := c.Repo.CheckedOutAt(ctx, now.Branch)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(tops, func(top string) bool { return !git.SameFile(top, c.Repo.Top) }); i >= 0 {
			return api.Errorf(api.CodeRefused, "Nothing was changed, because the branch %s is also checked out in %s. Switch that to another branch, and try again.", now.Branch, tops[i])
		}
	}
	change := &tipChange{Place: c.place, Branch: Name(now.Branch), Before: now.Commit, After: commit}
	c.draft.rec.Actions = append(c.draft.rec.Actions, action{Tip: change})
	return nil
}

func (t *tipChange) ref() string {
	if t.Branch == "" {
		return "HEAD"
	}
	return git.BranchPrefix + string(t.Branch)
}

func (t *tipChange) move(ctx context.Context, w *writer, from, to, reason string) error {
	return w.repos[t.Place].Command("update-ref", "--no-deref", "-m", "spinney: "+reason, t.ref(), to, from).Run(ctx)
}

func (t *tipChange) perform(ctx context.Context, w *writer) error {
	repo := w.repos[t.Place]
	if now, err := repo.Head(ctx); err != nil {
		return err
	} else if now != (git.Head{Branch: string(t.Branch), Commit: t.Before}) {
		return errChangedMeanwhile([]string{"HEAD"}, repo.Top)
	}
	return t.move(ctx, w, t.Before, t.After, string(w.rec.Kind))
}

func (t *tipChange) happened(ctx context.Context, w *writer) (bool, error) {
	now, err := w.repos[t.Place].Resolve(ctx, t.ref())
	return err == nil && now == t.After, err
}

func (t *tipChange) revert(ctx context.Context, w *writer) error {
	return t.move(ctx, w, t.After, t.Before, "rolled back")
}

// undoTip never takes a commit that was made since off its branch.
func (c *Checkout) undoTip(ctx context.Context, t *tipChange) error {
	now, err := c.Repo.Head(ctx)
	if err != nil {
		return err
	}
	if left := (git.Head{Branch: string(t.Branch), Commit: t.After}); now != left {
		return api.Errorf(api.CodeRefused,
			"Nothing was undone, because %s has committed or switched since: it was left on %s, commit %.10s. Undo later updates and landings, or go back there with git, and try again.", c.Repo.Top, left, left.Commit)
	}
	return c.MoveTip(ctx, t.Before)
}
