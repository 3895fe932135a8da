package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type harnessRef struct {
	Name string `path:"name"`
}

func (s *server) harnessRoutes() {
	route(s, operation("GET /v1/harnesses", "listHarnesses", "Detect the harnesses"),
		func(ctx context.Context, _ *none) (api.HarnessList, error) {
			return api.HarnessList{Harnesses: s.Harnesses.List(ctx)}, nil
		})
	route(s, operation("POST /v1/harnesses/{name}/install", "installHarness", "Begin to install a harness"),
		func(_ context.Context, in *harnessRef) (api.Harness, error) { return s.Harnesses.Install(in.Name) })
	route(s, operation("POST /v1/harnesses/{name}/login", "logInHarness", "Begin a harness's own login, in the browser"),
		func(_ context.Context, in *harnessRef) (api.Harness, error) { return s.Harnesses.LogIn(in.Name) })
	route(s, operation("GET /v1/harnesses/{name}/models", "listModels", "Ask a harness for its models and modes"),
		func(ctx context.Context, in *harnessRef) (api.ModelList, error) {
			return s.Harnesses.Models(ctx, in.Name)
		})
}
