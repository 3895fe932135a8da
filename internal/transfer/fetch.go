package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// fetch freezes the agent on its site and copies it here. The site is then to be asked to let go.
func (m *Mover) fetch(ctx context.Context, j *journal) error {
	if j.Onward != nil {
		if _, err := m.test(ctx, j, *j.Onward); err != nil {
			return err
		}
	}
	l, err := m.parts.Fleet.Connect(ctx, j.Site, m.progress(ctx, j))
	if err != nil {
		return err
	}
	j.Reached = true
	tree, err := m.parts.Agents.Freeze(ctx, j.Agent, j.Moving, j.put)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(tree, api.Agent.InTurn) {
		m.show(ctx, j, "Waiting for a safe point in its turn")
	}
	after := j.in(releasing)
	if err := m.copyIn(ctx, after, l); err != nil {
		return err
	}
	_, err = m.parts.Agents.Amend(context.WithoutCancel(ctx), j.Agent, func(a *api.Agent) error {
		a.Moving = new(*a.Moving)
		a.Moving.Committed, a.Moving.Activity = true, "Taking it over from "+j.Site.Host
		return context.Cause(ctx)
	}, after.put)
	if err == nil {
		m.reached("compared")
	}
	return err
}

// copyIn fills in the journal's Fetched. All that it writes is about an agent that this daemon does not run yet, so it can be repeated or left.
func (m *Mover) copyIn(ctx context.Context, j *journal, l *link.Link) error {
	defer keepFrozen(ctx, l, j)()
	for copies := 1; ; copies++ {
		if _, err := ask[struct{}](ctx, l, j, "freeze", guestRequest{Moving: &j.Moving}); err != nil {
			return err
		}
		m.reached("site frozen")
		if err := m.copyInOnce(ctx, j, l); !changedMeanwhile(err) || copies == maxCopies {
			return err
		}
	}
}

// keepFrozen renews the site's lease for as long as the copying takes.
func keepFrozen(ctx context.Context, l *link.Link, j *journal) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	leg, stopped := &journal{ID: j.ID, Agent: j.Agent}, make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(lease / 3):
				_, _ = ask[struct{}](ctx, l, leg, "renew", guestRequest{}) // a lost link stops the copying too
			}
		}
	}()
	return func() { cancel(); <-stopped }
}

func (m *Mover) copyInOnce(ctx context.Context, j *journal, l *link.Link) error {
	m.show(ctx, j, "Copying its files from "+j.Site.Host)
	if err := m.parts.Mirror.CatchUp(ctx, j.Site); err != nil {
		return err
	}
	if _, err := m.parts.Agents.Freeze(ctx, j.Agent, j.Moving); err != nil { // with any subagents that have only now been heard of
		return err
	}
	f, err := m.family(ctx, j.Agent)
	if err != nil {
		return err
	}
	for _, a := range f.owners() {
		if err := m.parts.Copies.Pull(ctx, a.ID); err != nil { // which first sends what the user has changed in the copy
			return err
		}
	}
	if f, err = m.family(ctx, j.Agent); err != nil {
		return err
	}
	got, warnings, err := m.pull(ctx, j, l, f)
	if err != nil {
		return err
	}
	m.reached("files fetched")
	p, err := m.fetchParcel(ctx, j, l, f)
	if err != nil {
		return err
	}
	m.reached("conversation fetched")
	if err := m.parts.Mirror.CatchUp(ctx, j.Site); err != nil {
		return err
	}
	if err := m.parts.Store.Read(ctx, func(tx *store.Tx) error { return requireMirrored(ctx, tx, j.Agent, p) }); err != nil {
		return err
	}
	got.Marks = p.marks()
	for _, a := range f.going() {
		got.Stranded[a.ID] = p.find(a.ID).Stranded
	}
	j.Fetched, j.Warnings = got, slices.Concat(warnings, p.warnings)
	return nil
}

func (m *Mover) pull(ctx context.Context, j *journal, l *link.Link, f family) (got *fetched, warnings []string, err error) {
	got = &fetched{Tree: idsOf(f.going()), Branches: map[string][]string{}, Stranded: map[string][]agent.Delivery{}}
	for _, a := range f.owners() {
		result, err := m.pullOne(ctx, j, l, f, a)
		if err != nil {
			return nil, nil, err
		}
		if result.Edited || slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Copy == "" && !c.NotIsolated }) {
			return nil, nil, errChanged
		}
		got.Branches[a.ID], warnings = branchesOf(result.Here), append(warnings, leftBehind(result, j.Site.Host)...)
	}
	return got, warnings, nil
}

func (m *Mover) pullOne(ctx context.Context, j *journal, l *link.Link, f family, owner api.Agent) (carry.Result, error) {
	request := carry.Request{Agent: owner, With: f.lodgersOf(owner), Moving: true, Progress: m.progress(ctx, j)}
	if owner.ID == j.Agent {
		request.Include = j.Request.Include
	}
	return m.parts.Carrier.Pull(ctx, l, request)
}

func branchesOf(checkouts []api.Checkout) (branches []string) {
	for _, c := range checkouts {
		branches = append(branches, c.Branch)
	}
	return branches
}

