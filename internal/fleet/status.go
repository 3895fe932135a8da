package fleet

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Status is how a site stands. Whether it is asleep, its platform and its version outlast the daemon.
type Status struct {
	Link api.LinkState
	// Activity is what connecting is doing now.
	Activity string
	// Error says why it is unreachable.
	Error             *api.Error
	Platform, Version string
	// LostAt is when its link was lost, until there is another.
	LostAt *time.Time
}

type change struct {
	site   host.Site
	status Status
}

// Status returns how a site stands.
func (f *Fleet) Status(site host.Site) Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	if e := f.sites[site]; e != nil {
		return e.status
	}
	return Status{Link: api.LinkIdle}
}

// HostStatus returns the best status among a host's sites.
func (f *Fleet) HostStatus(name string) Status {
	worstFirst := []api.LinkState{api.LinkIdle, api.LinkUnreachable, api.LinkAsleep, api.LinkConnecting, api.LinkConnected}
	best := Status{Link: api.LinkIdle}
	for _, site := range f.Sites() {
		if status := f.Status(site); site.Host == name && slices.Index(worstFirst, status.Link) >= slices.Index(worstFirst, best.Link) {
			best = status
		}
	}
	return best
}

// Sites returns, in order, those that this home has set out to reach and has not removed.
func (f *Fleet) Sites() (sites []host.Site) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for site, e := range f.sites {
		if e.stored {
			sites = append(sites, site)
		}
	}
	slices.SortFunc(sites, func(a, b host.Site) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Pod, b.Pod)) })
	return sites
}

// update changes a status, and has that reported if it made a difference. It needs the lock.
func (f *Fleet) update(e *entry, edit func(*Status)) {
	before := e.status
	if edit(&e.status); !reflect.DeepEqual(before, e.status) {
		f.changes = append(f.changes, change{e.site, e.status})
		signal(f.news)
	}
}

// becomes is the edit that leaves only what is known of the site itself.
func becomes(state api.LinkState) func(*Status) {
	return func(s *Status) { *s = Status{Link: state, Platform: s.Platform, Version: s.Version} }
}

func (f *Fleet) report(ctx context.Context) {
	f.mu.Lock()
	changes := f.changes
	f.changes = nil
	f.mu.Unlock()
	if err := f.opts.Store.Emit(ctx, api.Event{Kind: api.EventHostsUpdated}); err != nil && ctx.Err() == nil {
		slog.Error("cannot record an event", "kind", api.EventHostsUpdated, "error", err)
	}
	for _, each := range changes {
		for _, tell := range f.onChange {
			tell(each.site, each.status)
		}
	}
}

func (f *Fleet) load() error {
	rows, err := store.Get(f.life, f.opts.Store, func(tx *store.Tx) ([]db.Site, error) { return tx.KnownSites(f.life) })
	for _, row := range rows {
		e := f.entry(host.Site{Host: row.Host, Pod: row.Pod})
		if e.stored, e.status.Platform, e.status.Version = true, row.Platform, row.Version; row.Asleep {
			e.status.Link = api.LinkAsleep
		}
	}
	return err
}

// save stores what outlasts the daemon of a status that a site is about to have. It needs the site's turn.
func (f *Fleet) save(ctx context.Context, e *entry, next Status) error {
	rowOf := func(s Status) db.UpsertSiteParams {
		return db.UpsertSiteParams{Host: e.site.Host, Pod: e.site.Pod, Asleep: s.Link == api.LinkAsleep, Platform: s.Platform, Version: s.Version}
	}
	f.mu.Lock()
	same := e.stored && rowOf(e.status) == rowOf(next)
	f.mu.Unlock()
	if same {
		return nil
	}
	if err := f.opts.Store.Write(ctx, func(tx *store.Tx) error { return tx.UpsertSite(ctx, rowOf(next)) }); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	e.stored = true
	return nil
}
