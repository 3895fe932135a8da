// Package check runs a project's checks, and ties each result to the files that it ran on.
//
// Only the copy that the user approved is run, whatever the agent's own files say. Checks run in a sandbox, a few at
// a time and within a time limit. A result counts as a pass only while the files are those that it ran on.
package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Options is what a Runner works with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Tracker  *proc.Tracker
	Settings func() (settings.Settings, error)
	// Use returns an agent whose worktrees are on disk, and keeps cleanup from them until ctx ends.
	Use func(ctx context.Context, id string) (api.Agent, error)
	// LogDir holds what checks print.
	LogDir string
	// These reach the agents on other hosts.
	Fleet  *fleet.Fleet
	Mirror *mirror.Mirror
}

// Runner runs checks, with at most one job for each agent. Its methods take an agent's ID or a prefix of it.
type Runner struct {
	opts    Options
	queue   *queue
	working sync.WaitGroup
	// wake tells Watch that a job has ended.
	wake chan struct{}

	mu     sync.Mutex
	jobs   map[string]*job
	ended  []string // the agents whose jobs have ended since Watch last looked
	closed bool
}

var errStopping = api.Errorf(api.CodeUnavailable, "The daemon is stopping. The checks carry on when it next starts.")

// New returns a Runner. Its owner must call Watch.
func New(opts Options) *Runner {
	r := &Runner{opts: opts, jobs: map[string]*job{}, wake: make(chan struct{}, 1)}
	r.queue = &queue{limit: func() int { return r.settings().MaxRunningChecks }}
	return r
}

// settings are the last good ones, since a broken file does not stop work under way.
func (r *Runner) settings() settings.Settings {
	lastGood, _ := r.opts.Settings()
	return lastGood
}

// Ensure returns a result of each check for an agent's present files, and none if it has no checks. It joins a run that
// is under way, reuses results that are fresh, and waits for the rest. An error means that they could not be run.
func (r *Runner) Ensure(ctx context.Context, id string) ([]api.Check, error) {
	return r.Run(ctx, id, api.RunChecks{Wait: true})
}

// Run is Ensure with a choice of checks. If ctx ends first, they go on.
func (r *Runner) Run(ctx context.Context, id string, request api.RunChecks) ([]api.Check, error) {
	state, err := r.opts.Agents.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if of := state.Agent; of.Moving != nil {
		return nil, api.Errorf(api.CodeBusy, "The agent is moving to %s. Run its checks once it has arrived.", of.Moving.To)
	} else if of.Remote != nil {
		return r.runThere(ctx, of, request)
	}
	want := wish{names: request.Names}
	if request.Again {
		want.since = time.Now()
	}
	for {
		j, own, err := r.begin(state.Agent, want)
		if err != nil {
			return nil, err
		}
		late := !own && j.isEnding() // that job will do nothing for this request, which needs one of its own
		var queued <-chan struct{}
		if !request.Wait && !late {
			queued = j.queued
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-queued:
			state, err = r.opts.Agents.Get(ctx, j.agentID)
			return state.Agent.Checks, err
		case <-j.done:
		}
		if late {
			continue
		}
		if own || j.stoppedBy == byUser || j.stoppedBy == byStop {
			return j.checks, j.err
		}
		if request.Again && j.began.Before(want.since) { // what that job ran is new enough
			want.since = j.began
		}
	}
}

// AwaitTurn returns once the checks that follow a local agent's last turn have ended, however they did. It runs no others.
func (r *Runner) AwaitTurn(ctx context.Context, of api.Agent) error {
	for {
		j, own, err := r.begin(of, wish{automatic: true, turn: of.Turns})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-j.done:
		}
		if errors.Is(j.err, errStopping) {
			return errStopping
		} else if own || j.stoppedBy != "" {
			return nil
		}
	}
}

// Stop ends an agent's checks, and waits for that. It does nothing if none is queued or running.
func (r *Runner) Stop(ctx context.Context, id string) error {
	state, err := r.opts.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	if state.Agent.Remote != nil {
		return r.stopThere(ctx, state.Agent)
	}
	return r.stop(ctx, state.Agent.ID, byUser)
}

