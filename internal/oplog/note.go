package oplog

import (
	"context"
	"encoding/json"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Note records an operation that has a journal of its own, in the transaction that decides it. Only its kind's reverser can undo it.
// It takes the ID, Kind, Summary, Agent, Undoes, Automatic, Touched and Warnings of op.
func Note(ctx context.Context, tx *store.Tx, op api.Operation, details any) (err error) {
	rec := &record{Operation: op}
	rec.Files, rec.CreatedAt = []api.OperationFile{}, time.Now().UTC()
	if rec.Details, err = json.Marshal(details); err != nil {
		return err
	}
	state, next := api.OperationUndone, api.OperationDone
	for id := rec.Undoes; id != ""; state, next = next, state {
		earlier, err := load(ctx, tx, id)
		if err != nil {
			return err
		}
		if id == rec.Undoes {
			rec.Effect, rec.Kind, rec.Summary = rec.Kind, api.OperationUndo, undoSummary(earlier.Operation)
		}
		if err := setState(ctx, tx, earlier, state); err != nil {
			return err
		}
		id = earlier.Undoes
	}
	encoded, err := json.Marshal(rec.intent)
	if err != nil {
		return err
	}
	if err := tx.InsertOperation(ctx, db.InsertOperationParams{ID: rec.ID, Intent: string(encoded)}); err != nil {
		return err
	}
	return setState(ctx, tx, rec, api.OperationDone)
}
