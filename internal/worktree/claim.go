package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spinney-app/spinney/internal/git"
)

// Claim names a worktree that Create is about to make. Saved, it is the proof that lets a later daemon take it back.
type Claim struct {
	Main   string `json:"main"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Tree   string `json:"tree"`
}

// TakeBack removes what a crash left of a worktree that never got its agent. One that has been used since is kept.
func (c Claim) TakeBack(ctx context.Context) error {
	main, err := git.Open(ctx, c.Main)
	if err != nil {
		return err
	}
	w := &Worktree{Path: c.Path, Branch: c.Branch, Base: c.Base, Tree: c.Tree, main: main, made: c.Path}
	if _, err := os.Lstat(c.Path); errors.Is(err, fs.ErrNotExist) {
		if tip, err := main.Branch(ctx, c.Branch); err != nil || tip == "" {
			return err
		}
		return w.removeBranchAndParent(ctx)
	}
	return w.Abandon(ctx)
}
