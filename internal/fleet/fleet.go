// Package fleet keeps the links to other daemons: one for each site, made when it is first needed.
//
// Connecting to a site, putting it to sleep and removing it take turns. The fleet never reconnects by
// itself: whoever needs a site does, and only a caller who acts for the user wakes one or makes one.
package fleet

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/host/ssh"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Fleet works with.
type Options struct {
	Store    *store.Store
	Settings func() (settings.Settings, error)
	Programs *host.Programs
	// Home is this daemon's, which ssh's prompts are brought to.
	Home string
}

// Fleet is safe for concurrent use.
type Fleet struct {
	opts Options
	// life ends when the daemon stops. Every attempt and link ends with it.
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// news and settingsChanged hold a value while Watch has work.
	news, settingsChanged chan struct{}

	drivers   map[api.HostKind]func(host.Site, settings.Host) (host.Driver, error)
	onConnect []func(context.Context, host.Site, *link.Link) error
	onChange  []func(host.Site, Status)

	mu      sync.Mutex
	sites   map[host.Site]*entry
	changes []change
	prompts []*prompt
}

// entry is all that is known of one site. But for turn, it is under the fleet's lock.
type entry struct {
	site host.Site
	// turn holds a value through an attempt, a sleep or a removal.
	turn   chan struct{}
	status Status
	// stored means that the site has a row. A pod without one was never made, or has been removed.
	stored     bool
	connection *host.Connection
	attempt    *attempt
	// address is what the settings said of the way there at the last attempt.
	address string
	// heldUntil keeps background attempts away after a failure that only the user can mend.
	heldUntil time.Time
	// unattended means that the hold is for a prompt which nobody saw. It ends when someone looks.
	unattended bool
}

// New returns a fleet that knows the sites of earlier daemons. Its owner must call Watch.
func New(opts Options) *Fleet {
	f := &Fleet{
		opts: opts, news: make(chan struct{}, 1), settingsChanged: make(chan struct{}, 1), sites: map[host.Site]*entry{},
		drivers: map[api.HostKind]func(host.Site, settings.Host) (host.Driver, error){},
	}
	f.life, f.stop = context.WithCancel(context.Background())
	if err := f.load(); err != nil {
		slog.Error("cannot read the known sites", "error", err)
	}
	return f
}

// Drive says how hosts of a kind other than SSH are reached. A driver is made for each attempt. Call it before the first Connect.
func (f *Fleet) Drive(kind api.HostKind, driver func(host.Site, settings.Host) (host.Driver, error)) {
	f.drivers[kind] = driver
}

// OnConnect adds what must succeed on each new link before anyone gets it. Call it before the first Connect.
func (f *Fleet) OnConnect(fn func(context.Context, host.Site, *link.Link) error) {
	f.onConnect = append(f.onConnect, fn)
}

// OnChange adds what is told of each change of a site's status, in order and on one goroutine. Call it before Watch.
func (f *Fleet) OnChange(fn func(host.Site, Status)) { f.onChange = append(f.onChange, fn) }

// SiteFor resolves a host's name, or api.HostCloud, to the site that an agent would have there.
func (f *Fleet) SiteFor(name, agentID string) (host.Site, error) {
	name, found, err := f.host(name)
	if err == nil && found.Kind() == api.HostKubernetes {
		return host.Site{Host: name, Pod: host.PodName(name, agentID)}, nil
	}
	return host.Site{Host: name}, err
}

// host uses the last good settings while the file is broken, so that a slip in it cuts nobody off.
func (f *Fleet) host(name string) (string, settings.Host, error) {
	current, broken := f.opts.Settings()
	name, found, err := current.Host(name)
	if err != nil && broken != nil {
		err = broken
	}
	return name, found, err
}

// hostOf returns the settings of a site's host, if they still describe such a site.
func (f *Fleet) hostOf(site host.Site) (settings.Host, error) {
	name, found, err := f.host(site.Host)
	if err == nil && (name != site.Host || (found.Kind() == api.HostKubernetes) != (site.Pod != "")) {
		err = api.Errorf(api.CodeHostFailed, "The settings no longer describe %s as it was when its agents went there. Put its earlier definition back.", site.Host)
	}
	return found, err
}

// Driver returns a new driver for a site. Its caller must close it.
func (f *Fleet) Driver(site host.Site) (host.Driver, error) {
	found, err := f.hostOf(site)
	if err != nil {
		return nil, err
	}
	return f.driver(site, found, "none")
}

func (f *Fleet) driver(site host.Site, found settings.Host, ticket string) (host.Driver, error) {
	if made := f.drivers[found.Kind()]; made != nil {
		return made(site, found)
	} else if found.Kind() != api.HostSSH {
		return nil, api.Errorf(api.CodeHostFailed, "This daemon cannot reach a host of the kind %s.", found.Kind())
	}
	return ssh.Driver{Name: site.Host, Spec: found.HostSpec, Askpass: f.opts.Programs.Self, OwnHome: f.opts.Home, Ticket: ticket}, nil
}

// entry needs the lock.
func (f *Fleet) entry(site host.Site) *entry {
	if f.sites[site] == nil {
		f.sites[site] = &entry{site: site, turn: make(chan struct{}, 1), status: Status{Link: api.LinkIdle}}
	}
	return f.sites[site]
}

// live returns the link if it is up. It needs the lock.
func (e *entry) live() *link.Link {
	if e == nil || e.connection == nil || e.connection.Err() != nil {
		return nil
	}
	return e.connection.Link
}

// Current returns a site's link, or nil if there is none now.
func (f *Fleet) Current(site host.Site) *link.Link {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.sites[site].live()
}

// SettingsChanged has the links that the settings no longer describe closed. It does not block.
func (f *Fleet) SettingsChanged() { signal(f.settingsChanged) }

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// Watch reports changes until ctx ends, and then closes every link.
func (f *Fleet) Watch(ctx context.Context) {
	context.AfterFunc(ctx, func() {
		f.mu.Lock() // so that nothing starts once the waiting has
		defer f.mu.Unlock()
		f.stop()
	})
	for {
		select {
		case <-f.news:
			f.report(ctx)
		case <-f.settingsChanged:
			f.dropMoved()
		case <-f.life.Done():
			f.running.Wait()
			return
		}
	}
}
