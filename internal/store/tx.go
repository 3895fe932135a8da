package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/spinney-app/spinney/internal/store/db"
)

// Tx is a transaction. It has the generated queries, and methods that speak the API's types.
// A method that changes state also emits the event for it.
type Tx struct {
	*db.Queries
	raw db.DBTX
	ctx context.Context
	// origin is set while another daemon's event is stored.
	origin *origin
}

func newTx(ctx context.Context, tx *sql.Tx) *Tx {
	raw := uninterrupted{tx}
	return &Tx{Queries: db.New(raw), raw: raw, ctx: ctx}
}

// uninterrupted hides cancellation from SQLite, which answers an interrupt by rolling
// back the whole transaction, other callers' writes included.
type uninterrupted struct{ *sql.Tx }

func (u uninterrupted) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return u.Tx.ExecContext(context.WithoutCancel(ctx), query, args...)
}

func (u uninterrupted) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return u.Tx.QueryContext(context.WithoutCancel(ctx), query, args...)
}

func (u uninterrupted) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return u.Tx.QueryRowContext(context.WithoutCancel(ctx), query, args...)
}

func encode(value any) (string, error) {
	doc, err := json.Marshal(value)
	return string(doc), err
}

func decode[T any](doc string) (value T, err error) {
	if err := json.Unmarshal([]byte(doc), &value); err != nil {
		return value, fmt.Errorf("a stored %T is damaged: %w", value, err)
	}
	return value, nil
}

// decodeAll takes a query's two results, and never returns a nil slice without an error.
func decodeAll[T any](docs []string, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	values := make([]T, len(docs))
	for i, doc := range docs {
		if values[i], err = decode[T](doc); err != nil {
			return nil, err
		}
	}
	return values, nil
}
