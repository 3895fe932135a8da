package server

import "github.com/spinney-app/spinney/backend/api"

type providerRef struct {
	Name string `path:"name"`
}

type keyRequest struct {
	Name string `path:"name"`
	Body api.SetKey
}

func (s *server) providerRoutes() {
	route(s, operation("PATCH /v1/settings", "updateSettings", "Change settings"), unbuilt[body[api.UpdateSettings], api.Settings])
	route(s, operation("GET /v1/providers", "listProviders", "List the built-in harness's providers"), unbuilt[none, api.ProviderList])
	route(s, operation("POST /v1/providers", "addProvider", "Add a provider, such as a local model server"), unbuilt[body[api.AddProvider], api.ProviderModels])
	route(s, operation("DELETE /v1/providers/{name}", "removeProvider", "Remove a provider from the settings, with its stored key"), unbuilt[providerRef, api.ProviderList])
	route(s, operation("POST /v1/providers/{name}/key", "setKey", "Try a provider's key, and store it"), unbuilt[keyRequest, api.ProviderModels])
	route(s, operation("DELETE /v1/providers/{name}/key", "removeKey", "Forget a provider's stored key"), unbuilt[providerRef, api.Provider])
}
