// Package mirror follows the daemons of other hosts, keeps a record of their agents here, and passes requests on to them.
//
// Each of a site's events is stored once, in the transaction that moves the site's cursor. A site is not trusted: it
// is heard only about the agents that it owns, and only in the fields that are its to set. A site is dialled only
// while something there may change, or something here waits for it, and one that is asleep only for a message or a request.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Links is the part of a fleet.Fleet that a Mirror uses.
type Links interface {
	Connect(ctx context.Context, site host.Site, progress func(string)) (*link.Link, error)
	Reconnect(ctx context.Context, site host.Site) (*link.Link, error)
	Current(site host.Site) *link.Link
	Status(site host.Site) fleet.Status
	Sleep(ctx context.Context, site host.Site) error
	OnConnect(func(context.Context, host.Site, *link.Link) error)
	OnChange(func(host.Site, fleet.Status))
}

// Options is what a Mirror works with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Fleet    Links
	Settings func() (settings.Settings, error)
	// Equip returns once a connected site has the user's latest rules and settings.
	Equip func(context.Context, host.Site) error
}

// Mirror is safe for concurrent use.
type Mirror struct {
	// BeforeSend, if set, brings a site's files up to date before an agent there is given work, or its files are used. Set it before Watch.
	BeforeSend func(ctx context.Context, agentID string) error
	// BeforeMessage, if set, follows that for a message, which may have to wait for a running turn.
	BeforeMessage func(ctx context.Context, l *link.Link, agentID string)

	opts      Options
	startedAt time.Time
	// life ends when the daemon stops, and every follower with it.
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// stale holds a value while some agents may show their link wrongly.
	stale signal

	mu        sync.Mutex
	followers map[host.Site]*follower
	unshown   map[host.Site]bool
}

// New returns a mirror, and makes it the agents' way to other hosts. Its owner must call Watch.
func New(opts Options) *Mirror {
	m := &Mirror{opts: opts, startedAt: time.Now(), stale: newSignal(), followers: map[host.Site]*follower{}, unshown: map[host.Site]bool{}}
	m.life, m.stop = context.WithCancel(context.Background())
	opts.Agents.Reach(m)
	opts.Fleet.OnConnect(func(ctx context.Context, site host.Site, l *link.Link) error {
		return m.follower(site).tellSpending(ctx, l)
	})
	opts.Fleet.OnChange(func(site host.Site, _ fleet.Status) { m.heed(site) })
	return m
}

// signal wakes one goroutine, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Watch keeps every site's follower informed until ctx ends, and then waits for them.
func (m *Mirror) Watch(ctx context.Context) {
	defer m.running.Wait()
	defer func() {
		m.mu.Lock() // so that none starts once the waiting has
		defer m.mu.Unlock()
		m.stop()
	}()
	log := store.Follower{
		Store: m.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated, api.EventUsageUpdated, api.EventSettingsUpdated}, Handle: m.handle,
		Begin: func(tx *store.Tx) error {
			agents, err := tx.RemoteAgents()
			for _, a := range agents {
				m.heed(host.SiteOf(a))
			}
			return err
		},
	}
	for ctx.Err() == nil {
		next := m.opts.Store.Round(ctx, "cannot follow the agents on other hosts", func(ctx context.Context) error {
			return errors.Join(log.CatchUp(ctx), m.showLinks(ctx))
		})
		select {
		case <-ctx.Done():
		case <-next:
		case <-m.stale:
		}
	}
}

func (m *Mirror) handle(event api.Event) error {
	if event.Agent != nil {
		if a := *event.Agent; agent.IsRemote(a) {
			f := m.follower(host.SiteOf(a))
			if f.stir(); !reflect.DeepEqual(f.describe(a), *a.Remote) {
				m.reshow(f.site)
			}
		}
		return nil
	}
	for _, f := range m.everyFollower() {
		if f.spendingDue.raise(); event.Kind == api.EventSettingsUpdated { // its host may have been mended, or put back
			f.retryNow.raise()
		}
	}
	return nil
}

// heed has a site looked at again, since its link has changed.
func (m *Mirror) heed(site host.Site) {
	m.follower(site).stir()
	m.reshow(site)
}

func (m *Mirror) reshow(site host.Site) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unshown[site] = true
	m.stale.raise()
}

func (m *Mirror) follower(site host.Site) *follower {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.followers[site]
	if f == nil {
		f = newFollower(m, site)
		if m.followers[site] = f; m.life.Err() == nil {
			m.running.Go(func() { f.run(m.life) })
		}
	}
	return f
}

func (m *Mirror) everyFollower() (all []*follower) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.followers {
		all = append(all, f)
	}
	return all
}

// showLinks puts the state of its site's link on each agent that lacks it.
func (m *Mirror) showLinks(ctx context.Context) (err error) {
	m.mu.Lock()
	sites := m.unshown
	m.unshown = map[host.Site]bool{}
	m.mu.Unlock()
	for site := range sites {
		f := m.follower(site)
		agents, failed := f.agents(ctx)
		for _, a := range agents {
			if failed != nil || reflect.DeepEqual(f.describe(a), *a.Remote) {
				continue
			}
			_, failed = m.opts.Agents.Amend(ctx, a.ID, func(now *api.Agent) error {
				if f.owns(*now) {
					now.Remote = new(f.describe(*now))
				}
				return nil
			})
		}
		if failed != nil {
			m.mu.Lock()
			m.unshown[site] = true // for the next round, which comes after a pause
			m.mu.Unlock()
			err = errors.Join(err, failed)
		}
	}
	return err
}

// describe says how one of the site's agents is to show its link.
func (f *follower) describe(a api.Agent) api.Remote {
	status := f.m.opts.Fleet.Status(f.site)
	remote := api.Remote{Pod: f.site.Pod, Link: status.Link, Error: status.Error}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case status.Link == api.LinkConnected:
		remote.Error = cmp.Or(f.troubles[tenancyOf(a)], f.fault)
	case status.Link == api.LinkIdle && f.undialled != nil: // it was not even tried, as when the settings have lost its host
		remote.Link, remote.Error = api.LinkUnreachable, f.undialled
	}
	if remote.Link != api.LinkConnected && remote.Link != api.LinkAsleep {
		if remote.HeardAt = a.Remote.HeardAt; status.LostAt != nil && (remote.HeardAt == nil || !status.LostAt.Equal(*remote.HeardAt)) {
			remote.HeardAt = status.LostAt
		}
	}
	return remote
}
