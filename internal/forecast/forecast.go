// Package forecast warns of merge conflicts before anyone merges.
//
// It tries each agent's files, committed or not, against those of the other agents in the same repository and against
// its base branch, but only where their changed paths overlap. It reads the trees that agents' own surveys made, and
// never a checkout. Its merges write to scratch folders, so they leave no object in a repository. It works only after
// an agent's files, an operation or a base branch have changed.
package forecast

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// refreshesAtOnce bounds the checkouts that one request has git read together.
const refreshesAtOnce = 4

// Options is what a Forecaster works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Copies     *copies.Keeper
	// Enabled reports whether agents are to carry warnings. A request is answered either way.
	Enabled func() bool
	// Dir holds the scratch objects. All that is in it is deleted.
	Dir string
}

// Forecaster keeps each agent's Clashes up to date.
type Forecaster struct {
	opts     Options
	branches branchWatcher

	// busy is held for a whole forecast, and guards the rest.
	busy    chan struct{}
	log     store.Follower
	stale   bool                   // something has happened since the last forecast
	enabled bool                   // as it was then
	seen    map[string]string      // what bears on the forecast, of each agent
	warned  map[string][]api.Clash // as stored
	repos   map[string]*repository // by common git directory
	guests  map[string]bool        // subagents that have changed a parent's checkout since
}

// New returns a Forecaster that warns of nothing until Watch runs.
func New(opts Options) *Forecaster {
	f := &Forecaster{
		opts: opts, branches: branchWatcher{moved: make(chan struct{}, 1)}, busy: make(chan struct{}, 1),
		seen: map[string]string{}, warned: map[string][]api.Clash{}, repos: map[string]*repository{}, guests: map[string]bool{},
	}
	f.log = store.Follower{Store: opts.Store, Kinds: relevantEvents, Begin: f.begin, Handle: f.note}
	return f
}

