package client

import (
	"context"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// Forges lists the forges in the settings and those of the workspaces.
func (c *Client) Forges(ctx context.Context) (api.ForgeList, error) {
	return get[api.ForgeList](ctx, c, "/v1/forges", nil)
}

// SaveForge adds a forge to the settings, or gives it a token.
func (c *Client) SaveForge(ctx context.Context, request api.SaveForge) (api.Forge, error) {
	return post[api.Forge](ctx, c, "/v1/forges", request)
}

// CheckForge asks a forge whose its token is.
func (c *Client) CheckForge(ctx context.Context, forgeURL string) (api.Forge, error) {
	return post[api.Forge](ctx, c, "/v1/forges/check", api.ForgeRef{URL: forgeURL})
}

// RemoveForge forgets a forge and its stored token.
func (c *Client) RemoveForge(ctx context.Context, forgeURL string) (api.ForgeList, error) {
	return post[api.ForgeList](ctx, c, "/v1/forges/remove", api.ForgeRef{URL: forgeURL})
}

// Origins lists the pull requests, branches or issues that an agent could start from.
func (c *Client) Origins(ctx context.Context, workspaceID, root string, kind api.OriginKind) (api.OriginList, error) {
	return get[api.OriginList](ctx, c, "/v1/workspaces/"+segment(workspaceID)+"/origins", url.Values{"root": {root}, "kind": {string(kind)}})
}
