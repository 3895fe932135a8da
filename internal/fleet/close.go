package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

var errRemoved = api.Errorf(api.CodeHostUnreachable, "The connection was closed from this side while it was being made.")

// Disconnect closes a site's link, and ends an attempt at one. Its daemon keeps running.
func (f *Fleet) Disconnect(site host.Site) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if e := f.sites[site]; e != nil {
		f.drop(e, errRemoved)
	}
}

// drop needs the lock.
func (f *Fleet) drop(e *entry, why error) {
	if e.attempt != nil {
		e.attempt.cancel(why)
	}
	if e.heldUntil = (time.Time{}); e.status.Link != api.LinkAsleep {
		f.update(e, becomes(api.LinkIdle))
	}
	e.hangUp()
}

// hangUp closes the link on purpose. It needs the lock, and does not wait for the line.
func (e *entry) hangUp() {
	if e.connection != nil {
		e.connection.Close()
		e.connection = nil
	}
}

// addressOf is the part of a host's settings that says where a link leads.
func addressOf(found settings.Host) string {
	if cluster := found.Kubernetes; cluster != nil {
		return fmt.Sprintf("%q %q", cluster.Context, cluster.Namespace)
	}
	return fmt.Sprintf("%q %q %q", found.SSH, found.SSHArgs, found.Home)
}

// readdress drops what was made by other settings than these. It needs the lock.
func (f *Fleet) readdress(e *entry, address string) {
	if e.address != "" && e.address != address {
		f.drop(e, errCalledOff)
	}
	e.address = address
}

func (f *Fleet) dropMoved() {
	for _, site := range f.Sites() {
		address := "" // its host has gone
		if found, err := f.hostOf(site); err == nil {
			address = addressOf(found)
		}
		f.mu.Lock()
		f.readdress(f.entry(site), address)
		f.mu.Unlock()
	}
}

// Sleep closes a site's link, and scales its pod to zero if it has one. It returns when the pod has gone.
func (f *Fleet) Sleep(ctx context.Context, site host.Site) error {
	if site.Pod == "" {
		f.Disconnect(site)
		return nil
	}
	return f.dispose(ctx, site, func(e *entry, pod host.Disposable) error {
		// First, so that nothing in the background takes the end of the link for a fault, and wakes it.
		if err := f.mark(ctx, e, api.LinkAsleep); err != nil {
			return err
		}
		err := pod.Sleep(ctx)
		if err != nil && ctx.Err() == nil {
			err = errors.Join(err, f.mark(ctx, e, api.LinkIdle))
		}
		return err
	})
}

// mark gives a site a state that has no link. It needs the site's turn.
func (f *Fleet) mark(ctx context.Context, e *entry, state api.LinkState) error {
	next := f.Status(e.site)
	becomes(state)(&next)
	if err := f.save(ctx, e, next); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.update(e, becomes(state))
	e.hangUp()
	return nil
}

// Remove closes a site's link, and deletes its pod and all that was made for that. An SSH host is shared, and is left as it is.
func (f *Fleet) Remove(ctx context.Context, site host.Site) error {
	if site.Pod == "" {
		return nil
	}
	f.mu.Lock()
	if e := f.sites[site]; e != nil && e.attempt != nil {
		e.attempt.cancel(errRemoved)
	}
	f.mu.Unlock()
	return f.dispose(ctx, site, func(e *entry, pod host.Disposable) error {
		// If this is cut short, the site is still known, and nothing in the background makes it again.
		if err := f.mark(ctx, e, api.LinkAsleep); err != nil {
			return err
		}
		if err := pod.Remove(ctx); err != nil {
			return err
		}
		return f.erase(ctx, e)
	})
}

func (f *Fleet) dispose(ctx context.Context, site host.Site, act func(*entry, host.Disposable) error) error {
	driver, err := f.Driver(site)
	if err != nil {
		return err
	}
	defer driver.Close()
	pod, ok := driver.(host.Disposable)
	if !ok {
		return api.Errorf(api.CodeInternal, "%s has no pods.", site.Host)
	}
	return f.inTurn(ctx, site, func(e *entry) error { return act(e, pod) })
}

func (f *Fleet) inTurn(ctx context.Context, site host.Site, act func(*entry) error) error {
	f.mu.Lock()
	e := f.entry(site)
	f.mu.Unlock()
	if err := e.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-e.turn }()
	return act(e)
}

// erase needs the site's turn.
func (f *Fleet) erase(ctx context.Context, e *entry) error {
	err := f.opts.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.DeleteSite(ctx, db.DeleteSiteParams{Host: e.site.Host, Pod: e.site.Pod})
	})
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	e.stored = false
	e.hangUp()
	f.update(e, func(s *Status) { *s = Status{Link: api.LinkIdle} })
	return nil
}

// Forget closes the links to a host that is being taken out of the settings, and drops what is known of it. Nothing there is deleted.
func (f *Fleet) Forget(ctx context.Context, name string) (err error) {
	for _, site := range f.Sites() {
		if site.Host == name {
			f.Disconnect(site)
			err = errors.Join(err, f.inTurn(ctx, site, func(e *entry) error { return f.erase(ctx, e) }))
		}
	}
	return err
}
