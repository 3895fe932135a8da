package oplog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// unsettledPrefix starts the warning on an operation that could be neither finished nor rolled back.
const unsettledPrefix = "This operation stopped part-way"

// Recover settles the operations that a crash left open. Call it at start-up, before any turn or operation.
// One that cannot be settled yet, say on an unplugged disk, stays open with a warning and is no error.
func (l *Log) Recover(ctx context.Context) error {
	entries, _ := os.ReadDir(l.dir) // missing before the first operation
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), draftSuffix) {
			_ = os.RemoveAll(filepath.Join(l.dir, entry.Name()))
		}
	}
	open, err := l.openRecords(ctx)
	for _, rec := range open {
		if err := l.settle(ctx, rec); err != nil && !api.HasCode(err, api.CodeNeedsRepair) {
			return err
		}
	}
	return err
}

// settleEarlier keeps an operation from building on one that is still half done.
func (l *Log) settleEarlier(ctx context.Context, places []place) error {
	open, err := l.openRecords(ctx)
	tops := topsOf(places)
	for _, rec := range open {
		if slices.ContainsFunc(rec.locked(), func(p place) bool { return slices.Contains(tops, string(p.Top)) }) {
			if err := l.settle(ctx, rec); err != nil {
				return err
			}
		}
	}
	return err
}

func (l *Log) openRecords(ctx context.Context) ([]*record, error) {
	return store.Get(ctx, l.store, func(tx *store.Tx) ([]*record, error) {
		ids, err := tx.OperationIDsByState(ctx, db.OperationIDsByStateParams{State: string(api.OperationOpen), Limit: -1})
		if err != nil {
			return nil, err
		}
		records := make([]*record, len(ids))
		for i, id := range ids {
			if records[i], err = load(ctx, tx, id); err != nil {
				return nil, err
			}
		}
		return records, nil
	})
}

// settle counts an open operation as done if its last write happened, and otherwise rolls it back.
func (l *Log) settle(ctx context.Context, rec *record) error {
	unlock, err := l.lock(ctx, rec.locked())
	if err != nil {
		return err
	}
	defer unlock()
	ctx = context.WithoutCancel(ctx)
	if rec, err = l.find(ctx, rec.ID); api.HasCode(err, api.CodeNotFound) || err == nil && rec.State != api.OperationOpen {
		return nil // it was running, and ended while we waited
	} else if err != nil {
		return err
	}
	defer l.forget(rec)
	rec.Warnings = slices.DeleteFunc(rec.Warnings, func(w string) bool { return strings.HasPrefix(w, unsettledPrefix) })
	w, err := l.newWriter(ctx, rec)
	if err != nil {
		return l.leaveOpen(ctx, rec, err)
	}
	defer w.close()
	w.removeStaged()
	if w.finished(ctx) {
		w.verify()
		if err := errors.Join(w.finishFolders(), w.sync()); err != nil {
			return l.leaveOpen(ctx, rec, err)
		}
		return l.recordSuccess(ctx, rec)
	}
	rec.Warnings = nil
	rec.warn("This operation was interrupted, and has been rolled back. Run it again.")
	if err := w.back(ctx, len(rec.Steps)+len(rec.Actions)); err != nil {
		return l.leaveOpen(ctx, rec, err)
	}
	return l.recordFailure(ctx, rec)
}

// finished reports whether the last action happened. With no action, the last file must hold its new state, and none its old one.
func (w *writer) finished(ctx context.Context) bool {
	if n := len(w.rec.Actions); n > 0 {
		reached, _ := exists(w.lastActionMark())
		done, _ := w.rec.Actions[n-1].effect().happened(ctx, w) // rolling back meets these errors again
		return reached && done
	}
	files := slices.DeleteFunc(slices.Clone(w.rec.Steps), step.isFolder)
	if len(files) == 0 {
		return len(w.rec.Steps) == 0
	}
	last := files[len(files)-1]
	return w.holds(last, last.After) && !slices.ContainsFunc(files, func(s step) bool { return w.holds(s, s.Before) })
}

// finishFolders performs the steps that follow the last file's, which remove the folders that it emptied.
func (w *writer) finishFolders() error {
	first := len(w.rec.Steps)
	for first > 0 && len(w.rec.Actions) == 0 && w.rec.Steps[first-1].isFolder() {
		first--
	}
	for _, s := range w.rec.Steps[first:] {
		if err := w.perform(s); err != nil && !errors.Is(err, errEdited) {
			return err
		}
	}
	return nil
}

func (l *Log) leaveOpen(ctx context.Context, rec *record, cause error) error {
	rec.warn("%s and could not be rolled back yet: %v", unsettledPrefix, cause)
	stuck := api.Errorf(api.CodeNeedsRepair,
		"Operation %s stopped part-way and could not be rolled back yet. Every file it touched is saved in %s. Fix the cause, then try again or restart Spinney: %v",
		rec.ID, l.journalOf(rec.ID), cause)
	return errors.Join(stuck, l.store.Write(ctx, func(tx *store.Tx) error { return setState(ctx, tx, rec, api.OperationOpen) }))
}

// reopen opens the checkouts of an earlier operation, and none that has taken the place of one.
func reopen(ctx context.Context, places []place) ([]*git.Repo, error) {
	var repos []*git.Repo
	for _, p := range places {
		repo, err := git.Open(ctx, string(p.Top))
		if err != nil && !api.HasCode(err, api.CodeNotARepository) {
			return nil, err
		}
		if err != nil || repo.Top != string(p.Top) || !git.SameFile(repo.CommonDir, string(p.CommonDir)) {
			return nil, api.Errorf(api.CodeNeedsRepair, "%s is no longer the checkout that the operation changed. Put it back and try again.", p.Top)
		}
		repos = append(repos, repo)
	}
	return repos, nil
}
