package autopilot

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
)

// The autopilot of an agent on another host is run by the daemon there. This one keeps what the user allowed, and hands that over.

// TakePath is the route of Pilot.Take. An agent's ID follows it.
const TakePath = link.Prefix + "autopilot/"

// handingOver is the detail until the host has said anything of it.
const handingOver = "Waiting for the agent's host to take it up."

// startThere stores the start here first, since a host is heard only about an autopilot that this daemon knows of.
func (p *Pilot) startThere(ctx context.Context, a api.Agent, pilot api.Autopilot) (api.AgentState, error) {
	if err := p.opts.Mirror.CatchUp(ctx, host.SiteOf(a)); err != nil {
		return api.AgentState{}, err
	}
	pilot.Detail = handingOver
	if _, err := p.turnOn(ctx, a, pilot); err != nil {
		return api.AgentState{}, err
	}
	p.reached("about to hand over")
	steady := context.WithoutCancel(ctx)
	// With no answer it may have arrived, so it is handed over again until one comes.
	if err := p.handOver(ctx, a, pilot); err != nil && !link.Lost(err) && ctx.Err() == nil {
		_, _ = p.opts.Agents.Amend(steady, a.ID, func(now *api.Agent) error { now.Autopilot = a.Autopilot; return nil }) // otherwise the next try stops it
		return api.AgentState{}, err
	}
	return p.opts.Agents.Get(steady, a.ID)
}

func (p *Pilot) handOver(ctx context.Context, a api.Agent, pilot api.Autopilot) error {
	return p.opts.Mirror.Call(ctx, a, http.MethodPost, TakePath+a.ID, pilot, nil)
}

// Take is a site's side of a start. Repeated, it has the forge read now.
func (p *Pilot) Take(ctx context.Context, a api.Agent, pilot api.Autopilot) error {
	if a.Autopilot != nil && a.Autopilot.StartedAt.Equal(pilot.StartedAt) {
		p.heardFromForge(a.ID)
		return nil
	}
	if !agent.RunsHere(a) {
		return errMoving
	}
	if err := p.opts.Pulls.Ready(ctx, a); err != nil {
		return err
	}
	s, release, err := p.hold(ctx, a.ID)
	if err != nil {
		return err
	}
	defer release()
	s.memory, pilot.State, pilot.Detail = memory{}, api.AutopilotWatching, firstDetail
	_, err = p.turnOn(ctx, a, pilot)
	return err
}

// tend is a step for an agent on another host.
func (f *flight) tend(ctx context.Context, heard bool) time.Duration {
	var err error
	switch {
	case f.shown.Detail == handingOver:
		if err = f.handOver(ctx, f.agent, f.shown); err != nil && !link.Lost(err) && !passes(err) && ctx.Err() == nil {
			_, err = f.showStopped(ctx, f.agent.ID, giveUp(api.AsError(err)))
		}
	case f.shown.State == api.AutopilotReady && (heard || f.faults > 0):
		err = f.wakeForNews(ctx)
	}
	if err == nil || ctx.Err() != nil {
		f.faults = 0
		return 0
	}
	slog.Debug("cannot reach an agent's host for autopilot", "agent", f.agent.ID, "error", err) // the agent shows why
	f.faults++
	return f.backOff()
}

// wakeForNews stands in for a pod that has gone to sleep since its pull requests were ready, or soon will.
func (f *flight) wakeForNews(ctx context.Context) error {
	var gist string
	for _, linked := range f.agent.PullRequests {
		pr, err := f.opts.Pulls.Last(ctx, f.agent, linked.Root)
		if err != nil || pr == nil {
			return err
		}
		f.roots, gist = append(f.roots, root{pr: *pr}), gist+gistOf(*pr)
	}
	switch {
	case len(f.roots) == 0, gist == f.toldHost:
		return nil
	case len(f.open()) == 0: // which is not worth waking it for
		_, err := f.showStopped(ctx, f.agent.ID, decideEnd(f.roots))
		return err
	}
	if err := f.handOver(ctx, f.agent, f.shown); err != nil {
		return err
	}
	f.toldHost = gist
	return nil
}

// gistOf changes with all that could give autopilot work, but not each time that the base moves.
func gistOf(pr api.PullRequest) string {
	comments := len(pr.Comments) + len(pr.Reviews)
	for _, thread := range pr.Threads {
		comments += len(thread.Comments)
	}
	return fmt.Sprintln(pr.State, pr.HeadCommit, comments, checksIn(pr, api.CIFailed), pr.Mergeable == api.MergeConflict, pr.Mergeable == api.MergeBehind)
}
