package transfer

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

// family is an agent that moves and all that are under it, each after its parent.
type family struct{ members []api.Agent }

func readFamily(tx *store.Tx, id string) (family, error) {
	top, err := tx.Agent(id)
	if err != nil {
		return family{}, err
	}
	under, err := tx.Descendants(top.ID)
	f := family{members: slices.Concat([]api.Agent{top}, under)}
	for i, a := range f.members {
		f.members[i] = agent.Unmasked(a)
	}
	return f, err
}

func (m *Mover) family(ctx context.Context, id string) (family, error) {
	return store.Get(ctx, m.parts.Store, func(tx *store.Tx) (family, error) { return readFamily(tx, id) })
}

// find returns the zero agent for a stranger.
func (f family) find(id string) api.Agent {
	if i := slices.IndexFunc(f.members, func(a api.Agent) bool { return a.ID == id }); i >= 0 {
		return f.members[i]
	}
	return api.Agent{}
}

// goes reports whether a member changes owner. One that is discarded, or on a third host, stays where it is, and its parent only knows of it.
func (f family) goes(a api.Agent) bool {
	top := f.members[0]
	if a.ID == top.ID {
		return true
	}
	return a.Parent != nil && a.Discarded == nil && agent.SameSite(a, top) && f.goes(f.find(*a.Parent))
}

func (f family) going() []api.Agent {
	return slices.DeleteFunc(slices.Clone(f.members), func(a api.Agent) bool { return !f.goes(a) })
}

// owners lists those that go with worktrees of their own.
func (f family) owners() []api.Agent {
	return slices.DeleteFunc(f.going(), func(a api.Agent) bool { return f.ownerOf(a.ID).ID != a.ID })
}

// ownerOf returns the member whose worktrees hold another's files, or failing that its refs.
func (f family) ownerOf(id string) api.Agent {
	a := f.find(id)
	for a.ID != f.members[0].ID && a.Parent != nil && (a.Shares() || !f.goes(a)) {
		a = f.find(*a.Parent)
	}
	return a
}

func (f family) lodgersOf(owner api.Agent) (ids []string) {
	for _, a := range f.members {
		if a.ID != owner.ID && f.ownerOf(a.ID).ID == owner.ID {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// samePlaces reports whether the same agents go, from the same folders.
func (f family) samePlaces(other family) bool {
	return slices.Equal(idsOf(f.going()), idsOf(other.going())) && slices.EqualFunc(f.owners(), other.owners(), func(a, b api.Agent) bool {
		return a.ID == b.ID && slices.EqualFunc(a.Checkouts, b.Checkouts, func(a, b api.Checkout) bool { return a.Path == b.Path })
	})
}