// fetchParcel puts in place what the mirror does not follow.
func (m *Mover) fetchParcel(ctx context.Context, j *journal, l *link.Link, f family) (*parcel, error) {
	request, err := json.Marshal(guestRequest{Have: m.filesOf(idsOf(f.going()))})
	if err != nil {
		return nil, err
	}
	answer, err := l.Stream(ctx, http.MethodPost, guestPath(j, "parcel"), bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Close() }()
	return m.readParcel(ctx, answer, inwards, func(p *parcel) error {
		return m.parts.Store.Write(ctx, func(tx *store.Tx) error { return unpackAtHome(ctx, tx, j.Agent, p) })
	})
}

// requireMirrored compares the site's last event of each agent with the last that is here.
func requireMirrored(ctx context.Context, tx *store.Tx, id string, p *parcel) error {
	f, err := readFamily(tx, id)
	if err != nil {
		return err
	}
	own := marks{}
	for _, a := range f.going() {
		if own[a.ID], err = conversationMark(ctx, tx, a.ID); err != nil {
			return err
		}
	}
	if !sameConversations(own, p.marks()) {
		return errChanged
	}
	return nil
}

// release asks the site to let go. Once that may have been heard, only the site's answer says who owns the agent.
func (m *Mover) release(ctx context.Context, j *journal) error {
	l, err := m.reconnect(ctx, j.Site)
	if err != nil {
		return err
	}
	for copies := 1; ; copies++ {
		if _, err = ask[struct{}](ctx, l, j, "release", guestRequest{Marks: j.Fetched.Marks}); !changedMeanwhile(err) || copies == maxCopies {
			break
		}
		again := j.in(releasing)
		if err = m.copyIn(ctx, again, l); err == nil {
			err = m.parts.Store.Write(ctx, again.put)
		}
		if err != nil {
			break
		}
		*j = *again
	}
	if refusal := err; refusal != nil {
		answer, err := ask[calledOff](ctx, l, j, "call-off", guestRequest{})
		if err != nil {
			return err
		}
		if !answer.Released {
			j.Reached = false // it has nothing more to be told
			return m.giveUp(ctx, j, api.AsError(refusal))
		}
	}
	m.reached("site let go")
	if err := m.pullLast(ctx, j, l); err != nil {
		return err
	}
	return m.takeOver(ctx, j)
}

// pullLast fetches what the agent's terminals wrote until the letting go ended them. If it cannot, the site keeps a worktree that holds any.
func (m *Mover) pullLast(ctx context.Context, j *journal, l *link.Link) error {
	f, err := m.family(ctx, j.Agent)
	if err != nil {
		return err
	}
	for _, a := range f.owners() {
		switch result, err := m.pullOne(ctx, j, l, f, a); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			slog.Warn("cannot look at an agent's files once more", "agent", a.ID, "error", err)
			j.Warnings = append(j.Warnings, fmt.Sprintf("If a terminal or script of %q wrote anything in the last moments of the move, that could not be fetched. It is then still in %q on %s.",
				a.Title, a.Checkouts[0].Path, j.Site.Host))
		default:
			j.Fetched.Branches[a.ID] = branchesOf(result.Here)
		}
	}
	return nil
}

func (m *Mover) takeOver(ctx context.Context, j *journal) error {
	var f family
	departures := map[string]departure{}
	decide := func(tx *store.Tx) (err error) {
		if f, err = readFamily(tx, j.Agent); err != nil {
			return err
		}
		for _, id := range j.Fetched.Tree {
			if departures[id], err = departureOf(ctx, tx, f.find(id)); err != nil {
				return err
			}
			if err := errors.Join(tx.DeleteDeparture(ctx, id), agent.PutStranded(tx, f.find(id), j.Fetched.Stranded[id])); err != nil {
				return err
			}
		}
		if j.Onward == nil {
			err = j.record(ctx, tx)
		}
		return errors.Join(err, addNotice(tx, f.members[0], j.notice(here)), j.in(taken).put(tx))
	}
	err := m.parts.Agents.TakeOver(ctx, j.Fetched.Tree, func(a *api.Agent) { placeHere(a, f, j, departures[a.ID]) }, decide)
	if err == nil {
		m.reached("taken over")
	}
	return err
}

// addNotice is for a write of Replace.
func addNotice(tx *store.Tx, a api.Agent, text string) error {
	count, err := tx.ItemCount(a.ID)
	if err != nil || text == "" {
		return err
	}
	return tx.PutItem(a.ID, api.Item{Number: count + 1, Turn: a.Turns, Kind: api.ItemNotice, Level: api.LevelInfo, Text: text, CreatedAt: time.Now().UTC()})
}

// settleIn follows a take-over. The agent carries on here, unless it is only passing through.
func (m *Mover) settleIn(ctx context.Context, j *journal) error {
	left := j.in(tidying)
	switch {
	case j.Lane != j.Agent: // it goes with its parent
		return m.parts.Store.Write(ctx, left.put)
	case j.Onward != nil:
		next := j.nextLeg(*j.Onward)
		next.Back, next.Run = &j.Site, m.run
		return m.parts.Store.Write(ctx, all(left.put, next.put))
	}
	if err := m.parts.Agents.Thaw(ctx, j.Agent, nil, left.put); err != nil {
		return err
	}
	m.reached("thawed")
	_ = m.settle(ctx, left, m.parts.Fleet.Current(j.Site)) // if it fails, it is done at the next link
	m.conclude(j, nil)
	return nil
}
