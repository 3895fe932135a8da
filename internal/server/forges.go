package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

func (s *server) forgeRoutes() {
	route(s, operation("GET /v1/forges", "listForges", "List the forges in the settings and those of the workspaces"),
		func(ctx context.Context, _ *none) (api.ForgeList, error) { return s.listForges(ctx) })
	route(s, operation("POST /v1/forges", "saveForge", "Add a forge to the settings, or give it a token"),
		func(ctx context.Context, in *body[api.SaveForge]) (api.Forge, error) {
			return s.Forges.Save(ctx, in.Body)
		})
	route(s, operation("POST /v1/forges/check", "checkForge", "Ask a forge whose its token is"),
		func(ctx context.Context, in *body[api.ForgeRef]) (api.Forge, error) {
			return s.Forges.Check(ctx, in.Body.URL)
		})
	route(s, operation("POST /v1/forges/remove", "removeForge", "Forget a forge and its stored token"),
		func(ctx context.Context, in *body[api.ForgeRef]) (api.ForgeList, error) {
			if err := s.Forges.Remove(ctx, in.Body.URL); err != nil {
				return api.ForgeList{}, err
			}
			return s.listForges(ctx)
		})
}

func (s *server) listForges(ctx context.Context) (api.ForgeList, error) {
	remotes, err := workspace.RemoteAddresses(ctx, s.Store)
	if err != nil {
		return api.ForgeList{}, err
	}
	return s.Forges.List(ctx, remotes)
}
