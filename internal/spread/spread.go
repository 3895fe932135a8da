// Package spread runs the subagents of one tree on several hosts.
//
// Only the user's daemon moves them. It takes each turn that is bound for a host there, if the user allows that host, and takes a
// subagent back to a parent that is not here, to be judged and merged. It tells each host the limits that the rest of the tree sets, and
// runs the errands that agents there have with relatives elsewhere. All of it follows from what is stored, so a restart or a cut link
// only delays it. On another host the package holds those errands, and does as it is told.
package spread

import (
	"context"
	"reflect"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/subagent"
	"github.com/spinney-app/spinney/internal/transfer"
)

// Options is what a Spreader is made with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Settings func() (settings.Settings, error)
}

// Parts is the rest of what it works with. Some of them use it in turn.
type Parts struct {
	Fleet     *fleet.Fleet
	Mirror    *mirror.Mirror
	Mover     *transfer.Mover
	Plans     *plan.Scheduler
	Subagents *subagent.Service
}

// Spreader is safe for concurrent use, once Join has been called.
type Spreader struct {
	Options
	Parts
	jobs jobs

	mu sync.Mutex
	// seen holds the agents of the trees that are not wholly on this machine.
	seen map[string]situation
	// told holds what each stand-in was last told.
	told map[string]agent.News
	// waiting holds the errands whose agents wait for an answer.
	waiting map[string]chan answer
	// errands keeps two goroutines from running one.
	errands sync.Map
}

// situation is as much of an agent as bears on the rest of its tree.
type situation struct {
	status                api.Status
	turns, epoch          int
	permissions           api.Permissions
	mode                  string
	usage                 api.Usage
	budget                api.Budget
	link                  api.LinkState
	bound, moving, paused bool
	gone                  bool
	hosts                 []string
	terms                 *api.Terms
}

func situationOf(a api.Agent) situation {
	now := situation{
		status: a.Status, turns: a.Turns, epoch: a.Epoch, permissions: a.Permissions, mode: a.Mode, usage: a.Usage, budget: a.Budget,
		bound: a.IsBound(), moving: a.Moving != nil, paused: a.Pause != nil, gone: a.Discarded != nil, hosts: a.SubagentHosts, terms: a.Terms,
	}
	if a.Remote != nil {
		now.link = a.Remote.Link
	}
	return now
}

// New returns a Spreader that does nothing until Watch runs.
func New(opts Options) *Spreader {
	s := &Spreader{Options: opts, seen: map[string]situation{}, told: map[string]agent.News{}, waiting: map[string]chan answer{}}
	opts.Agents.OnStop(s.stopAway)
	return s
}

// Join completes a Spreader. Call it before any agent runs.
func (s *Spreader) Join(parts Parts) {
	s.Parts = parts
	s.Mover.OnLeaving(s.giveTerms)
	s.Fleet.OnChange(func(site host.Site, status fleet.Status) {
		if status.Link == api.LinkConnected {
			s.jobs.due("site "+keyOf(site), func(ctx context.Context) error { return s.takeUp(ctx, &site) })
		}
	})
}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (s *Spreader) Watch(ctx context.Context) {
	defer s.jobs.start(ctx)()
	everything := func() { s.jobs.due("all", func(ctx context.Context) error { return s.takeUp(ctx, nil) }) }
	log := store.Follower{
		Store: s.Store,
		Kinds: []api.EventKind{api.EventAgentUpdated, api.EventTreeRequested, api.EventPlanUpdated, api.EventTasksUpdated, api.EventSettingsUpdated},
		Begin: func(*store.Tx) error { everything(); return nil },
		Handle: func(event api.Event) error {
			if event.Kind == api.EventSettingsUpdated { // the default cloud may be another
				everything()
				return nil
			}
			return s.follow(ctx, event)
		},
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-s.Store.Round(ctx, "cannot follow the agents on other hosts", log.CatchUp):
		}
	}
}

func (s *Spreader) follow(ctx context.Context, event api.Event) error {
	if event.Agent != nil {
		return s.followAgent(ctx, *event.Agent)
	}
	state, err := s.Agents.Get(ctx, event.AgentID)
	switch a := state.Agent; {
	case err != nil || !agent.IsRemote(a):
	case event.Kind == api.EventTreeRequested:
		s.runErrandsSoon(host.SiteOf(a))
	case event.Kind == api.EventPlanUpdated:
		s.keepPlanSoon(a.ID)
	default:
		s.keepTasksSoon(a.ID)
	}
	return err
}

func (s *Spreader) followAgent(ctx context.Context, a api.Agent) error {
	before, isNews := s.see(a)
	if !isNews {
		return nil
	}
	if before.moving && a.Moving == nil && agent.IsRemote(a) { // they may have changed there before it showed as arrived
		s.keepViewsSoon(a)
	}
	top, err := s.topOf(ctx, a)
	if err != nil {
		s.forget(a.ID)
		return err
	}
	s.tendSoon(top.ID)
	return nil
}

// see reports whether a change to an agent may call for something. It reads nothing, so that a tree on one machine costs nothing.
func (s *Spreader) see(a api.Agent) (before situation, isNews bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, known := s.seen[a.ID]
	if a.Parent != nil && !known {
		_, known = s.seen[*a.Parent]
	}
	now := situationOf(a)
	if !known && !agent.IsRemote(a) && !a.IsBound() && a.Terms == nil || reflect.DeepEqual(before, now) {
		return before, false
	}
	s.seen[a.ID] = now
	return before, true
}

func (s *Spreader) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen[id] = situation{}
}

// note has every later change to a tree followed, and reports whether one may have been missed.
func (s *Spreader) note(t tree) (missed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range t {
		if _, known := s.seen[a.ID]; !known {
			s.seen[a.ID], missed = situation{}, true
		}
	}
	return missed
}

// takeUp looks again at all that concerns one site, or any.
func (s *Spreader) takeUp(ctx context.Context, only *host.Site) error {
	ids, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.SpreadAgentIDs(ctx) })
	for _, id := range ids {
		state, err := s.Agents.Get(ctx, id)
		if err != nil {
			return err
		}
		a := state.Agent
		if only != nil && siteOf(a) != *only && !a.IsBound() || a.Discarded != nil {
			continue
		}
		top, err := s.topOf(ctx, a)
		if err != nil {
			return err
		}
		s.tendSoon(top.ID)
		if agent.IsRemote(a) {
			s.runErrandsSoon(siteOf(a))
			s.keepViewsSoon(a)
		}
	}
	return err
}

func (s *Spreader) tendSoon(top string) {
	s.jobs.due("tree "+top, func(ctx context.Context) error { return s.tend(ctx, top) })
}
