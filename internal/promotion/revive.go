package promotion

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// reviveWorktrees makes a leaving agent's worktree again if it was deleted. It was only a stale copy, and the user must get their work back.
func (x *exchange) reviveWorktrees(ctx context.Context) error {
	for _, m := range x.leaving {
		// One that holds another comes first.
		for _, c := range slices.SortedFunc(slices.Values(m.home), func(a, b api.Checkout) int { return strings.Compare(a.Path, b.Path) }) {
			if c.Kind != api.CheckoutWorktree {
				continue
			}
			if err := x.revive(ctx, m.Promotion.Operation, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *exchange) revive(ctx context.Context, operation string, c api.Checkout) error {
	top, err := worktree.Top(c)
	if err != nil {
		return err
	}
	main, err := git.Open(ctx, c.Root)
	if err != nil {
		return err
	}
	if own, err := git.Open(ctx, top); err == nil && own.Top == top && own.CommonDir == main.CommonDir {
		return os.MkdirAll(c.Path, 0o777)
	} else if err != nil && !api.HasCode(err, api.CodeNotARepository) {
		return err
	}
	handed, err := x.Log.SavedBy(ctx, operation, top)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(top); len(entries) > 0 { // as when an editor has made its own folder again
		aside := top + ".kept-" + api.NewID()
		if err := os.Rename(top, aside); err != nil {
			return err
		}
		x.warnings = append(x.warnings, fmt.Sprintf("%s was no longer a worktree. What it held is now in %s.", top, aside))
	}
	// Git may still list the missing one, which is what --force is for.
	if err := main.Command("worktree", "add", "--quiet", "--force", "--detach", "--", top, handed.Commit).Run(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	return errors.Join(worktree.Mark(top), os.MkdirAll(c.Path, 0o777))
}
