package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spinney-app/spinney/internal/git"
)

// Claim names the worktrees that CreateSet is about to make. Saved, it is the proof that lets a later daemon take them back.
type Claim struct {
	Folder    string    `json:"folder"`
	Worktrees []claimed `json:"worktrees"`
}

type claimed struct {
	Main   string `json:"main"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Tree   string `json:"tree"`
}

// TakeBack removes what a crash left of worktrees that never got their agent. One that has been used since is kept.
func (c Claim) TakeBack(ctx context.Context) error {
	s := &Set{layout: layout{folder: c.Folder}}
	var unreachable error
	for _, one := range c.Worktrees {
		main, err := git.Open(ctx, one.Main)
		if err != nil {
			unreachable = errors.Join(unreachable, err)
			continue
		}
		s.members = append(s.members, &Worktree{Path: one.Path, Branch: one.Branch, Base: one.Base, Tree: one.Tree, main: main, made: one.Path})
	}
	return errors.Join(unreachable, s.remove(ctx, s.members, (*Worktree).takeBack))
}

func (w *Worktree) takeBack(ctx context.Context) error {
	// Git makes the folder first, and the worktree around it makes one for a submodule.
	if entries, err := os.ReadDir(w.made); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return w.abandon(ctx)
	}
	if tip, err := w.main.Branch(ctx, w.Branch); err != nil || tip == "" {
		return err
	}
	// This fails unless the crash came while the worktree was being removed.
	_ = w.main.Command("worktree", "remove", "--force", "--", w.made).Run(ctx)
	return w.removeBranch(ctx)
}
