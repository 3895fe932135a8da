package transfer

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// guestOpen comes before any file is sent. After it no earlier leg tidies, and no worktree that is in use can be written over.
func (m *Mover) guestOpen(ctx context.Context, g guestLeg, request guestRequest) error {
	if g.superseded || (g.State != "" && g.State != expected && g.State != staged) {
		return errLegOver
	}
	if g.Tree = request.Tree; len(g.Tree) == 0 || slices.ContainsFunc(g.Tree, func(id string) bool { return !agent.IsID(id) }) {
		return api.Errorf(api.CodeInvalid, "The request names no agents.")
	}
	err := m.parts.Store.Write(ctx, all(func(tx *store.Tx) error { return requireStrangers(tx, g.Tree) }, g.as(expected)))
	if err == nil {
		m.reached("guest expected")
	}
	return err
}

func requireStrangers(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		switch known, err := tx.Agent(id); {
		case api.HasCode(err, api.CodeNotFound):
		case err != nil:
			return err
		case known.Host != api.HostHome:
			return api.Errorf(api.CodeRefused, "The host already has the agent %q as its own, so nothing was moved. "+
				"That happens when Spinney's folder on one of the two machines has been copied or restored from a backup.", known.Title)
		}
	}
	return nil
}

// guestStage stores all of a parcel as agents that are not this daemon's yet, so that taking them can hardly fail.
func (m *Mover) guestStage(ctx context.Context, g guestLeg, body io.Reader, answer io.Writer) error {
	if g.superseded || g.State != expected {
		return errLegOver
	}
	p, err := m.readParcel(ctx, body, outwards, func(p *parcel) error { return m.unpackOnSite(ctx, g, p) })
	if err != nil {
		return err
	}
	stored := receipt{Marks: marks{}, Warnings: p.warnings}
	g.Tree = nil
	err = m.parts.Agents.Replace(ctx, idsIn(p), func(tx *store.Tx) (err error) {
		for _, one := range p.Agents {
			if !one.Goes {
				continue
			}
			if err := tx.ResumeSequence(one.ID, one.Mark.Seq); err != nil {
				return err
			}
			if stored.Marks[one.ID], err = conversationMark(ctx, tx, one.ID); err != nil {
				return err
			}
			g.Tree = append(g.Tree, one.ID)
		}
		return g.as(staged)(tx)
	})
	if err != nil {
		return explainDisk(err)
	}
	m.reached("guest staged")
	return json.NewEncoder(answer).Encode(stored)
}

func idsIn(p *parcel) (ids []string) {
	for _, one := range p.Agents {
		ids = append(ids, one.ID)
	}
	return ids
}

func (m *Mover) unpackOnSite(ctx context.Context, g guestLeg, p *parcel) error {
	if p.Workspace == nil || p.Agents[0].ID != g.Agent || slices.ContainsFunc(p.Agents, func(one *packed) bool {
		return one.Agent == nil || one.Agent.ID != one.ID || one.Agent.Host != api.HostHome || len(one.Agent.Checkouts) == 0
	}) {
		return errDamaged("it does not describe its agents")
	}
	var roots []string
	for _, c := range p.Agents[0].Agent.Checkouts {
		roots = append(roots, c.Root)
	}
	place, err := m.parts.Equipper.Accept(ctx, *p.Workspace, roots)
	if err != nil {
		return err
	}
	return m.parts.Agents.Replace(ctx, idsIn(p), func(tx *store.Tx) error {
		if err := requireStrangers(tx, idsIn(p)); err != nil {
			return err
		}
		for i, one := range p.Agents {
			a := *one.Agent
			a.Workspace, one.mayReplace = place.ID, true
			parent := db.SetParentParams{ID: a.ID}
			if a.Parent != nil {
				parent.ParentID = sql.NullString{String: *a.Parent, Valid: true}
			}
			err := errors.Join(tx.PutAgent(a), tx.SetParent(ctx, parent), tx.ForgetConversation(a.ID), tx.ReplaceRows(outboxTable, a.ID, nil))
			if err == nil {
				err = one.unpack(ctx, tx, a, tablesOf(outwards, i == 0, one.Goes))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const outboxTable = "outbox"

// guestActivate takes the agents that the other daemon has let go of, and lets them carry on.
func (m *Mover) guestActivate(ctx context.Context, g guestLeg, request guestRequest) error {
	ctx = context.WithoutCancel(ctx)
	switch g.State {
	case arrived:
		return nil
	case owned:
	case staged:
		if err := m.parts.Agents.Replace(ctx, g.Tree, all(func(tx *store.Tx) error { return own(tx, g.Tree, request.Notice) }, g.as(owned))); err != nil {
			return err
		}
		m.reached("guest owned")
	default:
		return api.Errorf(api.CodeNotFound, "This host was sent no such agent.")
	}
	err := m.parts.Agents.Thaw(ctx, g.Agent, nil, g.as(arrived))
	if err == nil {
		m.reached("guest thawed")
	}
	return err
}

// own adds the notice last, so that whoever follows the log knows by then whose agent it is about.
func own(tx *store.Tx, tree []string, notice string) error {
	var top api.Agent
	for _, id := range slices.Backward(tree) {
		a, err := tx.Agent(id)
		if err != nil {
			return err
		}
		a.Host, a.Epoch = api.HostLocal, a.Epoch+1
		if err := tx.PutAgent(a); err != nil {
			return err
		}
		top = a
	}
	return addNotice(tx, top, notice)
}
