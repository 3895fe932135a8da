// Package plan runs an agent's graph of steps, each in a subagent. The daemon schedules them, and no model does.
//
// A step starts once all that it follows is merged. Results pass a gate one at a time: ownership, the parent's newer
// files, the checks, any approval, and then the merge. A step's subagent is stored in one transaction with the step, as
// is each message to it and each report to the parent, and all else is derived from what is stored. So a restart
// takes a plan up where it was, and repeats nothing.
package plan

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// A plan that cannot go on for a reason that no event announces the end of tries again, ever more slowly.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// Options is what a Scheduler works with.
type Options struct {
	Store     *store.Store
	Agents    *agent.Manager
	Harnesses agent.Harnesses
	Checks    *check.Runner
	Gatherer  *gather.Gatherer
	Settings  func() (settings.Settings, error)
	Hosts     Hosts
	// Start is Agents.StartAs for a request that may name a host.
	Start func(context.Context, api.StartAgent, agent.Birth) (api.AgentState, error)
}

// Scheduler runs every plan. Its methods take the ID of a plan's parent, or a prefix of it.
type Scheduler struct {
	opts    Options
	workers sync.WaitGroup

	mu sync.Mutex
	// ctx is that of Watch. Until that runs, plans are only stored.
	ctx  context.Context
	runs map[string]*run
}

// run is what is kept in memory for one parent.
type run struct {
	parentID string

	// editing is held from reading the plan to storing it, and guards gate.
	editing sync.Mutex
	gate    *gate

	// The scheduler's lock guards the rest.
	due, driving    bool
	approvalChanged bool
	seen            map[string]situation
	retry           *time.Timer
	delay           time.Duration
}

// situation is the part of an agent whose changes matter to a plan.
type situation struct {
	status                      api.Status
	turns                       int
	inTurn, paused, gone        bool
	settingUp                   bool
	wants                       string
	here, expected, unreachable bool
}

func situationOf(a api.Agent) situation {
	now := situation{status: a.Status, turns: a.Turns, inTurn: a.InTurn(), paused: a.Pause != nil, gone: isGone(a), settingUp: isSettingUp(a)}
	now.here, now.expected, now.unreachable = agent.RunsHere(a), agent.Expected(a), a.Remote != nil && a.Remote.Link == api.LinkUnreachable
	if a.Status == api.StatusNeedsYou {
		now.wants = a.Activity
	}
	return now
}

// New returns a Scheduler, which stops and carries on a plan with its parent. It starts nothing until Watch runs.
func New(opts Options) *Scheduler {
	s := &Scheduler{opts: opts, runs: map[string]*run{}}
	opts.Agents.OnStop(s.parentStopped)
	opts.Agents.OnContinue(s.parentContinued)
	opts.Agents.OnFreeze(s.Freeze)
	return s
}

// Watch takes up what the last daemon left, and works until ctx ends. It returns once all its goroutines have.
func (s *Scheduler) Watch(ctx context.Context) {
	s.mu.Lock()
	s.ctx = ctx
	s.mu.Unlock()
	var left []string // the parents of the plans that were live at the start
	log := store.Follower{
		Store: s.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated, api.EventWorkspaceUpdated, api.EventOperationUpdated},
		Begin:  func(tx *store.Tx) (err error) { left, err = tx.LivePlanAgents(ctx); return err },
		Handle: func(event api.Event) error { return s.follow(ctx, event) },
	}
	for ctx.Err() == nil {
		next := s.opts.Store.Round(ctx, "cannot read the event log for plans", log.CatchUp)
		if len(left) > 0 {
			s.takeUp(ctx, left)
			left = nil
		}
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
	s.mu.Lock() // after which no worker starts
	for _, r := range s.runs {
		if r.retry != nil {
			r.retry.Stop()
		}
	}
	s.mu.Unlock()
	s.workers.Wait()
}

// takeUp wakes the plans that the last daemon left.
func (s *Scheduler) takeUp(ctx context.Context, parents []string) {
	for _, id := range parents {
		if err := s.finishSetup(ctx, id); err != nil && ctx.Err() == nil {
			slog.Error("cannot carry on a parent's setup", "agent", id, "error", err)
		}
		s.runOf(id)
	}
	s.approvalsChanged()
}

// finishSetup carries on a parent that was interrupted in the turn that only sets up its worktree, and so has no harness to ask.
func (s *Scheduler) finishSetup(ctx context.Context, id string) error {
	state, err := s.opts.Agents.Get(ctx, id)
	if err != nil || !agent.RunsHere(state.Agent) {
		return err
	}
	last, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(id) })
	if err == nil && last != nil && last.Unprompted && last.Status == api.StatusInterrupted {
		_, err = s.opts.Agents.Continue(ctx, id)
	}
	return err
}

func (s *Scheduler) follow(ctx context.Context, event api.Event) error {
	switch op := event.Operation; {
	case event.Agent != nil:
		s.agentChanged(*event.Agent)
	case event.Kind == api.EventWorkspaceUpdated:
		s.approvalsChanged()
	case op != nil && op.Kind == api.OperationMerge && op.State == api.OperationUndone:
		return s.mergeUndone(ctx, *op)
	}
	return nil
}

func (s *Scheduler) agentChanged(a api.Agent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.Plan != nil && agent.RunsHere(a) && a.Epoch > 1 { // the plan may have come with it from another host
		s.runOfLocked(a.ID)
	}
	concerned := []*run{s.runs[a.ID]}
	if a.Parent != nil {
		concerned = append(concerned, s.runs[*a.Parent])
	}
	for _, r := range concerned {
		if now := situationOf(a); r != nil && r.seen[a.ID] != now {
			r.seen[a.ID] = now
			s.wakeLocked(r)
		}
	}
}

// approvalsChanged has every plan look again, in case it waits for its checks to be approved.
func (s *Scheduler) approvalsChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		r.approvalChanged = true
		s.wakeLocked(r)
	}
}

func (s *Scheduler) runOf(parentID string) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runOfLocked(parentID)
}

func (s *Scheduler) runOfLocked(parentID string) *run {
	if s.runs[parentID] == nil {
		s.runs[parentID] = &run{parentID: parentID, seen: map[string]situation{}}
	}
	return s.runs[parentID]
}

func (s *Scheduler) wake(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wakeLocked(r)
}

func (s *Scheduler) wakeLocked(r *run) {
	r.due = true
	if ctx := s.ctx; !r.driving && ctx != nil && ctx.Err() == nil {
		r.driving = true
		s.workers.Go(func() { s.drive(ctx, r) })
	}
}

// drive makes passes over a plan until none is due, so a plan that waits has no goroutine.
func (s *Scheduler) drive(ctx context.Context, r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r.due && ctx.Err() == nil {
		approvalChanged := r.approvalChanged
		r.due, r.approvalChanged = false, false
		s.mu.Unlock()
		p, err := s.pass(ctx, r, approvalChanged)
		if err != nil && ctx.Err() == nil {
			slog.Error("cannot advance a plan", "agent", r.parentID, "error", err)
		}
		s.mu.Lock()
		if r.retry != nil {
			r.retry.Stop()
		}
		if p.advanced && err == nil {
			r.due, r.delay = true, 0
		} else if (p.blocked || err != nil) && ctx.Err() == nil {
			r.approvalChanged = r.approvalChanged || (approvalChanged && err != nil)
			r.delay = min(max(firstRetry, 2*r.delay), lastRetry)
			r.retry = time.AfterFunc(r.delay, func() { s.wake(r) })
		}
	}
	r.driving = false
}
