package server

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) cleanupRoutes() {
	route(s, operation("POST /v1/agents/{id}/discard", "discard", "Save and remove an agent's worktrees"),
		func(context.Context, *AgentRef) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/agents/{id}/restore", "restore", "Bring a discarded agent's worktrees back"),
		func(context.Context, *AgentRef) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/cleanup", "cleanup", "Clean up now"),
		func(context.Context, *none) (api.CleanupResult, error) {
			return api.CleanupResult{}, errors.ErrUnsupported
		})
	route(s, operation("GET /v1/disk", "getDiskUse", "Measure Spinney's home"),
		func(context.Context, *none) (api.DiskUse, error) { return api.DiskUse{}, errors.ErrUnsupported })
}
