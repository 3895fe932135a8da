package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/evidence"
)

func (s *server) evidenceRoutes() {
	route(s, operation("GET /v1/agents/{id}/evidence", "getEvidence", "Read what Spinney recorded of an agent's work, and what the agent says of it"),
		func(ctx context.Context, in *AgentRef) (api.Evidence, error) { return evidence.Of(ctx, s.Store, in.ID) })
}
