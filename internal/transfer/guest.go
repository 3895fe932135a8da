package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// This is the other end of a leg. It acts only on an agent's latest leg, one request at a time, and each request can be repeated.

// lease is how long an agent stays frozen with no word from the daemon that is fetching it. Then it carries on where it is.
const lease = 10 * time.Minute

type guestState string

const (
	expected guestState = "expected" // its files may be here
	staged   guestState = "staged"   // all of it is here, and not this daemon's
	owned    guestState = "owned"    // it is this daemon's, and still frozen
	arrived  guestState = "arrived"

	frozen guestState = "frozen"
	left   guestState = "left"   // this daemon has let go
	tidied guestState = "tidied" // and has cleared up, which it must not do again: a relative's leg may have brought some of them back

	off guestState = "off"
)

// guestLeg is the site's journal of one leg.
type guestLeg struct {
	ID    string     `json:"id"`
	Agent string     `json:"agent"`
	State guestState `json:"state"`
	// Tree lists the agents that change owner.
	Tree    []string  `json:"tree,omitempty"`
	HeardAt time.Time `json:"heardAt"`

	// superseded means that a later leg has begun.
	superseded bool
}

// as stores the leg in another state.
func (g guestLeg) as(state guestState) write {
	g.State, g.HeardAt = state, time.Now().UTC()
	return func(tx *store.Tx) error {
		doc, err := json.Marshal(g)
		if err != nil {
			return err
		}
		settled := state != frozen && state != owned
		return tx.UpsertGuestMove(context.Background(), db.UpsertGuestMoveParams{ID: g.ID, AgentID: g.Agent, Settled: settled, Doc: string(doc)})
	}
}

// guestRequest has what each action needs.
type guestRequest struct {
	Tree   []string         `json:"tree,omitempty"`
	Moving *api.Moving      `json:"moving,omitempty"`
	Notice string           `json:"notice,omitempty"`
	Have   map[string]int64 `json:"have,omitempty"`
	Marks  marks            `json:"marks,omitempty"`
}

// calledOff says whether it was too late for that.
type calledOff struct {
	Released bool `json:"released,omitempty"`
}

const guestPrefix = link.Prefix + "moves/"

func guestPath(j *journal, action string) string {
	return guestPrefix + j.Agent + "/" + j.ID + "/" + action
}

func ask[T any](ctx context.Context, l *link.Link, j *journal, action string, request guestRequest) (T, error) {
	return link.Call[T](ctx, l, http.MethodPost, guestPath(j, action), request)
}

var errLegOver = api.Errorf(api.CodeInterrupted, "The host gave the move up, because it heard nothing of it for too long. Move the agent again.")

// GuestRoutes returns, by pattern, the routes that the daemon which runs a move calls.
func (m *Mover) GuestRoutes() map[string]http.HandlerFunc {
	const at = "POST " + guestPrefix + "{agent}/{leg}/"
	routes := map[string]http.HandlerFunc{
		at + "stage": link.HandleStream(func(r *http.Request, w io.Writer) error {
			return m.withLeg(r, func(ctx context.Context, g guestLeg) error { return m.guestStage(ctx, g, r.Body, w) })
		}),
		at + "parcel": link.HandleStream(func(r *http.Request, w io.Writer) error {
			var request guestRequest
			if err := json.NewDecoder(io.LimitReader(r.Body, link.MaxMessageBytes)).Decode(&request); err != nil {
				return err
			}
			return m.withLeg(r, func(ctx context.Context, g guestLeg) error { return m.guestParcel(ctx, g, request, w) })
		}),
		at + "call-off": link.Handle(func(r *http.Request, _ guestRequest) (answer calledOff, err error) {
			err = m.withLeg(r, func(ctx context.Context, g guestLeg) error {
				answer.Released = g.State == left || g.State == tidied
				return m.guestCallOff(context.WithoutCancel(ctx), g)
			})
			return answer, err
		}),
	}
	for action, handle := range map[string]func(*Mover, context.Context, guestLeg, guestRequest) error{
		"open": (*Mover).guestOpen, "activate": (*Mover).guestActivate,
		"freeze": (*Mover).guestFreeze, "renew": (*Mover).guestRenew, "release": (*Mover).guestRelease, "tidy": (*Mover).guestTidy,
	} {
		routes[at+action] = link.Handle(func(r *http.Request, request guestRequest) (struct{}, error) {
			return struct{}{}, m.withLeg(r, func(ctx context.Context, g guestLeg) error { return handle(m, ctx, g, request) })
		})
	}
	return routes
}

