package transfer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// A leg that has been decided is tried again at once, and then ever more slowly.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

var (
	errCalledOff = api.Errorf(api.CodeInterrupted, "The move was called off.")
	errStopping  = api.Errorf(api.CodeUnavailable, "The daemon is stopping. It settles the move when it starts again.")
)

// lane is the one goroutine that works on the legs of an agent's moves.
type lane struct {
	wake chan struct{}
	// The mover's lock guards the rest, which is about the step under way.
	current   journal
	interrupt context.CancelCauseFunc
}

// Watch takes up what the last daemon left, and runs moves until ctx ends. It returns once all its goroutines have.
func (m *Mover) Watch(ctx context.Context) {
	m.workers.Go(func() { m.watchGuests(ctx) })
	m.workers.Go(func() {
		if err := m.dropUnmadeForks(ctx); err != nil && ctx.Err() == nil {
			slog.Error("cannot look for unfinished take-overs", "error", err)
		}
	})
	for ctx.Err() == nil {
		if err := m.dispatch(ctx); err != nil && ctx.Err() == nil {
			slog.Error("cannot read the moves", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-m.news:
		}
	}
	m.workers.Wait()
	m.mu.Lock()
	m.stopped = true
	waiters := m.waiters
	m.waiters = nil
	m.mu.Unlock()
	for _, list := range waiters {
		for _, waiter := range list {
			waiter <- errStopping
		}
	}
}

// nudge may be called inside the transaction that writes a journal.
func (m *Mover) nudge() { signal(m.news) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (m *Mover) dispatch(ctx context.Context) error {
	// Read by the writer, so that it comes after the transaction that nudged.
	var journals []*journal
	err := m.parts.Store.Write(ctx, func(tx *store.Tx) (err error) {
		journals, err = decodeAll[*journal](tx.MoveDocs(ctx))
		return err
	})
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range journals {
		l := m.lanes[j.Lane]
		if l == nil {
			l = &lane{wake: make(chan struct{}, 1)}
			m.lanes[j.Lane] = l
			m.workers.Go(func() { m.drive(ctx, j.Lane, l) })
			continue
		}
		if l.interrupt != nil && j.undecided() && !l.current.holdsAgent() {
			l.interrupt(context.Canceled) // what is left over from an earlier move must not hold up a new one
		}
		signal(l.wake)
	}
	return nil
}

// drive goes by what is stored, so it does the same after a restart.
func (m *Mover) drive(ctx context.Context, id string, l *lane) {
	var delay time.Duration
	tried := map[string]bool{}
	for ctx.Err() == nil {
		journals, err := m.journalsOf(ctx, id, l)
		if err == nil && len(journals) == 0 {
			return
		}
		var again <-chan time.Time
		if i := slices.IndexFunc(journals, (*journal).holdsAgent); i >= 0 || err != nil {
			if err == nil {
				err = m.step(ctx, l, journals[i], m.advance)
			}
			if err == nil {
				delay = 0
				continue
			}
			if i >= 0 && delay > 0 && ctx.Err() == nil {
				m.reportDelay(ctx, journals[i], err)
			}
			again, delay = time.After(delay), min(max(firstRetry, 2*delay), lastRetry)
		} else if m.settleAll(ctx, l, journals, tried) {
			continue
		}
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-again:
		}
	}
}

// journalsOf lists a lane's legs, newest first. If there are none the lane is gone.
func (m *Mover) journalsOf(ctx context.Context, id string, l *lane) ([]*journal, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	journals, err := m.journals(ctx)
	if err != nil {
		return nil, err
	}
	journals = slices.DeleteFunc(journals, func(j *journal) bool { return j.Lane != id })
	if slices.Reverse(journals); len(journals) == 0 && m.lanes[id] == l {
		delete(m.lanes, id)
	}
	return journals, nil
}

// step runs fn with a context that Cancel, or a newer move, may end.
func (m *Mover) step(ctx context.Context, l *lane, j *journal, fn func(life, ctx context.Context, j *journal) error) error {
	own, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	m.mu.Lock()
	if l.current, l.interrupt = *j, interrupt; j.undecided() && m.calledOff[j.Moving.ID] {
		interrupt(errCalledOff)
	}
	m.mu.Unlock()
	return fn(ctx, own, j)
}

// advance takes a leg through one phase. After an error it is to be tried again. life ends only with the daemon.
func (m *Mover) advance(life, ctx context.Context, j *journal) error {
	switch j.Phase {
	case handed:
		return m.activate(life, j)
	case releasing:
		return m.release(life, j)
	case taken:
		return m.settleIn(life, j)
	}
	err := m.takeUp(life, j)
	if err == nil && j.Phase == leaving {
		err = m.leave(ctx, j)
	} else if err == nil {
		err = m.fetch(ctx, j)
	}
	if err == nil || life.Err() != nil {
		return err
	}
	if errors.Is(context.Cause(ctx), errCalledOff) {
		err = errCalledOff
	}
	return m.giveUp(life, j, api.AsError(err))
}

// takeUp says why an undecided leg is not to go on.
func (m *Mover) takeUp(ctx context.Context, j *journal) error {
	const maxRestarts = 3
	switch {
	case j.Failure != nil && !j.Returning:
		return j.Failure
	case j.Run == m.run:
		return nil
	case !j.meantElsewhere() || j.Restarts >= maxRestarts:
		return api.Errorf(api.CodeInterrupted, "The daemon stopped before the move to %s was through, so it was called off. Move the agent again.", spoken(j.Moving.To))
	}
	j.Run, j.Restarts = m.run, j.Restarts+1
	return m.parts.Store.Write(ctx, j.put)
}

// reconnect is for a leg that is tried for ever, which must not keep knocking with a key that is refused.
func (m *Mover) reconnect(ctx context.Context, site host.Site) (*link.Link, error) {
	if m.parts.Fleet.Status(site).Link == api.LinkAsleep {
		return m.parts.Fleet.Connect(ctx, site, nil)
	}
	return m.parts.Fleet.Reconnect(ctx, site)
}

// reportDelay tells the user that a move which can only go forward is held up.
func (m *Mover) reportDelay(ctx context.Context, j *journal, cause error) {
	failure := *api.AsError(cause)
	failure.Message = "The move is not through yet, and finishes by itself once " + j.Site.Host + " answers. Nothing is lost meanwhile. " + failure.Message
	_, err := m.parts.Agents.Amend(ctx, j.Lane, func(a *api.Agent) error {
		if a.Moving != nil {
			a.Moving, a.MoveError = new(*a.Moving), &failure
			a.Moving.Activity = "Waiting to reach " + j.Site.Host
		}
		return nil
	})
	if err != nil {
		slog.Error("cannot finish a move", "agent", j.Agent, "error", errors.Join(cause, err))
	}
	m.tell(j.Moving.ID, &failure)
}

// expect returns where a move's outcome will be told, once.
func (m *Mover) expect(moveID string) <-chan error {
	outcome := make(chan error, 1)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		outcome <- errStopping
	} else {
		m.waiters[moveID] = append(m.waiters[moveID], outcome)
	}
	return outcome
}

func (m *Mover) tell(moveID string, outcome *api.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, waiter := range m.waiters[moveID] {
		if outcome != nil {
			waiter <- outcome
		}
		close(waiter)
	}
	delete(m.waiters, moveID)
}

// conclude follows the thaw that ends a move.
func (m *Mover) conclude(j *journal, outcome *api.Error) {
	m.mu.Lock()
	delete(m.calledOff, j.Moving.ID)
	m.mu.Unlock()
	m.tell(j.Moving.ID, outcome)
}

// show says what the move is doing. That it cannot be said stops nothing.
func (m *Mover) show(ctx context.Context, j *journal, activity string) {
	_, _ = m.parts.Agents.Amend(ctx, j.Lane, func(a *api.Agent) error {
		if a.Moving != nil && a.Moving.ID == j.Moving.ID {
			a.Moving = new(*a.Moving)
			a.Moving.Activity = api.OneLine(activity, maxActivityRunes)
		}
		return nil
	})
}

const maxActivityRunes = 200

func (m *Mover) progress(ctx context.Context, j *journal) func(string) {
	return func(activity string) { m.show(ctx, j, activity) }
}
