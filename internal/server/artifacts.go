package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) artifactRoutes() {
	route(s, operation("GET /v1/agents/{id}/artifacts", "listArtifacts", "List the files that an agent saved to show its work"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.ArtifactList, error) {
			return s.Artifacts.List(ctx, a.ID)
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/artifacts", "attachArtifacts", "Put artifacts in a comment on a pull request"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.AttachArtifacts]) (api.Publications, error) {
			return s.Artifacts.Attach(ctx, a, in.Body)
		}))
}
