package store

import (
	"context"
	"log/slog"

	"github.com/spinney-app/spinney/internal/store/db"
)

// Intent is a kind of work in git that is not an operation, but that a crash could leave half done.
// T is what it takes to settle one.
type Intent[T any] string

// Begin records the work before it starts.
func (kind Intent[T]) Begin(ctx context.Context, s *Store, id string, work T) error {
	doc, err := encode(work)
	if err != nil {
		return err
	}
	return s.Write(ctx, func(tx *Tx) error {
		return tx.UpsertIntent(ctx, db.UpsertIntentParams{Kind: string(kind), ID: id, Doc: doc})
	})
}

// EndIn forgets the work in the transaction that records its result.
func (kind Intent[T]) EndIn(tx *Tx, id string) error {
	return tx.DeleteIntent(tx.ctx, db.DeleteIntentParams{Kind: string(kind), ID: id})
}

// End forgets the work. If that fails, the next start settles it again, which must be harmless.
func (kind Intent[T]) End(ctx context.Context, s *Store, id string) {
	if err := s.Write(context.WithoutCancel(ctx), func(tx *Tx) error { return kind.EndIn(tx, id) }); err != nil {
		slog.Error("cannot close an intent", "kind", kind, "error", err)
	}
}

// Settle tries once to settle each piece of work that never ended. A repository that is gone must not stop the daemon.
func (kind Intent[T]) Settle(ctx context.Context, s *Store, settle func(context.Context, T) error) error {
	rows, err := Get(ctx, s, func(tx *Tx) ([]db.IntentRowsRow, error) { return tx.IntentRows(ctx, string(kind)) })
	for _, row := range rows {
		work, err := decode[T](row.Doc)
		if err == nil {
			err = settle(ctx, work)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			slog.Warn("left unfinished work as it is", "kind", kind, "work", row.Doc, "error", err)
		}
		kind.End(ctx, s, row.ID)
	}
	return err
}
