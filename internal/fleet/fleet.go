// Package fleet keeps the links to other daemons: one for each site, made when it is first needed.
package fleet

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
)

var errUnwritten = errors.New("UNWRITTEN")

// Fleet is safe for concurrent use.
type Fleet struct{}

// SiteFor resolves a host's name, or api.HostCloud, to the site that an agent would have there.
func (f *Fleet) SiteFor(name, agentID string) (host.Site, error) { return host.Site{}, errUnwritten }

// Connect returns a site's link. If there is none, it opens the site, puts the program there and starts its daemon, as needed.
// Callers that come together share one attempt.
func (f *Fleet) Connect(ctx context.Context, site host.Site, progress func(activity string)) (*link.Link, error) {
	return nil, errUnwritten
}

// Current returns a site's link, or nil if there is none now.
func (f *Fleet) Current(site host.Site) *link.Link { return nil }

// OnConnect adds what must succeed on each new link before anyone gets it. Call it before the first Connect.
func (f *Fleet) OnConnect(fn func(context.Context, host.Site, *link.Link) error) {}

// Sleep closes a site's link, and scales its pod to zero if it has one.
func (f *Fleet) Sleep(ctx context.Context, site host.Site) error { return errUnwritten }

// Remove closes a site's link, and deletes its pod and all that was made for that.
func (f *Fleet) Remove(ctx context.Context, site host.Site) error { return errUnwritten }

// Watch closes every link once ctx ends.
func (f *Fleet) Watch(ctx context.Context) {}
