package landing

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// record is a landing as it is stored. Its Operation, and whether that is undone, are read from the log of operations.
type record struct {
	api.Landing
	// Turns is the agent's latest turn when it joined the queue, and so the work that the user chose.
	Turns int `json:"turns"`
	// Archived means that the agent was already archived then.
	Archived bool `json:"archived,omitempty"`
	// Repositories are the common git folders of its roots, which all the checkouts of a repository share.
	Repositories []string `json:"repositories,omitempty"`
	// Moving names the operation that moves the base branches. It is stored before that begins.
	Moving string `json:"moving,omitempty"`
}

func (r *record) end(state api.LandingState, detail string) {
	r.State, r.Detail, r.EndedAt = state, detail, new(time.Now().UTC())
	if state == api.LandingLanded {
		return
	}
	r.forgetMove()
	r.Checks = slices.DeleteFunc(slices.Clone(r.Checks), func(c api.Check) bool { return c.State.Pending() })
}

// forgetMove is for a move that was recorded, and then did not happen.
func (r *record) forgetMove() {
	r.Moving = ""
	for i := range r.Roots {
		r.Roots[i].From, r.Roots[i].To = "", ""
	}
}

func (r *record) refuse(why error) {
	r.Error = api.AsError(why)
	r.end(api.LandingRefused, "Not landed")
}

func (r *record) cancel() { r.end(api.LandingCancelled, "Cancelled") }

func (r *record) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

func (r *record) put(ctx context.Context, tx *store.Tx) error {
	doc, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := tx.UpsertLanding(ctx, db.UpsertLandingParams{ID: r.ID, AgentID: r.Agent, Pending: r.State.Pending(), Doc: string(doc)}); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventLandingUpdated, AgentID: r.Agent})
}

// mark shows the landing on its agent.
func (r *record) mark(a *api.Agent) error {
	switch {
	case r.State == api.LandingCancelled:
		a.Landing = nil
	case r.State != api.LandingLanded || r.Moving == "": // an operation makes its own mark, and its undo may have removed that by now
		a.Landing = &api.LandingSummary{ID: r.ID, State: r.State, Detail: r.Detail}
	}
	if r.State == api.LandingLanded && a.Landing != nil {
		if a.Turns == r.Turns && !a.InTurn() {
			a.Settled, a.Unread = true, false
		} else { // it has gone on to work that has not landed
			a.Landing = nil
		}
	}
	return nil
}

// save stores a landing, and its mark on the agent, together.
func (q *Queue) save(ctx context.Context, rec *record) error {
	_, err := q.opts.Agents.Amend(ctx, rec.Agent, rec.mark, func(tx *store.Tx) error { return rec.put(ctx, tx) })
	return err
}

func decode(docs []string, err error) ([]*record, error) {
	records := make([]*record, len(docs))
	for i, doc := range docs {
		if err := json.Unmarshal([]byte(doc), &records[i]); err != nil {
			return nil, fmt.Errorf("a stored landing is damaged: %w", err)
		}
	}
	return records, err
}

func (q *Queue) pending(ctx context.Context) ([]*record, error) {
	return store.Get(ctx, q.opts.Store, func(tx *store.Tx) ([]*record, error) { return decode(tx.PendingLandingDocs(ctx)) })
}

// latestOf returns nil for an agent that has had no landing.
func (q *Queue) latestOf(ctx context.Context, agentID string) (*record, error) {
	found, err := store.Get(ctx, q.opts.Store, func(tx *store.Tx) ([]*record, error) { return decode(tx.LatestLandingDocs(ctx, agentID)) })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

func (q *Queue) find(ctx context.Context, prefix string) (*record, error) {
	found, err := store.Get(ctx, q.opts.Store, func(tx *store.Tx) ([]*record, error) {
		// "~" sorts after every character of an ID.
		return decode(tx.LandingDocsInRange(ctx, db.LandingDocsInRangeParams{Low: prefix, High: prefix + "~"}))
	})
	if err != nil {
		return nil, err
	}
	if state, err := q.opts.Agents.Get(ctx, prefix); err == nil {
		if latest, err := q.latestOf(ctx, state.Agent.ID); err != nil {
			return nil, err
		} else if latest != nil && !slices.ContainsFunc(found, func(r *record) bool { return r.ID == latest.ID }) {
			found = append(found, latest)
		}
	}
	switch {
	case len(found) == 0 || prefix == "":
		return nil, api.Errorf(api.CodeNotFound, "%q is the ID of no landing, and of no agent that has had one. `spinney landings` lists them.", prefix)
	case len(found) > 1:
		return nil, api.Errorf(api.CodeInvalid, "%q could mean several landings, such as %s and %s. Give more of it.", prefix, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

// Get returns a landing by a prefix of its ID, or an agent's latest by a prefix of the agent's.
func (q *Queue) Get(ctx context.Context, id string) (api.Landing, error) {
	rec, err := q.find(ctx, id)
	if err != nil {
		return api.Landing{}, err
	}
	return q.present(ctx, rec)
}

// List returns the queue, and the latest landings that have left it.
func (q *Queue) List(ctx context.Context) (list api.LandingList, err error) {
	records, err := store.Get(ctx, q.opts.Store, func(tx *store.Tx) ([]*record, error) {
		if list.Cursor, err = tx.Cursor(); err != nil {
			return nil, err
		}
		return decode(tx.RecentLandingDocs(ctx))
	})
	list.Landings = make([]api.Landing, len(records))
	for i, rec := range records {
		if list.Landings[i], err = q.present(ctx, rec); err != nil {
			break
		}
	}
	return list, err
}

func (q *Queue) present(ctx context.Context, rec *record) (api.Landing, error) {
	landing := rec.Landing
	if landing.State != api.LandingLanded || rec.Moving == "" {
		return landing, nil
	}
	op, err := q.opts.Operations.Get(ctx, rec.Moving)
	if landing.Operation = &op; op.State == api.OperationUndone {
		landing.State, landing.Detail = api.LandingUndone, "Undone"
	}
	return landing, err
}

func (q *Queue) everyAgent(ctx context.Context) ([]api.Agent, error) {
	list, err := store.Get(ctx, q.opts.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(nil, "", math.MaxInt32) })
	return list.Agents, err
}
