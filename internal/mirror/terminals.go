package mirror

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	maxTerminals = 2000
	// listPatience keeps one silent host from holding up a list of every host's.
	listPatience = 5 * time.Second
)

// Terminals lists the terminals of one remote agent, or with nil of them all. It makes no connection:
// a site that has none is listed as it last was, and a pod that is asleep has no terminals.
func (m *Mirror) Terminals(ctx context.Context, of *api.Agent) []api.Terminal {
	followers := m.everyFollower()
	if of != nil {
		followers = []*follower{m.follower(host.SiteOf(*of))}
	}
	slices.SortFunc(followers, func(a, b *follower) int {
		return strings.Compare(a.site.Host+"/"+a.site.Pod, b.site.Host+"/"+b.site.Pod)
	})
	lists := make([][]api.Terminal, len(followers))
	var all sync.WaitGroup
	for i, f := range followers {
		all.Go(func() { lists[i] = f.listTerminals(ctx) })
	}
	all.Wait()
	return slices.DeleteFunc(slices.Concat(lists...), func(t api.Terminal) bool { return of != nil && t.AgentID != of.ID })
}

func (f *follower) listTerminals(ctx context.Context) (terminals []api.Terminal) {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var heard *api.TerminalList
	if l := f.m.opts.Fleet.Current(f.site); l != nil {
		heard, _ = link.Call[*api.TerminalList](ctx, l, http.MethodGet, "/v1/terminals", nil) // the last list stands in
	} else if f.m.opts.Fleet.Status(f.site).Link == api.LinkAsleep {
		heard = &api.TerminalList{}
	}
	f.mu.Lock()
	if heard != nil {
		f.terminals = heard.Terminals[:min(len(heard.Terminals), maxTerminals)]
	}
	theirs := f.terminals
	f.mu.Unlock()
	for _, t := range theirs {
		if t, ok := f.m.OwnTerminal(ctx, f.site, t); ok {
			terminals = append(terminals, t)
		}
	}
	return terminals
}

// OwnTerminal puts a site's description of a terminal in this daemon's terms. It fails unless it is of one of the site's agents.
func (m *Mirror) OwnTerminal(ctx context.Context, site host.Site, t api.Terminal) (_ api.Terminal, ok bool) {
	_ = m.opts.Store.Read(context.WithoutCancel(ctx), func(tx *store.Tx) error { // one that cannot be judged is left out
		a, err := find(tx, t.AgentID)
		if a == nil || err != nil || !m.follower(site).owns(*a) || !agent.IsID(t.ID) {
			return err
		}
		v, err := readView(ctx, tx, *a)
		if ok = v != nil; ok {
			t.Root, t.Title, t.Busy = rootNames{here: rootsOf(*a), there: v.Roots}.inward(t.Root), name(t.Title), name(t.Busy)
		}
		return err
	})
	return t, ok
}

// FindTerminal returns the remote agent that has the one terminal whose ID starts with prefix, and that whole ID. It is nil if there is none.
func (m *Mirror) FindTerminal(ctx context.Context, prefix string) (*api.Agent, string) {
	var known []api.Terminal
	for _, f := range m.everyFollower() {
		f.mu.Lock()
		theirs := f.terminals
		f.mu.Unlock()
		if i := slices.IndexFunc(theirs, func(t api.Terminal) bool { return t.ID == prefix }); i >= 0 {
			if t, ok := m.OwnTerminal(ctx, f.site, theirs[i]); ok {
				known = append(known, t)
			}
		}
	}
	if len(known) == 0 {
		known = slices.DeleteFunc(m.Terminals(ctx, nil), func(t api.Terminal) bool { return !strings.HasPrefix(t.ID, prefix) })
	}
	if len(known) != 1 {
		return nil, ""
	}
	state, err := m.opts.Agents.Get(ctx, known[0].AgentID)
	if err != nil || !agent.IsRemote(state.Agent) {
		return nil, ""
	}
	return &state.Agent, known[0].ID
}
