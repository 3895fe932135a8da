package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) desktopRoutes() {
	route(s, operation("GET /v1/agents/{id}/desktop", "getDesktop", "Read the state of an agent's display"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.Desktop, error) {
			return s.Desktops.Describe(ctx, a)
		}))
	route(s, operation("POST /v1/agents/{id}/desktop", "startDesktop", "Start an agent's display"),
		withAgent(s.trustedAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.StartDesktop]) (api.Desktop, error) {
			return s.Desktops.Start(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/desktop/stop", "stopDesktop", "End an agent's display"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.Desktop, error) {
			return s.Desktops.Stop(ctx, a)
		}))
}
