package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/promotion"
)

func (s *server) promotionRoutes() {
	promoter := promotion.Promoter{Store: s.Store, Log: s.Operations, Agents: s.Agents}
	s.reversers[api.OperationPromote], s.reversers[api.OperationDemote] = promoter.Undo, promoter.Undo

	route(s, operation("GET /v1/agents/{id}/promote", "previewPromote", "List what a promote would park and switch"),
		func(ctx context.Context, in *AgentRef) (api.PromotePreview, error) {
			agent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.PromotePreview{}, err
			}
			return promoter.Preview(ctx, agent.ID)
		})
	route(s, operation("POST /v1/agents/{id}/promote", "promote", "Bring an agent into the main checkout"),
		func(ctx context.Context, in *AgentRef) (api.AgentOperation, error) {
			return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) { return promoter.Promote(ctx, agent.ID) })
		})
	route(s, operation("POST /v1/agents/{id}/demote", "demote", "Return a promoted agent to its worktrees"),
		func(ctx context.Context, in *agentBody[*api.Demote]) (api.AgentOperation, error) {
			return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) {
				return promoter.Demote(ctx, agent.ID, in.Body != nil && in.Body.Force)
			})
		})
}
