package transfer

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// relocateLinks gives the names of a's own roots to those that it has pull requests or an upstream for. They are still named as in was.
func relocateLinks(a *api.Agent, was []api.Checkout) {
	rename := func(root string) string {
		if i := slices.IndexFunc(was, func(c api.Checkout) bool { return c.Root == root }); i >= 0 {
			return a.Checkouts[i].Root
		}
		return root
	}
	a.PullRequests = slices.Clone(a.PullRequests)
	for i, l := range a.PullRequests {
		a.PullRequests[i].Root = rename(l.Root)
	}
	if u := a.Upstream; u != nil {
		a.Upstream = &api.Upstream{Root: rename(u.Root), Branch: u.Branch}
	}
}
