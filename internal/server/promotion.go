package server

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) promotionRoutes() {
	route(s, operation("GET /v1/agents/{id}/promote", "previewPromote", "List what a promote would park and switch"),
		func(context.Context, *AgentRef) (api.PromotePreview, error) {
			return api.PromotePreview{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/agents/{id}/promote", "promote", "Bring an agent into the main checkout"),
		func(context.Context, *AgentRef) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/agents/{id}/demote", "demote", "Return a promoted agent to its worktrees"),
		func(context.Context, *agentBody[*api.Demote]) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
}
