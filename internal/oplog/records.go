package oplog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const defaultPage = 50

// Latest stands for the newest operation that is done, and that the user asked for.
const Latest = "latest"

// List returns a page of the operations made before the one named, or the newest.
func (l *Log) List(ctx context.Context, before string, limit int) (api.OperationList, error) {
	if limit <= 0 {
		limit = defaultPage
	}
	return store.Get(ctx, l.store, func(tx *store.Tx) (list api.OperationList, err error) {
		start := db.OperationRowRow{Position: math.MaxInt64}
		if before != "" {
			if start, err = tx.OperationRow(ctx, before); errors.Is(err, sql.ErrNoRows) {
				return list, api.Errorf(api.CodeInvalid, "%q does not name a page. Pass the last page's next value as before.", before)
			} else if err != nil {
				return list, err
			}
		}
		docs, err := tx.OperationDocs(ctx, db.OperationDocsParams{Position: start.Position, Limit: int64(limit) + 1})
		if err != nil {
			return list, err
		}
		list.Operations = make([]api.Operation, min(len(docs), limit))
		for i := range list.Operations {
			if err := json.Unmarshal([]byte(docs[i]), &list.Operations[i]); err != nil {
				return list, err
			}
		}
		if len(docs) > limit {
			list.Next = list.Operations[limit-1].ID
		}
		list.Cursor, err = tx.Cursor()
		return list, err
	})
}

// Get returns the operation whose ID starts with prefix, or the Latest.
func (l *Log) Get(ctx context.Context, prefix string) (api.Operation, error) {
	rec, err := l.find(ctx, prefix)
	if err != nil {
		return api.Operation{}, err
	}
	return rec.Operation, nil
}

// Details reads what an operation's draft was told to Remember.
func (l *Log) Details(ctx context.Context, id string, into any) error {
	rec, err := l.find(ctx, id)
	if err != nil {
		return err
	}
	return json.Unmarshal(rec.Details, into)
}

// Effect returns an operation's kind or, for an undo that was run as another kind, that one.
func (l *Log) Effect(ctx context.Context, id string) (api.OperationKind, error) {
	rec, err := l.find(ctx, id)
	if err != nil {
		return "", err
	}
	return cmp.Or(rec.Effect, rec.Kind), nil
}

// find returns the record whose ID starts with prefix, or the Latest.
func (l *Log) find(ctx context.Context, prefix string) (*record, error) {
	return store.Get(ctx, l.store, func(tx *store.Tx) (*record, error) {
		// "~" sorts after every character of an ID.
		ids, err := tx.OperationIDsInRange(ctx, db.OperationIDsInRangeParams{Low: prefix, High: prefix + "~"})
		if prefix == Latest {
			ids, err = tx.LatestRequestedOperationIDs(ctx)
		}
		switch {
		case err != nil:
			return nil, err
		case len(ids) == 0 && prefix == Latest:
			return nil, api.Errorf(api.CodeNotFound, "There is no operation to undo.")
		case len(ids) == 0 || prefix == "":
			return nil, api.Errorf(api.CodeNotFound, "No operation has the ID %q. `spinney ops` shows them all.", prefix)
		case len(ids) > 1:
			return nil, api.Errorf(api.CodeInvalid, "%q starts the IDs of several operations, such as %s and %s. Give more of it.", prefix, ids[0], ids[1])
		}
		return load(ctx, tx, ids[0])
	})
}

func load(ctx context.Context, tx *store.Tx, id string) (*record, error) {
	row, err := tx.OperationRow(ctx, id)
	if err != nil {
		return nil, err
	}
	var rec record
	return &rec, errors.Join(json.Unmarshal([]byte(row.Doc), &rec.Operation), json.Unmarshal([]byte(row.Intent), &rec.intent))
}

func (l *Log) insert(ctx context.Context, rec *record) error {
	encoded, err := json.Marshal(rec.intent)
	if err != nil {
		return err
	}
	return l.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.InsertOperation(ctx, db.InsertOperationParams{ID: rec.ID, Intent: string(encoded)}); err != nil {
			return err
		}
		if rec.Unlisted {
			if err := tx.HideOperation(ctx, rec.ID); err != nil {
				return err
			}
		}
		return setState(ctx, tx, rec, api.OperationOpen)
	})
}

// recordSuccess stores the result, the agents, the apply bases and the effect on undone operations in one transaction.
func (l *Log) recordSuccess(ctx context.Context, rec *record) error {
	return l.gate.Change(ctx, rec.agentChanges(), func(tx *store.Tx) error {
		if err := putBases(ctx, tx, rec); err != nil {
			return err
		}
		// Undoing an undo puts what that undid back in force, and so on down the chain.
		state, next := api.OperationUndone, api.OperationDone
		for id := rec.Undoes; id != ""; state, next = next, state {
			earlier, err := load(ctx, tx, id)
			if err != nil {
				return err
			}
			if err := setState(ctx, tx, earlier, state); err != nil {
				return err
			}
			id = earlier.Undoes
		}
		return l.conclude(ctx, tx, rec, api.OperationDone)
	})
}

func (l *Log) recordFailure(ctx context.Context, rec *record) error {
	return l.store.Write(ctx, func(tx *store.Tx) error { return l.conclude(ctx, tx, rec, api.OperationFailed) })
}

func setState(ctx context.Context, tx *store.Tx, rec *record, state api.OperationState) error {
	rec.State = state
	doc, err := json.Marshal(rec.Operation)
	if err != nil {
		return err
	}
	if err := tx.UpdateOperation(ctx, db.UpdateOperationParams{ID: rec.ID, State: string(state), Doc: string(doc)}); err != nil || rec.Unlisted {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventOperationUpdated, Operation: &rec.Operation})
}
