package cleanup

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// submodule is a checkout in a worktree whose repository lives in the worktree's entry. The two name each other by relative paths.
type submodule struct {
	Dir    string `json:"dir"`    // from the worktree's top
	GitDir string `json:"gitDir"` // from its entry
}

// spot is where a worktree's files and its entry are.
type spot struct{ top, entry string }

// repoint makes a worktree that lies at now work once it is at next. It sets
// every pointer whatever it held, so an attempt that is cut short does no harm.
func repoint(ctx context.Context, main *git.Repo, now, next spot, submodules []submodule) error {
	err := errors.Join(
		writeDurably(filepath.Join(now.top, ".git"), "gitdir: "+filepath.ToSlash(next.entry)+"\n"),
		pointEntry(now.entry, next.top))
	if err != nil {
		return err
	}
	for _, sub := range submodules {
		pointer, config := filepath.Join(now.top, sub.Dir, ".git"), filepath.Join(now.entry, sub.GitDir, "config")
		if !exists(config) {
			continue
		}
		dir, gitDir := filepath.Join(next.top, sub.Dir), filepath.Join(next.entry, sub.GitDir)
		if err := main.Command("config", "--file", config, "core.worktree", pathTo(dir, gitDir)).Run(ctx); err != nil {
			return err
		}
		if _, ok := worktree.ReadPointer(pointer); ok {
			if err := writeDurably(pointer, "gitdir: "+pathTo(gitDir, dir)+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

func pointEntry(entry, top string) error {
	return writeDurably(filepath.Join(entry, "gitdir"), filepath.ToSlash(filepath.Join(top, ".git"))+"\n")
}

// pathTo is relative where it can be, as git writes it.
func pathTo(target, from string) string {
	if rel, err := filepath.Rel(from, target); err == nil {
		target = rel
	}
	return filepath.ToSlash(target)
}
