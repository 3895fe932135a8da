package handoff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	trashSuffix    = ".moved-back"
	deletingSuffix = ".deleting"
	// entryTrash, in a repository's git folder, takes git's entries for removed worktrees.
	entryTrash = "spinney-trash"
)

// claimed is the worktrees that a move makes before its operation is recorded.
type claimed struct {
	Operation string         `json:"operation"`
	Claim     worktree.Claim `json:"claim"`
}

const claimIntent store.Intent[claimed] = "move"

// Recover takes back the worktrees of each move that a crash kept from happening. The log must have recovered first.
func Recover(ctx context.Context, st *store.Store, log *oplog.Log) error {
	return claimIntent.Settle(ctx, st, func(ctx context.Context, c claimed) error {
		if abandoned, err := abandoned(ctx, log, c.Operation); err != nil || !abandoned {
			return err
		}
		return c.Claim.TakeBack(ctx)
	})
}

// abandoned reports whether an operation was never recorded, or has been rolled back.
func abandoned(ctx context.Context, log *oplog.Log, id string) (bool, error) {
	op, err := log.Get(ctx, id)
	if api.HasCode(err, api.CodeNotFound) {
		return true, nil
	}
	return op.State == api.OperationFailed, err
}

// trashPlaces says where an agent's folder goes, and then git's entry for each of its worktrees.
func trashPlaces(home, operation, folder string, opened []worktree.Opened) []rename {
	places := []rename{{From: oplog.Name(folder), To: oplog.Name(filepath.Join(worktree.TrashDir(home), operation+trashSuffix))}}
	for i, c := range opened {
		to := filepath.Join(c.Main.CommonDir, entryTrash, fmt.Sprintf("%s-%d%s", operation, i, trashSuffix))
		places = append(places, rename{From: oplog.Name(c.Repo.GitDir), To: oplog.Name(to)})
	}
	return places
}

// EmptyTrash deletes the worktrees of the moves that were undone before a time. Their work is in the main checkout, so only ignored files go.
func EmptyTrash(ctx context.Context, log *oplog.Log, trashDir string, before time.Time) (emptied int, err error) {
	entries, _ := os.ReadDir(trashDir) // missing until something is removed
	for _, entry := range entries {
		id, ours := strings.CutSuffix(strings.TrimSuffix(entry.Name(), deletingSuffix), trashSuffix)
		if !ours {
			continue
		}
		var rec record
		op, errGet := log.Get(ctx, id)
		if errGet != nil || op.State == api.OperationOpen || !op.CreatedAt.Before(before) || log.Details(ctx, id, &rec) != nil || !rec.Back {
			continue
		}
		if failure := deleteTrashed(filepath.Join(trashDir, id+trashSuffix), rec.Trashed[1:]); failure != nil {
			err = errors.Join(err, failure)
		} else {
			emptied++
		}
	}
	return emptied, err
}

// deleteTrashed renames the folder first, so that a redo never takes half of it for the whole.
func deleteTrashed(folder string, entries []rename) error {
	if err := os.Rename(folder, folder+deletingSuffix); err != nil && !exists(oplog.Name(folder+deletingSuffix)) {
		return err
	}
	for _, entry := range entries {
		if err := os.RemoveAll(string(entry.To)); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(string(entry.To))) // only if it is empty
	}
	// Some tools make their caches read-only.
	_ = filepath.WalkDir(folder+deletingSuffix, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeDir {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder + deletingSuffix)
}
