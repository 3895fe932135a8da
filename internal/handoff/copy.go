package handoff

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// copyAsItIs gives a new worktree what git's checkout of the main one's files lacks: its staging, and the
// raw bytes and permissions of the files that are uncommitted or differ from left. Then it compares the two.
func copyAsItIs(ctx context.Context, main *oplog.Checkout, made *worktree.Worktree, left string) error {
	repo, err := git.Open(ctx, made.Path)
	if err != nil {
		return err
	}
	if err := repo.Command("read-tree", "--reset", main.Snapshot.Index).Run(ctx); err != nil {
		return err
	}
	for _, from := range []string{made.Base, left} {
		changes, err := repo.Changes(ctx, from, main.Snapshot.Tree)
		if err == nil {
			err = copyRaw(main.Repo, repo, changes)
		}
		if err != nil {
			return err
		}
	}
	differing, err := differences(ctx, repo, main.Snapshot.Tree)
	if err == nil && len(differing) > 0 {
		// Git overlooks an ignored file unless the index has it, and a tree cannot hold an intent to add.
		_ = repo.Command("add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul").StdinRecords(differing).Run(ctx)
		differing, err = differences(ctx, repo, main.Snapshot.Tree)
	}
	if err != nil || len(differing) == 0 {
		return err
	}
	refusal := api.Errorf(api.CodeRefused,
		"The agent was not moved, because %s came out differently in the worktree than in %s. If you were not editing, a git hook or filter changes them.",
		git.NamePaths(differing), main.Repo.Top)
	refusal.Paths = differing
	return refusal
}

// differences lists the files of tree that a checkout lacks or has otherwise. A hook may add more, and a submodule is a root of its own or empty.
func differences(ctx context.Context, repo *git.Repo, tree string) (paths []string, err error) {
	snap, err := snapshot.Take(ctx, repo)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, tree, snap.Tree)
	for _, change := range changes {
		if change.From.Exists() && change.From.Mode != git.ModeSubmodule {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

func copyRaw(from, to *git.Repo, changes []git.Change) error {
	source, err := os.OpenRoot(from.Top)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.OpenRoot(to.Top)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	for _, change := range changes {
		if !change.To.IsFile() {
			continue
		}
		// One that is missing is outside a sparse checkout, or shows up when the two are compared.
		if err := copyFile(source, target, change.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func copyFile(source, target *os.Root, path string) error {
	raw, err := source.ReadFile(path)
	if err != nil {
		return err
	}
	if checkedOut, err := target.ReadFile(path); err != nil || !bytes.Equal(raw, checkedOut) {
		if err := errors.Join(target.MkdirAll(filepath.Dir(path), 0o777), target.WriteFile(path, raw, 0o600)); err != nil {
			return err
		}
	}
	for _, name := range slices.AppendSeq([]string{path}, git.Folders(path)) {
		if info, err := source.Stat(name); err == nil && (!info.IsDir() || info.Mode()&0o700 == 0o700) {
			_ = target.Chmod(name, info.Mode().Perm()) // some file systems have no modes
		}
	}
	return nil
}
