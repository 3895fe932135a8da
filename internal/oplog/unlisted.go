package oplog

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// conclude stores how an operation ended. An unlisted one is forgotten, unless its journal holds the only copy of a file.
func (l *Log) conclude(ctx context.Context, tx *store.Tx, rec *record, state api.OperationState) error {
	if rec.Unlisted && !l.keptBoth(rec.ID) {
		rec.State = state
		return tx.DeleteOperation(ctx, rec.ID)
	}
	if rec.Unlisted {
		rec.Unlisted, rec.Expired = false, true // it saved no snapshot to undo with
		if err := tx.ListOperation(ctx, rec.ID); err != nil {
			return err
		}
	}
	return setState(ctx, tx, rec, state)
}

func (l *Log) keptBoth(id string) bool {
	both, err := exists(filepath.Join(string(l.journalOf(id)), keptFolder))
	return both || err != nil
}

// forget removes the journal of an unlisted operation that has ended.
func (l *Log) forget(rec *record) {
	if rec.Unlisted && rec.State != api.OperationOpen {
		_ = os.RemoveAll(string(l.journalOf(rec.ID))) // it only takes up room
	}
}
