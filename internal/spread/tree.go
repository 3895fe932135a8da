package spread

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// tree is a top agent and all under it, as they were at one moment. Each comes after its parent.
type tree []api.Agent

// readTree returns an agent, and the tree that it is in.
func (s *Spreader) readTree(ctx context.Context, id string) (t tree, a api.Agent, err error) {
	err = s.Store.Read(ctx, func(tx *store.Tx) error {
		if a, err = tx.Agent(id); err != nil {
			return err
		}
		above, err := tx.Ancestors(a)
		if err != nil {
			return err
		}
		top := append([]api.Agent{a}, above...)[len(above)]
		under, err := tx.Descendants(top.ID)
		t = append(tree{top}, under...)
		return err
	})
	return t, a, err
}

func (t tree) top() api.Agent { return t[0] }

// isGuest reports whether this daemon has the tree only for another, which then decides where its agents go.
func (t tree) isGuest() bool { return agent.TermsOf(t.top()) != nil || agent.IsAway(t.top()) }

// above lists an agent's ancestors, its parent first.
func (t tree) above(a api.Agent) (above []api.Agent) {
	for a.Parent != nil {
		a = t[slices.IndexFunc(t, func(other api.Agent) bool { return other.ID == *a.Parent })]
		above = append(above, a)
	}
	return above
}

// from returns an agent and all under it.
func (t tree) from(a api.Agent) tree {
	part, within := tree{a}, map[string]bool{a.ID: true}
	for _, other := range t {
		if other.Parent != nil && within[*other.Parent] {
			part, within[other.ID] = append(part, other), true
		}
	}
	return part
}

func (t tree) usage() (sum api.Usage) {
	for _, a := range t {
		sum = sum.Plus(a.Usage)
	}
	return sum
}

// isApart reports whether another daemon runs an agent's parent.
func (t tree) isApart(a api.Agent) bool { return a.Parent != nil && !agent.SameSite(a, t.above(a)[0]) }

// siteOf is the zero site for an agent on this machine.
func siteOf(a api.Agent) host.Site {
	if !agent.IsRemote(a) {
		return host.Site{}
	}
	return host.SiteOf(a)
}

func keyOf(site host.Site) string { return site.Host + "/" + site.Pod }

// atWork reports whether more may come of an agent's latest turn.
func atWork(a api.Agent) bool {
	return a.Discarded == nil && (a.Status.Busy() || a.Status == api.StatusNeedsYou || a.Pause != nil || a.IsBound())
}

func isUnreachable(a api.Agent) bool { return a.Remote != nil && a.Remote.Link == api.LinkUnreachable }