// StopWith ends the checks of an agent that is being stopped, so that none still runs when its worktree is removed.
func (r *Runner) StopWith(ctx context.Context, stopped api.Agent) error {
	return r.stop(ctx, stopped.ID, byStop)
}

func (r *Runner) stop(ctx context.Context, agentID string, why stopReason) error {
	j := r.jobOf(agentID)
	if j == nil {
		return nil
	}
	j.cancel(why)
	select {
	case <-j.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RunIn runs an agent's approved checks in another folder, and waits for them. Each of checkouts has one of the agent's roots,
// and the path there that stands for it. The agent's own results are left as they are. progress, if set, is told of each change.
func (r *Runner) RunIn(ctx context.Context, of api.Agent, folder string, checkouts []api.Checkout, progress func([]api.Check)) ([]api.Check, error) {
	if _, err := workspace.Trusted(ctx, r.opts.Store, of.Workspace); err != nil {
		return nil, err
	}
	defined, err := r.definitions(ctx, of.Workspace)
	if err != nil {
		return nil, err
	}
	checks := relist(defined, nil)
	if !enqueue(checks, func(api.Check) bool { return true }) {
		return checks, nil
	}
	report := func() error {
		if progress != nil {
			progress(slices.Clone(checks))
		}
		return nil
	}
	_ = report()
	leave, err := r.queue.enter(ctx, pathsOf(checkouts))
	if err != nil {
		return nil, err
	}
	defer leave()
	trees, err := takeTrees(ctx, checkouts)
	if err == nil {
		err = r.runQueued(ctx, batch{
			agentID: of.ID, checkouts: checkouts, trees: trees, defined: defined, checks: checks, report: report,
			readable: []string{folder}, // it holds the links to roots that are not isolated
		})
	}
	if err != nil {
		return nil, err
	}
	return checks, report()
}

// Configured reports whether an agent has checks. If some wait to be approved, the error is api.CodeUntrusted.
func (r *Runner) Configured(ctx context.Context, of api.Agent) (bool, error) {
	defined, err := r.definitions(ctx, of.Workspace)
	if i := slices.IndexFunc(defined, func(d definition) bool { return !d.approved }); i >= 0 {
		return true, api.Errorf(api.CodeUntrusted, "The checks of %s have not been approved. Approve them in the agent's Checks tab, or run `spinney check %s --approve`.", defined[i].root, of.ID)
	}
	return len(defined) > 0, err
}

// Describe returns an agent's results, judged against its files as they are now, and how its checks are defined.
func (r *Runner) Describe(ctx context.Context, id string) (api.AgentChecks, error) {
	state, err := r.opts.Agents.Get(ctx, id)
	if err != nil {
		return api.AgentChecks{}, err
	}
	if of := state.Agent; len(of.Checks) > 0 && !of.Archived && !of.InTurn() { // a turn keeps its own view up to date
		if _, untrusted := workspace.Trusted(ctx, r.opts.Store, of.Workspace); untrusted == nil {
			if state, err = r.opts.Agents.Refresh(ctx, of.ID); err != nil {
				return api.AgentChecks{}, err
			}
		}
	}
	return r.Report(ctx, state.Agent, judge(state.Agent.Checks, state.Agent))
}

// Report puts some of an agent's results together with how its checks are defined.
func (r *Runner) Report(ctx context.Context, of api.Agent, checks []api.Check) (api.AgentChecks, error) {
	defined, err := workspace.DescribeChecks(ctx, r.opts.Store, of.Workspace)
	confined := r.opts.Agents.Sandbox()
	if of.Remote != nil && of.Sandbox != nil {
		confined = *of.Sandbox
	}
	return api.AgentChecks{
		Verdict: api.VerdictOf(checks), Checks: append([]api.Check{}, checks...), Projects: defined.Projects, Sandbox: confined,
	}, err
}
