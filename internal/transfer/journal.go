package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// phase says who owns the agent, and so what must happen next, after a crash too.
type phase string

const (
	leaving phase = "leaving" // this daemon owns it; the leg can be called off
	handed  phase = "handed"  // this daemon has let go; the site must be told until it answers

	fetching  phase = "fetching"  // the site owns it; the leg can be called off
	releasing phase = "releasing" // the site may have let go, and only it can say
	taken     phase = "taken"     // this daemon owns it again, still frozen

	// The agent no longer waits for these two. They only put the site in order.
	callingOff phase = "calling-off"
	tidying    phase = "tidying"
)

// journal is one leg of a move: between this machine and one site.
type journal struct {
	// ID names the leg to the site. The legs of one move share its Moving.
	ID     string     `json:"id"`
	Agent  string     `json:"agent"`
	Phase  phase      `json:"phase"`
	Site   host.Site  `json:"site"`
	Moving api.Moving `json:"moving"`
	// Lane is the agent that was asked to move. For the leg that fetches a subagent to go with it, that is not Agent.
	Lane    string   `json:"lane"`
	Request api.Move `json:"request"`
	// From is the host that the move began on, and Had the agent's permissions there.
	From string          `json:"from"`
	Had  api.Permissions `json:"had,omitempty"`
	// Onward is where it goes after this leg, and Back where it returns to if this leg fails.
	Onward *host.Site `json:"onward,omitempty"`
	Back   *host.Site `json:"back,omitempty"`

	Undoes    string `json:"undoes,omitempty"`
	Automatic bool   `json:"automatic,omitempty"`
	// Starting means that the agent was made for the site, and has never run.
	Starting bool `json:"starting,omitempty"`
	// Failure is why the move is being given up, and Returning that this leg puts the agent back for that reason.
	Failure   *api.Error `json:"failure,omitempty"`
	Returning bool       `json:"returning,omitempty"`

	// Run is the process that last worked on it, and Restarts counts those before.
	Run      string `json:"run"`
	Restarts int    `json:"restarts,omitempty"`
	// Reached means that the site may know of this leg.
	Reached bool `json:"reached,omitempty"`
	// Worktree is the operation that took the agent out of the main checkout.
	Worktree string   `json:"worktree,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Fetched is what has been copied here and compared.
	Fetched *fetched `json:"fetched,omitempty"`
}

// fetched is all that taking over needs beyond the rows and files that are in place.
type fetched struct {
	Tree     []string                    `json:"tree"`
	Marks    marks                       `json:"marks"`
	Branches map[string][]string         `json:"branches"`
	Stranded map[string][]agent.Delivery `json:"stranded,omitempty"`
}

// holdsAgent reports whether the agent is frozen until this leg has got further.
func (j *journal) holdsAgent() bool { return j.Phase != callingOff && j.Phase != tidying }

func (j *journal) undecided() bool { return j.Phase == leaving || j.Phase == fetching }

// meantElsewhere reports whether nobody has asked for the agent to run on this machine.
func (j *journal) meantElsewhere() bool { return j.Starting || j.Back != nil || j.Returning }

// in returns the journal as it will be in another phase.
func (j *journal) in(next phase) *journal {
	after := *j
	if after.Phase = next; !after.holdsAgent() {
		after.Fetched, after.Warnings = nil, nil
	}
	return &after
}

// nextLeg returns the leg that takes the agent on from this machine.
func (j *journal) nextLeg(to host.Site) *journal {
	next := j.in(leaving)
	next.ID, next.Site, next.Onward, next.Back, next.Fetched, next.Reached, next.Restarts = api.NewID(), to, nil, nil, nil, false, 0
	return next
}

func (j *journal) put(tx *store.Tx) error {
	doc, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return tx.UpsertMove(context.Background(), db.UpsertMoveParams{ID: j.ID, Doc: string(doc)})
}

func (j *journal) end(tx *store.Tx) error { return tx.DeleteMove(context.Background(), j.ID) }

func (m *Mover) journals(ctx context.Context) ([]*journal, error) {
	return store.Get(ctx, m.parts.Store, func(tx *store.Tx) ([]*journal, error) { return decodeAll[*journal](tx.MoveDocs(ctx)) })
}

func decodeAll[T any](docs []string, err error) ([]T, error) {
	values := make([]T, len(docs))
	for i, doc := range docs {
		err = errors.Join(err, json.Unmarshal([]byte(doc), &values[i]))
	}
	return values, err
}

// journey is what a recorded move remembers for its reverse.
type journey struct {
	From string `json:"fromHost"`
	To   string `json:"toHost"`
}

// record lists the move as an operation, in the transaction that decides it.
func (j *journal) record(ctx context.Context, tx *store.Tx) error {
	if j.Automatic || j.Returning {
		return nil
	}
	a, err := tx.Agent(j.Agent)
	if err != nil {
		return err
	}
	return oplog.Note(ctx, tx, api.Operation{
		ID: j.Moving.ID, Kind: api.OperationMove, Agent: j.Agent, Undoes: j.Undoes, Warnings: j.Warnings,
		Summary: fmt.Sprintf("Move %q from %s to %s", a.Title, spoken(j.From), spoken(j.Moving.To)),
	}, journey{From: j.From, To: j.Moving.To})
}
