package oplog

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
)

// Expire removes the journals and snapshots of the operations made before a time, except those that keep chooses, and
// returns how many. They can then no longer be undone. The refs that hold apply bases stay, since a later apply needs them.
func (l *Log) Expire(ctx context.Context, before time.Time, keep func(api.Operation) bool) (expired int, err error) {
	docs, err := store.Get(ctx, l.store, func(tx *store.Tx) ([]string, error) { return tx.UnexpiredOperationDocs(ctx) })
	if err != nil {
		return 0, err
	}
	for _, doc := range docs {
		var op api.Operation
		if err := json.Unmarshal([]byte(doc), &op); err != nil {
			return expired, err
		}
		if !op.CreatedAt.Before(before) || keep(op) {
			continue
		}
		if done, failure := l.expire(ctx, op.ID); failure != nil {
			err = errors.Join(err, failure)
		} else if done {
			expired++
		}
	}
	return expired, err
}

func (l *Log) expire(ctx context.Context, id string) (done bool, err error) {
	rec, err := l.find(ctx, id)
	if err != nil {
		return false, err
	}
	unlock, err := l.lock(ctx, rec.locked())
	if err != nil {
		return false, err
	}
	defer unlock()
	if rec, err = l.find(ctx, id); err != nil { // it may have been undone meanwhile
		return false, err
	}
	// It holds the only copy of one of two versions of a file, and a warning has told the user so.
	if l.keptBoth(id) {
		return false, nil
	}
	for _, p := range rec.Places {
		if err := p.dropRefs(ctx, id); err != nil {
			return false, err
		}
	}
	if err := os.RemoveAll(string(l.journalOf(id))); err != nil {
		return false, err
	}
	rec.Expired = true
	return true, l.store.Write(ctx, func(tx *store.Tx) error { return setState(ctx, tx, rec, rec.State) })
}

func (p place) dropRefs(ctx context.Context, id string) error {
	if there, err := exists(string(p.CommonDir)); !there {
		return err
	}
	prefix := snapshot.RefPrefix + "operations/" + id
	deletions, err := p.refs().Command("for-each-ref", "--format=delete %(refname)", prefix+"/snapshot-*", prefix+"/"+asParked+"-*").Line(ctx)
	if err != nil || deletions == "" {
		return err
	}
	return p.refs().Command("update-ref", "--stdin").Stdin(strings.NewReader(deletions + "\n")).Run(ctx)
}