// locked runs fn alone, once the event log has been read to its end.
func (f *Forecaster) locked(ctx context.Context, fn func() error) error {
	select {
	case f.busy <- struct{}{}:
		defer func() { <-f.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := f.log.CatchUp(ctx); err != nil {
		return err
	}
	return fn()
}

// Forecast looks at every agent's files afresh, and lists the conflicts between them.
func (f *Forecaster) Forecast(ctx context.Context) (api.Forecast, error) {
	agents, _, err := f.candidates(ctx)
	if err != nil {
		return api.Forecast{}, err
	}
	f.refresh(ctx, agents)
	forecast := api.Forecast{Conflicts: []api.ForecastConflict{}}
	err = f.locked(ctx, func() error {
		found, err := f.run(ctx)
		for _, c := range found.clashes {
			conflict := api.ForecastConflict{Agents: []string{c.first.agent.ID}, Branch: c.second.branch, Root: c.first.checkout.Root, Paths: c.paths}
			if c.second.branch == "" {
				conflict.Agents = append(conflict.Agents, c.second.agent.ID)
			}
			forecast.Conflicts = append(forecast.Conflicts, conflict)
		}
		forecast.Warnings = found.warnings
		return err
	})
	return forecast, err
}

// refresh notices edits that were made by hand. An agent that it fails for is tried as it was last seen.
func (f *Forecaster) refresh(ctx context.Context, agents []api.Agent) {
	var all sync.WaitGroup
	for first := range refreshesAtOnce {
		all.Go(func() {
			for i := first; i < len(agents); i += refreshesAtOnce {
				_, _ = f.opts.Copies.Look(ctx, agents[i])
				_, _ = f.opts.Agents.Refresh(ctx, agents[i].ID)
			}
		})
	}
	all.Wait()
}

// candidates returns the agents in whose repositories git may run, oldest first, and all that have checkouts.
func (f *Forecaster) candidates(ctx context.Context) ([]api.Agent, family, error) {
	agents, err := store.Get(ctx, f.opts.Store, (*store.Tx).AgentsWithCheckouts)
	if err != nil {
		return nil, nil, err
	}
	all, trusted := family{}, map[string]bool{}
	for _, a := range agents {
		all[a.ID] = a
		if _, asked := trusted[a.Workspace]; !asked && !a.Archived {
			_, err := workspace.Trusted(ctx, f.opts.Store, a.Workspace)
			trusted[a.Workspace] = err == nil
		}
	}
	return slices.DeleteFunc(agents, func(a api.Agent) bool { return a.Archived || !trusted[a.Workspace] || a.Shares() || isFinishedStep(a) }), all, ctx.Err()
}

// findings is one forecast over all repositories.
type findings struct {
	clashes  []clash
	warnings []string
}

func (found *findings) warn(subject string, err error) {
	found.warnings = append(found.warnings, fmt.Sprintf("Could not try %s: %v", subject, err))
}

// run makes a forecast and stores its warnings.
func (f *Forecaster) run(ctx context.Context) (findings, error) {
	found, err := f.find(ctx)
	if err == nil {
		err = f.publish(ctx, found.clashes)
	}
	return found, err
}

// find makes a forecast from the trees that are on record.
func (f *Forecaster) find(ctx context.Context) (found findings, err error) {
	agents, all, err := f.candidates(ctx)
	if err != nil {
		return found, err
	}
	members := f.group(ctx, f.asHere(ctx, agents, &found), &found)
	f.enabled = f.opts.Enabled()
	f.watchBranches(members)
	for _, dir := range slices.Sorted(maps.Keys(f.repos)) {
		repo := f.repos[dir]
		if len(members[repo]) > 0 {
			err := repo.forecast(ctx, members[repo], all, &found)
			if err == nil || ctx.Err() != nil {
				continue
			}
			found.warn("the agents in "+repo.git.Top, err)
		}
		delete(f.repos, dir) // and, after a failure, all that it remembers
		_ = os.RemoveAll(repo.dir)
	}
	return found, ctx.Err()
}

// asHere gives the agents on other hosts the trees that their copies have. It leaves out those with no copy.
func (f *Forecaster) asHere(ctx context.Context, agents []api.Agent, found *findings) (here []api.Agent) {
	for _, a := range agents {
		if seen, err := f.opts.Copies.Seen(ctx, a); err != nil {
			found.warn(fmt.Sprintf("%q", a.Title), err)
		} else {
			here = append(here, seen)
		}
	}
	return here
}

// CopyChanged has Watch make a new forecast. It does not wait.
func (f *Forecaster) CopyChanged() {
	select {
	case f.branches.moved <- struct{}{}:
	default:
	}
}

// publish stores the clashes of the agents for which they have changed.
func (f *Forecaster) publish(ctx context.Context, clashes []clash) (err error) {
	const mostPaths = 20
	next := map[string][]api.Clash{}
	for id := range f.warned {
		next[id] = nil
	}
	for _, c := range clashes {
		for _, sides := range [][2]*side{{c.first, c.second}, {c.second, c.first}} {
			if own, other := sides[0], sides[1]; own.branch == "" && f.enabled {
				next[own.agent.ID] = append(next[own.agent.ID], api.Clash{With: other.agent.ID, Root: own.checkout.Root, Paths: c.paths[:min(len(c.paths), mostPaths)]})
			}
		}
	}
	same := func(a, b api.Clash) bool {
		return a.With == b.With && a.Root == b.Root && slices.Equal(a.Paths, b.Paths)
	}
	for id, clashes := range next {
		if slices.EqualFunc(clashes, f.warned[id], same) {
			continue
		}
		_, failure := f.opts.Agents.Amend(context.WithoutCancel(ctx), id, func(a *api.Agent) error { a.Clashes = clashes; return nil })
		switch {
		case failure != nil && !api.HasCode(failure, api.CodeNotFound):
			err = errors.Join(err, failure)
		case len(clashes) == 0:
			delete(f.warned, id)
		default:
			f.warned[id] = clashes
		}
	}
	f.stale = err != nil || len(f.guests) > 0 && f.enabled
	return err
}
