package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// guestFreeze holds an agent for the daemon that is to fetch it.
func (m *Mover) guestFreeze(ctx context.Context, g guestLeg, request guestRequest) error {
	if g.superseded || (g.State != "" && g.State != frozen) || request.Moving == nil {
		return errLegOver
	}
	f, err := m.family(ctx, g.Agent)
	if api.HasCode(err, api.CodeNotFound) || (err == nil && f.members[0].Host != api.HostLocal) {
		return api.Errorf(api.CodeHostFailed, "The host no longer has the agent, as if Spinney's folder there had been deleted. "+
			"Carry on from what was last heard of it with `spinney move %s --take-over`.", g.Agent)
	} else if err != nil {
		return err
	}
	for _, a := range f.members { // what a discard has saved is of use only on this host
		if a.Host == api.HostLocal && a.Discarded != nil {
			if _, err := m.parts.Cleaner.Restore(ctx, a.ID); err != nil {
				return err
			}
		}
	}
	g.Tree = idsOf(f.going())
	if err := m.parts.Store.Write(ctx, g.as(frozen)); err != nil {
		return err
	}
	signal(m.guests.news)
	// It may still be held for an earlier leg, whose calling off has not arrived.
	moving := *cmp.Or(f.members[0].Moving, request.Moving)
	moving.Activity = "Leaving this host"
	tree, err := m.freeze(ctx, g.Agent, moving)
	if err != nil {
		return err
	}
	m.reached("guest frozen")
	return requireAtRest(tree[0], tree[1:])
}

func (m *Mover) guestRenew(ctx context.Context, g guestLeg, _ guestRequest) error {
	if g.superseded || g.State != frozen {
		return errLegOver
	}
	return m.parts.Store.Write(ctx, g.as(frozen))
}

func (m *Mover) guestParcel(ctx context.Context, g guestLeg, request guestRequest, to io.Writer) error {
	if g.superseded || g.State != frozen {
		return errLegOver
	}
	p, err := store.Get(ctx, m.parts.Store, func(tx *store.Tx) (*parcel, error) {
		f, err := readFamily(tx, g.Agent)
		if err != nil {
			return nil, err
		}
		return pack(ctx, tx, f, inwards)
	})
	if err != nil {
		return err
	}
	return m.writeParcel(ctx, to, p, request.Have)
}

// guestRelease is the moment at which an inward leg is decided. It lets go only of exactly what the other daemon has fetched.
func (m *Mover) guestRelease(ctx context.Context, g guestLeg, request guestRequest) error {
	if g.State == left {
		return nil
	} else if g.superseded || g.State != frozen {
		return errLegOver
	}
	ctx = context.WithoutCancel(ctx)
	f, err := m.family(ctx, g.Agent)
	if err != nil {
		return err
	}
	g.Tree = idsOf(f.going())
	compare := func(tx *store.Tx) error {
		now, err := readFamily(tx, g.Agent)
		if err != nil {
			return err
		}
		p, err := pack(ctx, tx, now, inwards)
		if err != nil {
			return err
		}
		for _, one := range p.Agents {
			if fetched, known := request.Marks[one.ID]; (known || one.Goes) && fetched != one.Mark {
				return errChanged
			}
		}
		if !now.samePlaces(f) {
			return errChanged
		}
		for _, id := range g.Tree {
			err = errors.Join(err, tx.ReplaceRows(outboxTable, id, nil))
		}
		return err
	}
	withoutParent := f.members[0].Parent == nil
	err = m.parts.Agents.HandOver(ctx, g.Tree, api.HostHome, nil, func(a *api.Agent) {
		if a.Moving = nil; withoutParent {
			putAway(a)
		}
	}, all(compare, g.as(left)))
	if err == nil {
		m.reached("guest let go")
	}
	return err
}

// putAway takes out of sight the record of an agent that nothing here has a use for.
func putAway(a *api.Agent) {
	if a.Archived, a.Moving, a.Pause, a.Overseeing, a.Activity = true, nil, nil, false, ""; a.Status.Busy() || a.Status == api.StatusNeedsYou {
		a.Status = api.StatusStopped
	}
}

func (m *Mover) guestTidy(ctx context.Context, g guestLeg, _ guestRequest) error {
	if g.superseded || g.State != left {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	err := m.clear(ctx, g, true)
	if err == nil {
		err = m.parts.Store.Write(ctx, g.as(tidied))
	}
	if err == nil {
		m.reached("guest tidied")
	}
	return err
}

// clear removes what this daemon has of agents that are not its own. A worktree that holds anything else, such as ignored files,
// stays for the agent's next visit. A parent that is still here keeps its record of them.
func (m *Mover) clear(ctx context.Context, g guestLeg, ran bool) error {
	var known []api.Agent
	for _, id := range slices.Backward(g.Tree) {
		a, err := m.agent(ctx, id)
		if missing := api.HasCode(err, api.CodeNotFound); err != nil && !missing {
			return err
		} else if !missing && a.Host != api.HostHome { // it has come again, with another leg
			continue
		} else if !missing {
			known = append(known, a)
		}
		if _, placed := m.parts.Carrier.Placed(id); ran && placed && !a.Shares() {
			if _, warnings := m.parts.Agents.Teardown(ctx, a); warnings != nil {
				slog.Warn("the teardown of an agent that left", "agent", id, "warnings", warnings)
			}
		}
		if _, err := m.parts.Carrier.Tidy(ctx, id, false); err != nil {
			return err
		}
	}
	if len(known) == 0 {
		return nil
	}
	remembered := known[len(known)-1].Parent != nil
	under, err := m.parts.Agents.Descendants(ctx, g.Agent) // with those that it only knew of
	if err != nil && !api.HasCode(err, api.CodeNotFound) {
		return err
	}
	known = append(known, slices.DeleteFunc(under, func(a api.Agent) bool { return a.Host != api.HostHome || slices.Contains(g.Tree, a.ID) })...)
	err = m.parts.Agents.Replace(ctx, idsOf(known), func(tx *store.Tx) (err error) {
		for _, id := range idsOf(known) {
			err = errors.Join(err, forget(tx, id, remembered))
		}
		return err
	})
	for _, a := range known {
		if err == nil && !remembered {
			err = errors.Join(m.removeFiles(a.ID), m.parts.Terminals.Forget(a.ID))
		}
	}
	return err
}

func forget(tx *store.Tx, id string, remembered bool) error {
	a, err := tx.Agent(id)
	if err != nil || a.Host != api.HostHome {
		return err
	}
	if a.Moving = nil; !remembered {
		putAway(&a)
		a.Queue, err = []api.Message{}, tx.ForgetConversation(id)
		for _, t := range carried {
			err = errors.Join(err, tx.ReplaceRows(t.name, id, nil))
		}
	}
	return errors.Join(err, tx.ReplaceRows("ports", id, nil), tx.PutAgent(a))
}
