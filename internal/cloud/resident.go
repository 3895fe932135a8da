package cloud

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/preview"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

// An agent whose turns are cut short so many times running, within this time, is probably the cause.
const maxKills, killsWithin = 3, time.Hour

// ResidentOptions is what a Resident works with.
type ResidentOptions struct {
	// File names the agents to carry on at the next start.
	File      string
	Store     *store.Store
	Agents    *agent.Manager
	Terminals *terminal.Pool
	Runs      *preview.Runs
	Tracker   *proc.Tracker
}

// Resident is a pod's own side. Outside a pod it does nothing.
type Resident struct {
	opts  ResidentOptions
	inPod bool

	mu sync.Mutex
	// requests counts those being answered, and resting the requests to rest.
	requests, resting int
}

// NewResident notes the turns that the last daemon left open, so it comes before they are recovered.
func NewResident(opts ResidentOptions) *Resident {
	r := &Resident{opts: opts, inPod: repoconfig.InPod()}
	if r.inPod {
		r.noteTurns()
	}
	return r
}

// Watch carries on what a kill cut short, and then starts each agent's environment, until ctx ends.
func (r *Resident) Watch(ctx context.Context) {
	if !r.inPod {
		return
	}
	defer r.noteTurns()
	if err := r.carryOn(ctx); err != nil && ctx.Err() == nil {
		slog.Error("cannot carry on the turns that the pod's end cut short", "error", err)
	}
	r.keepEnvironments(ctx)
}

func (r *Resident) noted() (ids []string) {
	if err := load(r.opts.File, &ids); err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("cannot read which turns to carry on", "error", err)
	}
	return ids
}

// noteTurns tells the turns that the pod's end interrupts from those of an agent that arrived interrupted.
func (r *Resident) noteTurns() {
	agents, err := store.Get(context.Background(), r.opts.Store, (*store.Tx).AgentsInTurn)
	ids := r.noted()
	for _, a := range agents {
		if !slices.Contains(ids, a.ID) {
			ids = append(ids, a.ID)
		}
	}
	if err == nil && len(ids) > 0 {
		err = save(r.opts.File, ids)
	}
	if err != nil {
		slog.Error("cannot note which turns to carry on", "error", err)
	}
}

func (r *Resident) carryOn(ctx context.Context) (err error) {
	ids := r.noted()
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		err = errors.Join(err, r.resume(ctx, id))
	}
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, os.Remove(r.opts.File))
}

func (r *Resident) resume(ctx context.Context, id string) error {
	state, err := r.opts.Agents.Get(ctx, id)
	if err != nil || state.Agent.Status != api.StatusInterrupted || !agent.RunsHere(state.Agent) {
		return err
	}
	turns, err := store.Get(ctx, r.opts.Store, func(tx *store.Tx) ([]api.Turn, error) { return tx.Turns(id) })
	if err != nil {
		return err
	}
	if keepsBeingKilled(turns, time.Now()) {
		return r.opts.Agents.Tell(ctx, id, "The pod has ended during each of the last three turns, so Spinney has not carried this one on. Continue to try again.", "")
	}
	if err := r.opts.Agents.Tell(ctx, id, "The pod was started again, and the agent carries on.", ""); err != nil {
		return err
	}
	if _, err = r.opts.Agents.Continue(ctx, id); api.HasCode(err, api.CodeRefused) || api.HasCode(err, api.CodeOverBudget) { // it was taken up meanwhile, or shows why not
		return nil
	}
	return err
}

func keepsBeingKilled(turns []api.Turn, now time.Time) bool {
	return len(turns) >= maxKills && !slices.ContainsFunc(turns[len(turns)-maxKills:], func(t api.Turn) bool {
		return t.Status != api.StatusInterrupted || t.EndedAt == nil || now.Sub(*t.EndedAt) > killsWithin
	})
}
