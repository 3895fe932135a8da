package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type providerRef struct {
	Name string `path:"name"`
}

type providerUpdate struct {
	Name string `path:"name"`
	Body api.UpdateProvider
}

type keyRequest struct {
	Name string `path:"name"`
	Body api.SetKey
}

func (s *server) providerRoutes() {
	route(s, operation("GET /v1/providers", "listProviders", "List the built-in harness's providers"),
		func(context.Context, *none) (api.ProviderList, error) {
			return api.ProviderList{Providers: s.Providers.Providers()}, nil
		})
	route(s, operation("POST /v1/providers", "addProvider", "Add a provider, such as a local model server"),
		func(ctx context.Context, in *body[api.AddProvider]) (api.ProviderModels, error) {
			return s.Providers.Add(ctx, in.Body)
		})
	route(s, operation("PATCH /v1/providers/{name}", "updateProvider", "Set a provider's time-out, or its models' sizes and prices"),
		func(_ context.Context, in *providerUpdate) (api.Provider, error) {
			return s.Providers.Update(in.Name, in.Body)
		})
	route(s, operation("DELETE /v1/providers/{name}", "removeProvider", "Remove a provider from the settings, with its stored key"),
		func(_ context.Context, in *providerRef) (api.ProviderList, error) {
			err := s.Providers.Remove(in.Name)
			return api.ProviderList{Providers: s.Providers.Providers()}, err
		})
	route(s, operation("POST /v1/providers/{name}/key", "setKey", "Try a provider's key, and store it"),
		func(ctx context.Context, in *keyRequest) (api.ProviderModels, error) {
			return s.Providers.SetKey(ctx, in.Name, in.Body.Key)
		})
	route(s, operation("DELETE /v1/providers/{name}/key", "removeKey", "Forget a provider's stored key"),
		func(_ context.Context, in *providerRef) (api.Provider, error) {
			return s.Providers.RemoveKey(in.Name)
		})
}
