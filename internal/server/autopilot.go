package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) autopilotRoutes() {
	route(s, operation("POST /v1/agents/{id}/autopilot", "startAutopilot", "Start autopilot on an agent's pull requests"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.StartAutopilot]) (api.AgentState, error) {
			return s.Pilot.Start(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/autopilot/stop", "stopAutopilot", "Stop autopilot"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.AgentState, error) {
			return s.Pilot.Stop(ctx, a)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/fix", "fixPullRequest", "Send an agent the failed CI, open threads and conflict of its pull request"),
		withAgent(s.freshAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.RootRef]) (api.AgentState, error) {
			return s.Pilot.Fix(ctx, a, in.Body.Root)
		}))
}
