package fleet

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// refusalHold spaces out background attempts at a host that refuses them, which may ban an address that keeps knocking.
	refusalHold = 5 * time.Minute
	// forEver holds them until the user asks, after a prompt that got no answer.
	forEver         = 100 * 365 * 24 * time.Hour
	explainPatience = 20 * time.Second
)

// try runs an attempt, and then looks after its link for as long as that lasts.
func (f *Fleet) try(ctx context.Context, e *entry, a *attempt, found settings.Host) {
	defer a.cancel(nil)
	var connection *host.Connection
	driver, err := f.driver(e.site, found, a.ticket)
	if err == nil {
		defer driver.Close()
		err = e.takeTurn(ctx)
	}
	if err == nil {
		connection, err = f.open(ctx, e, a, driver)
		f.settle(ctx, e, a, connection, err)
		<-e.turn
	} else {
		f.settle(ctx, e, a, nil, err)
	}
	if connection != nil {
		f.keep(e, connection, a.link != nil)
	}
}

func (e *entry) takeTurn(ctx context.Context) error {
	select {
	case e.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// open may return a connection with an error. It is then to be ended.
func (f *Fleet) open(ctx context.Context, e *entry, a *attempt, driver host.Driver) (*host.Connection, error) {
	f.mu.Lock()
	if e.barred() != nil && !a.wanted { // it fell asleep, or was removed, while this waited its turn
		a.cancel(errCalledOff)
	}
	awake := Status{Platform: e.status.Platform, Version: e.status.Version}
	f.mu.Unlock()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := f.save(ctx, e, awake); err != nil {
		return nil, err
	}
	f.advance(e, a, "Connecting to "+a.host)
	connection, err := host.Connect(ctx, host.Options{
		Name: a.host, Driver: driver, Programs: f.opts.Programs,
		Progress: func(activity string) { f.advance(e, a, activity) }, Asked: func() bool { return f.asked(a) },
	})
	if err != nil {
		return nil, err
	}
	about := connection.About()
	if err := f.refuseSelf(ctx, a.host, about); err != nil {
		return connection, err
	}
	for _, prepare := range f.onConnect {
		if err := prepare(ctx, e.site, connection.Link); err != nil {
			return connection, err
		}
	}
	return connection, f.save(ctx, e, Status{Platform: about.Platform, Version: about.Version})
}

func (f *Fleet) refuseSelf(ctx context.Context, name string, about link.About) error {
	own, err := store.Get(ctx, f.opts.Store, func(tx *store.Tx) (string, error) { return tx.DatabaseID(ctx) })
	if err == nil && about.ID == own && about.PID == os.Getpid() {
		return api.Errorf(api.CodeHostFailed, "%s is this very daemon: the same machine, with the same home. Give the host a home of its own in the settings.", name)
	}
	return err
}

// advance notes what an attempt is doing. A site that is retried in the background stays unreachable meanwhile, and does not flicker.
func (f *Fleet) advance(e *entry, a *attempt, activity string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if e.attempt != a || a.activity == activity {
		return
	}
	close(a.moved)
	a.activity, a.moved = activity, make(chan struct{})
	if a.wanted || e.status.Link != api.LinkUnreachable {
		f.update(e, func(s *Status) { s.Link, s.Activity, s.Error = api.LinkConnecting, activity, nil })
	}
}

// settle publishes how an attempt ended.
func (f *Fleet) settle(ctx context.Context, e *entry, a *attempt, connection *host.Connection, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer close(a.done)
	e.attempt = nil
	if f.life.Err() != nil {
		a.err = errStopping
		return
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if a.err = err; err == nil {
		about := connection.About()
		a.link, e.connection, e.heldUntil = connection.Link, connection, time.Time{}
		f.update(e, func(s *Status) {
			*s = Status{Link: api.LinkConnected, Platform: about.Platform, Version: about.Version}
		})
		return
	}
	if errors.Is(err, errCalledOff) || errors.Is(err, errRemoved) {
		if e.status.Link == api.LinkConnecting {
			f.update(e, becomes(api.LinkIdle))
		}
		return
	}
	failure := api.AsError(err)
	_, notInstalled := errors.AsType[host.NotInstalled](err)
	switch e.heldUntil, e.unattended = (time.Time{}), a.unattended; {
	case a.declined:
		e.heldUntil = time.Now().Add(forEver)
	case failure.Code == api.CodeHostRefused, failure.Code == api.CodeHostKeyChanged, notInstalled:
		e.heldUntil = time.Now().Add(refusalHold)
	}
	f.unreachable(e, failure)
}

// unreachable keeps the last error if this one differs only in its output, which often has a port or a time. It needs the lock.
func (f *Fleet) unreachable(e *entry, failure *api.Error) {
	f.update(e, func(s *Status) {
		if s.Link, s.Activity = api.LinkUnreachable, ""; s.Error == nil || s.Error.Message != failure.Message {
			s.Error = failure
		}
	})
}

// keep waits for a link to end, and says why it did if nobody closed it on purpose.
func (f *Fleet) keep(e *entry, connection *host.Connection, published bool) {
	if published {
		select {
		case <-connection.Done():
		case <-f.life.Done():
		}
	}
	f.mu.Lock()
	lost := e.connection == connection && f.life.Err() == nil
	at := new(time.Now().UTC())
	if lost {
		e.connection = nil
		f.update(e, func(s *Status) {
			if s.LostAt = at; s.Link == api.LinkConnected {
				s.Link, s.Error = api.LinkUnreachable, api.AsError(connection.Err())
			}
		})
	}
	f.mu.Unlock()
	if connection.End(); !lost {
		return
	}
	ctx, cancel := context.WithTimeout(f.life, explainPatience)
	defer cancel()
	why := connection.Explain(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if e.status.LostAt == at && e.status.Link == api.LinkUnreachable && e.heldUntil.IsZero() && ctx.Err() == nil {
		f.unreachable(e, why)
	}
}