func (m *Mover) withLeg(r *http.Request, handle func(context.Context, guestLeg) error) error {
	agentID, id := r.PathValue("agent"), r.PathValue("leg")
	if !agent.IsID(agentID) || !agent.IsID(id) {
		return api.Errorf(api.CodeInvalid, "The request names no agent or no move.")
	}
	return m.onLeg(r.Context(), agentID, id, handle)
}

// onLeg gives handle a leg with no state if it is new here.
func (m *Mover) onLeg(ctx context.Context, agentID, id string, handle func(context.Context, guestLeg) error) error {
	unlock, err := m.guests.lock(ctx, agentID)
	if err != nil {
		return err
	}
	defer unlock()
	legs, err := store.Get(ctx, m.parts.Store, func(tx *store.Tx) ([]guestLeg, error) { return decodeAll[guestLeg](tx.GuestMoveDocs(ctx, agentID)) })
	if err != nil {
		return err
	}
	g := guestLeg{ID: id, Agent: agentID}
	if i := slices.IndexFunc(legs, func(known guestLeg) bool { return known.ID == id }); i >= 0 {
		g = legs[i]
		// One that was called off before it began here has changed nothing.
		g.superseded = slices.ContainsFunc(legs[:i], func(later guestLeg) bool { return later.State != off || later.Tree != nil })
	}
	return handle(ctx, g)
}

// guestCallOff leaves the agent with whoever had it before the leg, unless it has changed owner.
func (m *Mover) guestCallOff(ctx context.Context, g guestLeg) error {
	switch {
	case g.State == left, g.State == tidied, g.State == owned, g.State == arrived, g.State == off:
		return nil
	case g.superseded || g.State == "":
		return m.parts.Store.Write(ctx, g.as(off))
	case g.State == frozen:
		return m.parts.Agents.Thaw(ctx, g.Agent, errCalledOff, g.as(off))
	}
	if err := m.clear(ctx, g, false); err != nil {
		return err
	}
	return m.parts.Store.Write(ctx, g.as(off))
}

// watchGuests finishes what a crash left of an arrival, and ends the leases that run out.
func (m *Mover) watchGuests(ctx context.Context) {
	for {
		var due <-chan time.Time
		wait, err := m.settleGuests(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Error("cannot settle another daemon's move", "error", err)
			wait = lastRetry
		}
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-ctx.Done():
			return
		case <-m.guests.news:
		case <-due:
		}
	}
}

// settleGuests returns the time until the next lease ends, if there is one.
func (m *Mover) settleGuests(ctx context.Context) (wait time.Duration, err error) {
	legs, err := store.Get(ctx, m.parts.Store, func(tx *store.Tx) ([]guestLeg, error) { return decodeAll[guestLeg](tx.UnsettledGuestMoveDocs(ctx)) })
	for _, listed := range legs {
		if remaining := lease - time.Since(listed.HeardAt); listed.State == frozen && remaining > 0 {
			wait = min(cmp.Or(wait, remaining), remaining)
			continue
		}
		err = errors.Join(err, m.onLeg(ctx, listed.Agent, listed.ID, func(ctx context.Context, g guestLeg) error {
			switch {
			case g.State == owned:
				return m.guestActivate(ctx, g, guestRequest{})
			case g.State == frozen && time.Since(g.HeardAt) >= lease:
				return m.guestCallOff(ctx, g)
			}
			signal(m.guests.news) // it was heard of meanwhile
			return nil
		}))
	}
	return wait, err
}

// guestLocks has one lock for each agent that a request is about.
type guestLocks struct {
	// news holds a value once an agent has been frozen.
	news chan struct{}

	mu   sync.Mutex
	held map[string]chan struct{}
}

func (g *guestLocks) lock(ctx context.Context, id string) (unlock func(), err error) {
	for {
		g.mu.Lock()
		released, taken := g.held[id]
		if !taken {
			released = make(chan struct{})
			g.held[id] = released
		}
		g.mu.Unlock()
		if !taken {
			return func() {
				g.mu.Lock()
				defer g.mu.Unlock()
				delete(g.held, id)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
