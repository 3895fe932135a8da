package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Artifacts lists the files that an agent saved to show its work.
func (c *Client) Artifacts(ctx context.Context, id string) (api.ArtifactList, error) {
	return get[api.ArtifactList](ctx, c, agentPath(id)+"/artifacts", nil)
}

// AttachArtifacts puts artifacts in a comment on a pull request.
func (c *Client) AttachArtifacts(ctx context.Context, id string, request api.AttachArtifacts) (api.Publications, error) {
	return post[api.Publications](ctx, c, agentPath(id)+"/pull-requests/artifacts", request)
}
