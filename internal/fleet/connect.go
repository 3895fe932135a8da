package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
)

var errStopping = api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")

// errCalledOff ends an attempt that nobody waits for, or that went by settings which have changed. Whoever meets it starts another.
var errCalledOff = errors.New("the attempt was called off")

// attempt is one try at a site, which all who want it meanwhile share. It is under the fleet's lock.
type attempt struct {
	host, ticket string
	cancel       context.CancelCauseFunc
	// wanted means that one of its callers acts for the user.
	wanted  bool
	waiters int
	// activity is what it is doing, and moved is closed when that changes.
	activity string
	moved    chan struct{}
	// asked is set by each prompt's end, declined by one that got no answer, and unattended by one that nobody saw.
	asked, declined, unattended bool

	done chan struct{}
	link *link.Link
	err  error
}

// Connect returns a site's link. If there is none, it opens the site, puts the program there and starts its daemon, as needed.
// Callers that come together share one attempt. Progress may be nil, and is called on the caller's goroutine.
func (f *Fleet) Connect(ctx context.Context, site host.Site, progress func(activity string)) (*link.Link, error) {
	return f.reach(ctx, site, true, progress)
}

// Reconnect is Connect for work in the background. It neither wakes a pod nor makes one, and after
// a failure that only the user can mend it returns that failure for a while without trying.
func (f *Fleet) Reconnect(ctx context.Context, site host.Site) (*link.Link, error) {
	return f.reach(ctx, site, false, nil)
}

func (f *Fleet) reach(ctx context.Context, site host.Site, wanted bool, progress func(string)) (*link.Link, error) {
	for ctx.Err() == nil {
		found, err := f.hostOf(site)
		if err != nil {
			return nil, err
		}
		live, a, err := f.join(site, found, wanted)
		if a == nil {
			return live, err
		}
		if live, err = f.await(ctx, a, progress); !errors.Is(err, errCalledOff) {
			return live, err
		}
	}
	return nil, ctx.Err()
}

// join returns the link, or why there is to be none, or else the attempt to wait for.
func (f *Fleet) join(site host.Site, found settings.Host, wanted bool) (*link.Link, *attempt, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.life.Err() != nil {
		return nil, nil, errStopping
	}
	e := f.entry(site)
	f.readdress(e, addressOf(found))
	if live := e.live(); live != nil {
		return live, nil, nil
	}
	if e.attempt == nil {
		if err := e.barred(); err != nil && !wanted {
			return nil, nil, err
		}
		a := &attempt{host: site.Host, ticket: rand.Text(), moved: make(chan struct{}), done: make(chan struct{})}
		var ctx context.Context
		ctx, a.cancel = context.WithCancelCause(f.life)
		e.attempt = a
		f.running.Go(func() { f.try(ctx, e, a, found) })
	}
	e.attempt.waiters++
	e.attempt.wanted = e.attempt.wanted || wanted
	return nil, e.attempt, nil
}

// barred says why a site is not to be tried in the background. It needs the lock.
func (e *entry) barred() error {
	switch {
	case e.status.Link == api.LinkAsleep:
		return api.Errorf(api.CodeHostUnreachable, "The agent's pod on %s is asleep. A message wakes it.", e.site.Host)
	case e.site.Pod != "" && !e.stored:
		return api.Errorf(api.CodeHostUnreachable, "%s no longer has the pod %s.", e.site.Host, e.site.Pod)
	case time.Now().Before(e.heldUntil) && e.status.Error != nil:
		return e.status.Error
	}
	return nil
}

func (f *Fleet) await(ctx context.Context, a *attempt, progress func(string)) (*link.Link, error) {
	for {
		f.mu.Lock()
		activity, moved := a.activity, a.moved
		f.mu.Unlock()
		if progress != nil && activity != "" {
			progress(activity)
		}
		select {
		case <-moved:
		case <-a.done:
			return a.link, a.err
		case <-ctx.Done():
			f.mu.Lock()
			defer f.mu.Unlock()
			if a.waiters--; a.waiters == 0 {
				a.cancel(errCalledOff)
			}
			return nil, ctx.Err()
		}
	}
}
