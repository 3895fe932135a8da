package autopilot

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
)

const (
	maxRounds    = 100
	maxNoteBytes = 8 << 10
	firstDetail  = "Reading the pull request."
)

// Start turns it on, or gives it new limits and a fresh count. Unless the agent is in a turn, its pull requests are open when it returns.
func (p *Pilot) Start(ctx context.Context, a api.Agent, request api.StartAutopilot) (api.AgentState, error) {
	pilot := api.Autopilot{
		State: api.AutopilotWatching, Detail: firstDetail, Note: strings.TrimSpace(request.Note),
		MaxRounds: cmp.Or(request.MaxRounds, p.settings().AutopilotMaxRounds), Budget: *cmp.Or(request.Budget, &api.Budget{}),
	}
	if err := cmp.Or(checkLimits(pilot), p.checkAgent(a)); err != nil {
		return api.AgentState{}, err
	}
	if err := p.checkForges(ctx, a); err != nil {
		return api.AgentState{}, err
	}
	s, release, err := p.hold(ctx, a.ID)
	if err != nil {
		return api.AgentState{}, err
	}
	defer release()
	if !a.InTurn() && !a.Status.Busy() && !slices.ContainsFunc(a.PullRequests, isOpen) {
		if err := p.openFirst(ctx, a); err != nil {
			return api.AgentState{}, err
		}
	}
	s.memory, pilot.StartedAt = memory{}, time.Now().UTC()
	if agent.IsRemote(a) {
		return p.startThere(ctx, a, pilot)
	}
	return p.turnOn(ctx, a, pilot)
}

func (p *Pilot) openFirst(ctx context.Context, a api.Agent) error {
	conflicts, _, err := findConflicts(ctx, a, nil)
	if err == nil && len(conflicts) > 0 {
		err = errConflicts(conflicts)
	}
	if err != nil {
		return err
	}
	skip, err := p.opts.Pulls.SkipsHooksUnattended(ctx, a)
	if err != nil {
		return err
	}
	return p.openPulls(ctx, a, api.Push{SkipHooks: skip})
}

func (p *Pilot) turnOn(ctx context.Context, was api.Agent, pilot api.Autopilot) (api.AgentState, error) {
	return p.opts.Agents.Amend(ctx, was.ID, func(a *api.Agent) error {
		if a.Moving != nil || a.Epoch != was.Epoch {
			return errMoving
		}
		a.Autopilot = &pilot
		return nil
	})
}

var errMoving = api.Errorf(api.CodeBusy, "The agent is moving to another host, so nothing was changed. Try again once it has arrived.")

func checkLimits(pilot api.Autopilot) error {
	switch b := pilot.Budget; {
	case pilot.MaxRounds < 1 || pilot.MaxRounds > maxRounds:
		return api.Errorf(api.CodeInvalid, "Autopilot takes from 1 to %d rounds.", maxRounds)
	case min(b.USD, b.Minutes, float64(b.Tokens), float64(b.Turns)) < 0:
		return api.Errorf(api.CodeInvalid, "No part of a budget can be less than 0.")
	case len(pilot.Note) > maxNoteBytes:
		return api.Errorf(api.CodeTooLarge, "The note is longer than the limit of %d KiB. Send the details to the agent as a message.", maxNoteBytes>>10)
	}
	return nil
}

func (p *Pilot) checkAgent(a api.Agent) error {
	switch {
	case a.Moving != nil:
		return errMoving
	case a.Archived:
		return api.Errorf(api.CodeRefused, "The agent is archived. Bring it back, and then start autopilot.")
	case a.Promotion != nil:
		return api.Errorf(api.CodeRefused, "Autopilot never commits in your main checkout. Demote the agent, and then start it.")
	case slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Kind == api.CheckoutMain && !c.NotIsolated }):
		return api.Errorf(api.CodeRefused, "Autopilot never commits in your main checkout. Give the agent a worktree with `spinney move %s --to worktree`.", a.ID)
	case a.Permissions == api.PermissionsReadOnly, a.Mode == api.ModePlan, a.Mode == api.ModeAsk:
		return api.Errorf(api.CodeRefused, "The agent may not edit files, so it could fix nothing. Change its permissions or its mode, and then start autopilot.")
	}
	return cmp.Or(agent.RequireOwnCheckouts(a), p.opts.Agents.CheckReadsMessages(a))
}

// checkForges refuses what would only fail later, with nobody there to see it.
func (p *Pilot) checkForges(ctx context.Context, a api.Agent) error {
	if err := p.opts.Pulls.Ready(ctx, a); err != nil || !agent.IsRemote(a) {
		return err
	}
	targets, err := p.opts.Pulls.Targets(ctx, a)
	for _, t := range targets {
		if repository := t.Base.Repository; repository != nil && err == nil {
			err = p.opts.RequireToken(ctx, a.Host, repository.Forge)
		}
	}
	return err
}

// Stop turns it off. A turn that is running goes on, and nothing of it is pushed.
func (p *Pilot) Stop(ctx context.Context, a api.Agent) (api.AgentState, error) {
	if !a.Autopilot.On() {
		return p.opts.Agents.Get(ctx, a.ID)
	}
	if a.Moving != nil {
		return api.AgentState{}, errMoving
	}
	if agent.IsRemote(a) {
		if err := p.opts.Mirror.Call(ctx, a, http.MethodPost, "/v1/agents/"+a.ID+"/autopilot/stop", nil, nil); err != nil {
			failure := *api.AsError(err)
			failure.Message = "Autopilot may still be running on " + a.Host + ". " + failure.Message
			return api.AgentState{}, &failure
		}
	}
	return p.turnOff(ctx, a.ID, "You stopped it.")
}

// stopWithAgent is there because whoever stops an agent wants no further turn either.
func (p *Pilot) stopWithAgent(ctx context.Context, a api.Agent) (err error) {
	if a.Autopilot.On() {
		_, err = p.turnOff(ctx, a.ID, stoppedWithAgent)
	}
	return err
}

func (p *Pilot) turnOff(ctx context.Context, id, detail string) (api.AgentState, error) {
	_, release, err := p.hold(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	defer release()
	return p.showStopped(ctx, id, decision{detail: detail})
}

func (p *Pilot) showStopped(ctx context.Context, id string, d decision) (api.AgentState, error) {
	return p.opts.Agents.Amend(ctx, id, func(a *api.Agent) error {
		if a.Autopilot.On() {
			a.Autopilot = new(*a.Autopilot)
			a.Autopilot.State, a.Autopilot.Detail, a.Autopilot.Error = api.AutopilotStopped, d.detail, d.why
		}
		return nil
	})
}
