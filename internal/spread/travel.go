package spread

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/transfer"
)

// isStill reports whether an agent can be moved by itself.
func (t tree) isStill(a api.Agent) bool {
	moving := func(a api.Agent) bool { return a.Moving != nil }
	return a.Parent != nil && a.Discarded == nil && !isUnreachable(a) && !moving(a) && !slices.ContainsFunc(t.above(a), moving)
}

// mustGo leaves a subagent waiting while the user has paused an agent above it, since no pause reaches a turn that is held.
func (t tree) mustGo(a api.Agent) bool {
	paused := func(a api.Agent) bool { return a.Pause != nil && a.Pause.Reason == api.PauseUser }
	return a.IsBound() && t.isStill(a) && !slices.ContainsFunc(t.above(a), paused)
}

// mustReturn is for a subagent whose parent's daemon cannot reach its files. This daemon can, through its copy.
func (t tree) mustReturn(a api.Agent) bool {
	if !t.isStill(a) || !t.isApart(a) || atWork(a) {
		return false
	}
	parent := t.above(a)[0]
	return agent.IsRemote(parent) && parent.Discarded == nil && !isUnreachable(parent)
}

func (s *Spreader) travelSoon(id string) {
	s.jobs.due("travel "+id, func(ctx context.Context) error {
		t, a, err := s.readTree(ctx, id)
		switch {
		case err != nil:
			return err
		case t.mustGo(a):
			return s.dispatch(ctx, t, a)
		case t.mustReturn(a):
			return s.bringBack(ctx, a)
		}
		return nil
	})
}

// dispatch takes a bound subagent to its host. If that is refused its turn fails, and it waits only for a host that has worked before.
func (s *Spreader) dispatch(ctx context.Context, t tree, a api.Agent) error {
	to, err := s.destination(ctx, t, a)
	if err != nil {
		return s.unbind(ctx, a, api.AsError(err))
	}
	if to == siteOf(a) {
		return s.unbind(ctx, a, nil)
	}
	if to != (host.Site{}) && to.Pod == "" {
		known := s.Fleet.Status(to).Platform != ""
		if _, err := s.Fleet.Connect(ctx, to, func(string) {}); ctx.Err() != nil {
			return ctx.Err()
		} else if known && api.HasCode(err, api.CodeHostUnreachable) {
			return errors.Join(err, s.showWaiting(ctx, a, to))
		} else if err != nil {
			return s.unbind(ctx, a, api.AsError(err))
		}
		if state, err := s.Agents.Get(ctx, a.ID); err != nil || !state.Agent.IsBound() { // it was stopped meanwhile
			return err
		}
	}
	var move api.Move
	if to == (host.Site{}) {
		if move.Permissions, err = s.Mover.PermissionsHere(ctx, a); err != nil {
			return err
		}
	}
	_, err = s.Mover.Move(ctx, a.ID, move, transfer.Options{Site: &to, Automatic: true})
	if err == nil || ctx.Err() != nil || mayPass(err) {
		return err
	}
	return s.unbind(ctx, a, api.AsError(err)) // unless the move has seen to that
}

func mayPass(err error) bool {
	return slices.Contains([]api.Code{api.CodeBusy, api.CodeHostUnreachable, api.CodeUnavailable}, api.AsError(err).Code)
}

// destination judges where a subagent asks to go. One on another host is only that host's word.
func (s *Spreader) destination(ctx context.Context, t tree, a api.Agent) (site host.Site, err error) {
	name, err := s.Resolve(ctx, a.Subagent.Host)
	if err != nil || name == a.Host {
		return siteOf(a), err
	}
	if bound, err := s.boundTo(ctx, a); err != nil {
		return site, err
	} else if bound != "" {
		return site, errHostWorkspace(bound)
	}
	if allowed := s.namesFor(ctx, t.top(), a.Host).Hosts; !slices.Contains(allowed, name) {
		return site, errNotAllowed(t.top(), name, allowed)
	}
	current, _ := s.Settings() // the last good ones
	apart := slices.DeleteFunc(slices.Clone(t), func(other api.Agent) bool { return !t.isApart(other) || !atWork(other) })
	switch {
	case len(apart) >= current.MaxSubagents:
		return site, api.Errorf(api.CodeRefused, "This tree of agents has reached its limit of %d subagents at work on other hosts. Try again once one has finished.", current.MaxSubagents)
	case a.Shares() || a.Terminal:
		return site, api.Errorf(api.CodeRefused, "A subagent in its parent's checkouts, or in a terminal, cannot run on another host. Leave the host out.")
	case name == api.HostLocal:
		return host.Site{}, nil
	}
	return s.Fleet.SiteFor(name, a.ID)
}

// unbind ends a bound turn where it is: with a failure unrun, and otherwise by running it.
func (s *Spreader) unbind(ctx context.Context, a api.Agent, failure *api.Error) error {
	if !agent.IsRemote(a) {
		return s.Agents.Unbind(ctx, a.ID, a.Turns, failure)
	}
	return s.Mirror.Call(ctx, a, http.MethodPost, pathOf(a, "unbind"), unbinding{Turn: a.Turns, Failure: failure}, &struct{}{})
}

func (s *Spreader) showWaiting(ctx context.Context, a api.Agent, to host.Site) error {
	_, err := s.Agents.Amend(ctx, a.ID, func(now *api.Agent) error {
		if now.IsBound() && agent.RunsHere(*now) {
			now.Activity = fmt.Sprintf("Waiting until %s can be reached", to.Host)
		}
		return nil
	})
	return err
}

// bringBack takes a subagent that is at rest to its parent's daemon.
func (s *Spreader) bringBack(ctx context.Context, a api.Agent) error {
	if agent.IsRemote(a) { // what is known of it may be from before its turn began, and its last errands must not stay behind
		if err := errors.Join(s.Mirror.CatchUp(ctx, siteOf(a)), s.runErrands(ctx, siteOf(a))); err != nil {
			return err
		}
	}
	t, a, err := s.readTree(ctx, a.ID)
	if err != nil || !t.mustReturn(a) {
		return err
	}
	_, err = s.Mover.Move(ctx, a.ID, api.Move{}, transfer.Options{Site: new(siteOf(t.above(a)[0])), Automatic: true})
	return err
}
