// Package oplog is the one route by which Spinney changes files in a checkout: lock, snapshot, record the
// intent, act, verify, record the result.
//
// The raw bytes and mode of each path, before and after, are on disk in a journal before the first write.
// A write happens only if the path still holds what was recorded, and never follows a link. An operation
// that fails or is cut short is rolled back, and one that is done can be undone.
package oplog

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

// Gate is an operation's way to the agents.
type Gate interface {
	// Hold waits a bounded time for the turns running in these top folders, and
	// keeps new ones from starting until release. Otherwise it fails with CodeBusy.
	Hold(ctx context.Context, tops []string) (release func(), err error)
	// Change stores changes to agents in one transaction with write. If that fails, none of it happens.
	Change(ctx context.Context, changes []AgentChange, write func(*store.Tx) error) error
}

// Log runs and remembers operations.
type Log struct {
	// Observe, if set before first use, is called at each point where a crash leaves something different on disk.
	Observe func(point string)
	// Lender, if set before first use, is asked for the checkouts of each operation.
	Lender Lender

	store *store.Store
	dir   string
	gate  Gate

	mu       sync.Mutex
	locks    map[string]chan struct{} // by common git directory
	reserved []string                 // top folders in which a commit is under way
}

// New returns a log that keeps its journals in dir.
func New(st *store.Store, dir string, gate Gate) *Log {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute // git is handed these paths from other folders
	}
	return &Log{store: st, dir: dir, gate: gate, locks: map[string]chan struct{}{}}
}

// Spec describes an operation before it is planned.
type Spec struct {
	Kind    api.OperationKind
	Summary string
	Agent   string
	Writes  []*git.Repo // the checkouts that it may change
	Holds   []string    // more top folders to keep turns out of
	Reads   []string    // more top folders that it takes files from, which a commit's hooks may have half changed
	Locks   []*git.Repo // more repositories to lock
	// Undoes names the operation that this one is run to undo. It is then shown as an undo, and Kind is its Effect.
	Undoes    string
	Automatic bool // no one asked for it
	// Unborrowed takes a copy for a plain worktree, and leaves the agent's host alone. A move always does.
	Unborrowed bool
	// Unlisted is Unborrowed for an operation that is never shown and has no undo. It is as safe from a crash as any.
	Unlisted bool
}

// Run calls plan with the repositories locked, and carries out what plan put in the draft, in all
// checkouts or in none. If that is nothing, nothing is recorded and the operation is nil.
func (l *Log) Run(ctx context.Context, spec Spec, plan func(*Draft) error) (*api.Operation, error) {
	if !spec.borrows() {
		return l.run(ctx, spec, plan)
	}
	loan, err := l.borrow(ctx, spec.need())
	if err != nil {
		return nil, err
	}
	op, err := l.run(ctx, spec, func(d *Draft) error {
		d.rec.Borrowed = loan.Return != nil
		for _, warning := range loan.Warnings {
			d.Warn("%s", warning)
		}
		return plan(d)
	})
	if retracted := loan.end(ctx); retracted != nil && err == nil {
		return nil, retracted
	}
	return op, err
}

func (l *Log) run(ctx context.Context, spec Spec, plan func(*Draft) error) (*api.Operation, error) {
	places := placesOf(slices.Concat(spec.Writes, spec.Locks))
	tops := append(topsOf(places[:len(spec.Writes)]), spec.Holds...)
	release, err := l.gate.Hold(ctx, tops)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := l.settleEarlier(ctx, places); err != nil {
		return nil, err
	}
	unlock, err := l.lock(ctx, places)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := l.requireUnreserved(slices.Concat(tops, spec.Reads)); err != nil {
		return nil, err
	}

	rec, err := l.prepare(ctx, spec, plan)
	if err != nil || rec == nil {
		return nil, explain(err)
	}
	// From here on, stopping half-way would be worse than finishing.
	if err := l.carryOut(context.WithoutCancel(ctx), rec); err != nil {
		return nil, err
	}
	return &rec.Operation, nil
}

// prepare makes everything durable that carrying out or rolling back will need. It changes no checkout.
func (l *Log) prepare(ctx context.Context, spec Spec, plan func(*Draft) error) (*record, error) {
	draft, err := l.newDraft(ctx, spec)
	if err != nil {
		return nil, err
	}
	defer draft.close()
	if err := plan(draft); err != nil {
		return nil, err
	}
	return draft.seal(ctx)
}

func (l *Log) carryOut(ctx context.Context, rec *record) error {
	defer l.forget(rec)
	l.reached("journalled")
	if err := l.insert(ctx, rec); err != nil {
		return explain(err)
	}
	l.reached("intent recorded")
	w, err := l.newWriter(ctx, rec)
	if err != nil {
		return errors.Join(explain(err), l.recordFailure(ctx, rec))
	}
	defer w.close()
	reached, err := w.forward(ctx)
	if err == nil {
		w.verify()
		l.reached("verified")
		err = l.recordSuccess(ctx, rec)
	}
	if err == nil {
		l.reached("result recorded")
		return nil
	}
	rec.Warnings = nil // they were about a result that now will not stand
	if stuck := w.back(ctx, reached); stuck != nil {
		return l.leaveOpen(ctx, rec, errors.Join(err, stuck))
	}
	return errors.Join(withWarnings(explain(err), rec.Warnings), l.recordFailure(ctx, rec))
}

// lock takes the repositories' locks in one order, so that two operations cannot wait for each other.
func (l *Log) lock(ctx context.Context, places []place) (unlock func(), err error) {
	var dirs []string
	for _, p := range places {
		dirs = append(dirs, string(p.CommonDir))
	}
	slices.Sort(dirs)
	var held []chan struct{}
	unlock = func() {
		for _, lock := range held {
			<-lock
		}
	}
	for _, dir := range slices.Compact(dirs) {
		lock := l.lockOf(dir)
		select {
		case lock <- struct{}{}:
			held = append(held, lock)
		case <-ctx.Done():
			unlock()
			return nil, ctx.Err()
		}
	}
	return unlock, nil
}

func (l *Log) lockOf(commonDir string) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.locks[commonDir] == nil {
		l.locks[commonDir] = make(chan struct{}, 1)
	}
	return l.locks[commonDir]
}

func (l *Log) reached(point string) {
	if l.Observe != nil {
		l.Observe(point)
	}
}
