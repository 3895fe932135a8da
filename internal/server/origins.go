package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type originsQuery struct {
	ID   string         `path:"id"`
	Kind api.OriginKind `query:"kind" required:"true" enum:"pull_request,branch,issue"`
	Root string         `query:"root" doc:"By default, the first."`
}

func (s *server) originRoutes() {
	route(s, operation("GET /v1/workspaces/{id}/origins", "listOrigins", "List the pull requests, branches or issues that an agent could start from"),
		func(ctx context.Context, in *originsQuery) (api.OriginList, error) {
			return s.Origins.List(ctx, in.ID, in.Root, in.Kind)
		})
}
