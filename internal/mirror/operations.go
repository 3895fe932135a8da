package mirror

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// mirroredIntent stands for the journal of an operation that another daemon ran, and only that one can undo.
const mirroredIntent = `{"mirrored":true}`

// ranThere holds the kinds of operation that a site runs for an agent that has a copy. The others are run here, on that.
var ranThere = []api.OperationKind{api.OperationRename, api.OperationDelete, api.OperationMerge, api.OperationDiscard, api.OperationRestore}

// mirrored reads the record of an operation. ours means that this daemon ran it.
func mirrored(ctx context.Context, tx *store.Tx, id string) (op *api.Operation, ours bool, err error) {
	row, err := tx.OperationRow(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	} else if err != nil || row.Intent != mirroredIntent {
		return nil, true, err
	}
	err = json.Unmarshal([]byte(row.Doc), &op)
	return op, false, err
}

// Mirrored returns an operation that another daemon ran, or nil for any other ID.
func (m *Mirror) Mirrored(ctx context.Context, id string) (*api.Operation, error) {
	return store.Get(ctx, m.opts.Store, func(tx *store.Tx) (*api.Operation, error) {
		op, _, err := mirrored(ctx, tx, id)
		return op, err
	})
}

// takeOperation leaves out one that is open, which this daemon would take for its own to recover.
func (b *batch) takeOperation(op api.Operation) error {
	mine, err := find(b.tx, op.Agent)
	ended := slices.Contains([]api.OperationState{api.OperationDone, api.OperationUndone, api.OperationFailed}, op.State)
	if err != nil || mine == nil || !b.owns(*mine) || !ended || !agent.IsID(op.ID) || !kindShape.MatchString(string(op.Kind)) {
		return err
	}
	known, ours, err := mirrored(b.ctx, b.tx, op.ID)
	if err != nil || ours || (known != nil && known.Agent != mine.ID) {
		return err
	}
	onHost, err := hosted(b.tx, *mine)
	if err != nil {
		return err
	}
	wanted := onHost || slices.Contains(ranThere, op.Kind)
	if op.Undoes != "" {
		undone, _, err := mirrored(b.ctx, b.tx, op.Undoes)
		if wanted = undone != nil && undone.Host == b.site.Host; err != nil {
			return err
		}
	}
	roots, err := b.roots(*mine)
	if err != nil || !wanted {
		return err
	}
	op.Host, op.Summary, op.Files = b.site.Host, name(op.Summary), append([]api.OperationFile{}, op.Files...)
	for i, file := range op.Files {
		op.Files[i].Root = roots.inward(file.Root)
	}
	doc, err := json.Marshal(op)
	if err != nil {
		return err
	}
	if known == nil {
		err = b.tx.InsertOperation(b.ctx, db.InsertOperationParams{ID: op.ID, State: string(op.State), Doc: string(doc), Intent: mirroredIntent})
	} else {
		err = b.tx.UpdateOperation(b.ctx, db.UpdateOperationParams{ID: op.ID, State: string(op.State), Doc: string(doc)})
	}
	return errors.Join(err, b.tx.Emit(api.Event{Kind: api.EventOperationUpdated, Operation: &op}))
}
