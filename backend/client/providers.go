package client

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

func providerPath(name string) string { return "/v1/providers/" + segment(name) }

// Providers returns the built-in harness's providers.
func (c *Client) Providers(ctx context.Context) (api.ProviderList, error) {
	return get[api.ProviderList](ctx, c, "/v1/providers", nil)
}

// AddProvider writes a provider into the settings, once it has answered with its models.
func (c *Client) AddProvider(ctx context.Context, provider api.AddProvider) (api.ProviderModels, error) {
	return post[api.ProviderModels](ctx, c, "/v1/providers", provider)
}

// UpdateProvider sets a provider's time-out, or its models' sizes and prices.
func (c *Client) UpdateProvider(ctx context.Context, name string, change api.UpdateProvider) (api.Provider, error) {
	return send[api.Provider](ctx, c, http.MethodPatch, providerPath(name), change)
}

// RemoveProvider removes a provider from the settings, with its stored key.
func (c *Client) RemoveProvider(ctx context.Context, name string) (api.ProviderList, error) {
	return send[api.ProviderList](ctx, c, http.MethodDelete, providerPath(name), nil)
}

// SetKey tries a provider's key, and stores it.
func (c *Client) SetKey(ctx context.Context, name, key string) (api.ProviderModels, error) {
	return post[api.ProviderModels](ctx, c, providerPath(name)+"/key", api.SetKey{Key: key})
}

// RemoveKey forgets a provider's stored key.
func (c *Client) RemoveKey(ctx context.Context, name string) (api.Provider, error) {
	return send[api.Provider](ctx, c, http.MethodDelete, providerPath(name)+"/key", nil)
}
