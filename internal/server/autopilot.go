package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/autopilot"
	"github.com/spinney-app/spinney/internal/host/link"
)

func (s *server) autopilotRoutes() {
	route(s, operation("POST /v1/agents/{id}/autopilot", "startAutopilot", "Start autopilot on an agent's pull requests"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.StartAutopilot]) (api.AgentState, error) {
			return s.Pilot.Start(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/autopilot/stop", "stopAutopilot", "Stop autopilot"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.AgentState, error) {
			return s.Pilot.Stop(ctx, a)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/fix", "fixPullRequest", "Send an agent the failed CI, open threads and conflict of its pull request"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.RootRef]) (api.AgentState, error) {
			return s.Pilot.Fix(ctx, a, in.Body.Root)
		}))
	s.linkRoute("POST "+autopilot.TakePath+"{id}", link.Handle(func(r *http.Request, pilot api.Autopilot) (none struct{}, err error) {
		a, err := s.trustedAgent(r.Context(), r.PathValue("id"))
		if err != nil {
			return none, err
		}
		return none, s.Pilot.Take(r.Context(), a, pilot)
	}))
}

// typedAutopilot answers a message that is /autopilot, which no harness is to have.
func (s *server) typedAutopilot(ctx context.Context, id string, message api.SendMessage) (api.AgentState, error) {
	note, stop, _ := api.AutopilotCommand(message.Text)
	a, err := s.record(ctx, id)
	switch {
	case err != nil:
		return api.AgentState{}, err
	case len(message.Attachments) > 0:
		return api.AgentState{}, api.Errorf(api.CodeInvalid, "/autopilot takes no attachments. Send them in a message of their own first.")
	case stop:
		return s.Pilot.Stop(ctx, a)
	}
	request := api.StartAutopilot{Note: note}
	if theirs, err := s.isTheirs(ctx, a, onCopy); err != nil {
		return api.AgentState{}, err
	} else if theirs && agent.IsRemote(a) {
		if err := s.requireReachable(ctx, a, http.MethodPost); err != nil {
			return api.AgentState{}, err
		}
		if err := s.Mirror.Call(ctx, a, http.MethodPost, "/v1/agents/"+a.ID+"/autopilot", request, nil); err != nil {
			return api.AgentState{}, err
		}
		return s.Agents.Get(ctx, a.ID)
	}
	if a, err = s.freshAgent(ctx, a.ID); err != nil {
		return api.AgentState{}, err
	}
	return s.Pilot.Start(ctx, a, request)
}
