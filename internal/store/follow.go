package store

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const retryDelay = 2 * time.Second

// Follower gives a service the stored state once, and then each later event of some kinds, so that it misses no change.
// One goroutine uses it at a time.
type Follower struct {
	Store *Store
	Kinds []api.EventKind
	// Begin reads the state that the events follow. It is called again after it fails.
	Begin func(*Tx) error
	// Handle runs outside any transaction. An event that it fails on is not repeated.
	Handle func(api.Event) error

	begun  bool
	cursor int64
}

// CatchUp calls Begin the first time. After that, it reads the log to its end.
func (f *Follower) CatchUp(ctx context.Context) error {
	if !f.begun {
		return f.Store.Read(ctx, func(tx *Tx) (err error) {
			if f.cursor, err = tx.Cursor(); err == nil {
				err = f.Begin(tx)
			}
			f.begun = err == nil
			return err
		})
	}
	for {
		changed := f.Store.Changed()
		rows, err := f.Store.Events(ctx, f.cursor, "")
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			f.cursor = row.Cursor
			if err := f.offer(row.Doc); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		default:
			if len(rows) < eventPage { // another read would find nothing
				return nil
			}
		}
	}
}

func (f *Follower) offer(doc string) error {
	// Most of the log is agents' output, which is not worth decoding.
	if !slices.ContainsFunc(f.Kinds, func(kind api.EventKind) bool { return strings.Contains(doc, string(kind)) }) {
		return nil
	}
	event, err := decode[api.Event](doc)
	if err != nil || !slices.Contains(f.Kinds, event.Kind) {
		return err
	}
	return f.Handle(event)
}

// Reset has the next CatchUp begin afresh.
func (f *Follower) Reset() { f.begun = false }

// Round does one round of a service's work, and returns a channel that is closed when the next is due: after any write
// since it began. If it fails, that is logged under failure, and the next is due after a pause, whatever is written.
func (s *Store) Round(ctx context.Context, failure string, work func(context.Context) error) (next <-chan struct{}) {
	changed := s.Changed()
	err := work(ctx)
	if err == nil || ctx.Err() != nil {
		return changed
	}
	slog.Error(failure, "error", err)
	retry := make(chan struct{})
	time.AfterFunc(retryDelay, func() { close(retry) })
	return retry
}
