package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// The kinds of thing that an event names and does not hold.
const (
	fetchOutput     = "output"
	fetchAttachment = "attachment"
	fetchLandings   = "landings"
)

// want records a fetch with the event that calls for it, so that neither a cut link nor a restart drops it.
func (b *batch) want(agentID, kind, name string) error {
	b.fetches = true
	return b.tx.WantFetch(b.ctx, db.WantFetchParams{AgentID: agentID, Kind: kind, Name: name})
}

// overLink in a context keeps Download to a link that is there already, so that the background wakes no pod.
type overLink struct{}

// Download opens the answer to a GET of a remote agent's own daemon. The caller bounds it.
func (m *Mirror) Download(ctx context.Context, a api.Agent, path string) (body io.ReadCloser, err error) {
	l, _ := ctx.Value(overLink{}).(*link.Link)
	if l == nil {
		if l, err = m.opts.Fleet.Connect(ctx, host.SiteOf(a), nil); err != nil {
			return nil, err
		}
	}
	return l.Stream(ctx, http.MethodGet, path, nil)
}

func (f *follower) fetchAll(ctx context.Context, l *link.Link) error {
	st := f.m.opts.Store
	wanted, err := store.Get(ctx, st, func(tx *store.Tx) ([]db.SiteFetch, error) { return tx.FetchesOnHost(ctx, f.site.Host) })
	for _, fetch := range wanted {
		state, failed := f.m.opts.Agents.Get(ctx, fetch.AgentID)
		if failed == nil && !f.owns(state.Agent) {
			continue
		}
		if failed == nil {
			failed = f.fetch(context.WithValue(ctx, overLink{}, l), l, state.Agent, fetch)
		}
		if _, answered := errors.AsType[*api.Error](failed); link.Lost(failed) || ctx.Err() != nil {
			return failed
		} else if failed == nil || (answered && !api.HasCode(failed, api.CodeUnavailable)) { // what the site does not have is not asked for again
			failed = st.Write(ctx, func(tx *store.Tx) error { return tx.DeleteFetch(ctx, db.DeleteFetchParams(fetch)) })
		}
		err = errors.Join(err, failed)
	}
	return err
}

func (f *follower) fetch(ctx context.Context, l *link.Link, a api.Agent, fetch db.SiteFetch) error {
	switch fetch.Kind {
	case fetchOutput:
		number, _ := strconv.Atoi(fetch.Name) // it was written from one
		return f.m.opts.Agents.FetchOutput(ctx, a, number)
	case fetchAttachment:
		return f.m.opts.Agents.FetchAttachment(ctx, a, fetch.Name)
	default:
		return f.fetchLandings(ctx, l)
	}
}

// fetchLandings keeps the landings of the site's agents whose workspace is there. Any other's are run here.
func (f *follower) fetchLandings(ctx context.Context, l *link.Link) error {
	unlock, err := f.lock(ctx, fetchLandings) // or an older list could be stored last
	if err != nil {
		return err
	}
	defer unlock()
	list, err := link.Call[api.LandingList](ctx, l, http.MethodGet, "/v1/landings", nil)
	if err != nil {
		return err
	}
	return f.m.opts.Store.Write(ctx, func(tx *store.Tx) error {
		kept, err := tx.SiteLandingDocs(ctx)
		for _, landing := range list.Landings[:min(len(list.Landings), maxAdopted)] {
			err = errors.Join(err, f.keepLanding(ctx, tx, landing, kept))
		}
		return err
	})
}

func (f *follower) keepLanding(ctx context.Context, tx *store.Tx, landing api.Landing, kept []string) error {
	mine, err := find(tx, landing.Agent)
	if err != nil || mine == nil || !f.owns(*mine) || !agent.IsID(landing.ID) {
		return err
	}
	if onHost, err := hosted(tx, *mine); err != nil || !onHost {
		return err
	}
	landing.Error, landing.Roots = link.Clean(landing.Error), append([]api.LandingRoot{}, landing.Roots...)
	if landing.Operation != nil {
		landing.Operation.Host = f.site.Host
	}
	doc, err := json.Marshal(landing)
	if err != nil || len(doc) > maxAgentBytes || slices.Contains(kept, string(doc)) {
		return err
	}
	if err := tx.PutSiteLanding(ctx, db.PutSiteLandingParams{ID: landing.ID, AgentID: mine.ID, Doc: string(doc)}); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventLandingUpdated, AgentID: mine.ID})
}

// FetchLandings brings the record of a site's landings up to date now.
func (m *Mirror) FetchLandings(ctx context.Context, site host.Site) error {
	l, err := m.opts.Fleet.Connect(ctx, site, nil)
	if err != nil {
		return err
	}
	return m.follower(site).fetchLandings(ctx, l)
}
