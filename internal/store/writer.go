package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
)

const maxBatch = 128

type write struct {
	ctx  context.Context
	fn   func(*Tx) error
	err  error
	done chan struct{}
}

// Write runs fn in a transaction, and returns once that is on disk. If fn fails, nothing of it
// is kept. Writes that wait together share one sync, so fn must be quick and must not call Write.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	w := &write{ctx: ctx, fn: fn, done: make(chan struct{})}
	select {
	case s.writes <- w:
		<-w.done
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closing:
		return api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")
	}
}

func (s *Store) writeBatches() {
	defer close(s.closed)
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.writes:
			batch := s.gather(first)
			err := s.commit(batch)
			s.announce()
			for _, w := range batch {
				if err != nil {
					w.err = fmt.Errorf("cannot write to Spinney's database: %w", err)
				}
				close(w.done)
			}
		}
	}
}

func (s *Store) gather(first *write) []*write {
	batch := []*write{first}
	for len(batch) < maxBatch {
		select {
		case w := <-s.writes:
			batch = append(batch, w)
		default:
			return batch
		}
	}
	return batch
}

func (s *Store) commit(batch []*write) error {
	tx, err := s.writer.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, w := range batch {
		if err := w.runIn(tx); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// runIn uses a savepoint, so that one failed write does not take its batch with it.
func (w *write) runIn(tx *sql.Tx) error {
	ctx := context.WithoutCancel(w.ctx)
	if _, err := tx.ExecContext(ctx, "SAVEPOINT one"); err != nil {
		return err
	}
	if w.err = w.fn(newTx(ctx, tx)); w.err != nil {
		if _, err := tx.ExecContext(ctx, "ROLLBACK TO one"); err != nil {
			return errors.Join(w.err, err)
		}
	}
	_, err := tx.ExecContext(ctx, "RELEASE one")
	return err
}
