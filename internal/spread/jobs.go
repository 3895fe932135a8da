package spread

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// A job that fails is tried again, ever more slowly.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// jobs runs work that brings something in line with what is stored. Each key has at most one goroutine, and none while nothing is due.
type jobs struct {
	mu sync.Mutex
	// ctx is nil until start, which finds all that was due before.
	ctx     context.Context
	again   map[string]chan struct{}
	running sync.WaitGroup
}

// start returns what waits for the jobs, once ctx has ended.
func (j *jobs) start(ctx context.Context) (wait func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ctx, j.again = ctx, map[string]chan struct{}{}
	return func() {
		j.mu.Lock()
		j.ctx = nil
		j.mu.Unlock()
		j.running.Wait()
	}
}

// due runs a job now, or again once it has ended. It does not wait.
func (j *jobs) due(key string, job func(context.Context) error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	ctx, again := j.ctx, j.again[key]
	switch {
	case ctx == nil || ctx.Err() != nil:
	case again == nil:
		again = make(chan struct{}, 1)
		j.again[key] = again
		j.running.Go(func() { j.run(ctx, key, again, job) })
	case len(again) == 0:
		again <- struct{}{}
	}
}

func (j *jobs) run(ctx context.Context, key string, again chan struct{}, job func(context.Context) error) {
	for delay := time.Duration(0); ctx.Err() == nil; {
		err := job(ctx)
		if err == nil {
			if delay = 0; j.rest(key, again) {
				return
			}
			continue
		}
		if delay == 0 && ctx.Err() == nil {
			slog.Warn("cannot look after a tree of agents now", "job", key, "error", err)
		}
		// A failure often changes an agent, which makes the job due. That must not make it spin.
		least := delay / 2
		delay = min(max(firstRetry, 2*delay), lastRetry)
		sleep(ctx, min(least, firstRetry), nil)
		sleep(ctx, delay, again)
	}
}

// rest ends a job's goroutine, unless it is due again.
func (j *jobs) rest(key string, again chan struct{}) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	select {
	case <-again:
		return false
	default:
		delete(j.again, key)
		return true
	}
}

func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
}
