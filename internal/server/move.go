package server

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) moveRoutes() {
	route(s, operation("POST /v1/agents/{id}/move", "move", "Move an agent into a worktree"),
		func(context.Context, *agentBody[api.Move]) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
}
