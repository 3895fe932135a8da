package landing

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/update"
	"github.com/spinney-app/spinney/internal/worktree"
)

// maxAttempts bounds the runs of the checks for a landing whose base branch keeps moving.
const maxAttempts = 3

var (
	errCancelled = errors.New("the landing was cancelled")
	errBaseMoved = errors.New("a base branch moved during the landing")
)

// worker is the goroutine of one landing.
type worker struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (q *Queue) Watch(ctx context.Context) {
	remove := func(ctx context.Context, left worktree.Scratch) error { return left.Remove(ctx) }
	if err := scratchIntent.Settle(ctx, q.opts.Store, remove); err != nil && ctx.Err() == nil {
		slog.Error("cannot remove the last daemon's scratch worktrees", "error", err)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	for {
		if err := q.dispatch(ctx, &workers); err != nil && ctx.Err() == nil {
			slog.Error("cannot read the landing queue", "error", err)
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
			return
		}
	}
}

func (q *Queue) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// dispatch starts each landing that shares no repository with one before it.
func (q *Queue) dispatch(ctx context.Context, workers *sync.WaitGroup) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting, err := q.pending(ctx)
	var taken []string
	for _, rec := range waiting {
		if q.running[rec.ID] == nil && ctx.Err() == nil && !slices.ContainsFunc(rec.Repositories, func(dir string) bool { return slices.Contains(taken, dir) }) {
			q.start(ctx, rec, workers)
		}
		taken = append(taken, rec.Repositories...)
	}
	return err
}

func (q *Queue) start(ctx context.Context, rec *record, workers *sync.WaitGroup) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &worker{cancel: cancel, done: make(chan struct{})}
	q.running[rec.ID] = w
	workers.Go(func() {
		defer close(w.done)
		defer cancel(nil)
		if err := q.work(ctx, rec); err != nil {
			// It keeps its worker's place, so that it is not started again and again.
			slog.Error("cannot record the end of a landing; the next start takes it up", "landing", rec.ID, "error", err)
			return
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.running, rec.ID)
		q.nudge()
	})
}

// work takes a landing out of the queue, unless the daemon stops first.
func (q *Queue) work(ctx context.Context, rec *record) error {
	steady := context.WithoutCancel(ctx)
	if q.recognise(steady, rec) {
		return q.save(steady, rec)
	}
	err := errBaseMoved
	for n := 0; n < maxAttempts && errors.Is(err, errBaseMoved); n++ {
		err = (&attempt{Options: q.opts, q: q, rec: rec}).run(ctx)
	}
	mendable, isFault := errors.AsType[*fault](err)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errCancelled):
		rec.cancel()
	case ctx.Err() != nil:
		return nil
	case isFault:
		return q.sendBack(steady, rec, mendable)
	case errors.Is(err, errBaseMoved):
		rec.refuse(api.Errorf(api.CodeRefused, "%s moved during each of %d tries, so nothing was landed. Try again when it is quiet.", nameBranches(rec.Roots), maxAttempts))
	default:
		rec.refuse(err)
	}
	return q.save(steady, rec)
}

// recognise ends a landing whose operation went through just before a crash, and reports whether it is one.
func (q *Queue) recognise(ctx context.Context, rec *record) bool {
	if rec.Moving == "" {
		return false
	}
	op, err := q.opts.Operations.Get(ctx, rec.Moving)
	if err != nil || op.State != api.OperationDone && op.State != api.OperationUndone {
		return false
	}
	rec.landed(op)
	return true
}

func (r *record) landed(op api.Operation) {
	for _, warning := range op.Warnings {
		r.warn("%s", warning)
	}
	r.end(api.LandingLanded, r.landedOn())
}

func (r *record) landedOn() string {
	return "Landed on " + nameBranches(slices.DeleteFunc(slices.Clone(r.Roots), func(root api.LandingRoot) bool { return root.To == "" }))
}

func nameBranches(roots []api.LandingRoot) string {
	return update.NameBranches(roots, func(root api.LandingRoot) string { return root.Branch })
}
