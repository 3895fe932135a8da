package client

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Artifacts lists the files that an agent saved to show its work. Attachment reads one.
func (c *Client) Artifacts(ctx context.Context, id string) (api.ArtifactList, error) {
	return get[api.ArtifactList](ctx, c, agentPath(id)+"/artifacts", nil)
}

// PreviewAttachArtifacts says what AttachArtifacts would do.
func (c *Client) PreviewAttachArtifacts(ctx context.Context, id string, request api.AttachArtifacts) (api.ArtifactComment, error) {
	query := url.Values{"root": {request.Root}, "artifacts": {strings.Join(request.Artifacts, ",")}, "publish": {strconv.FormatBool(request.Publish)}}
	return get[api.ArtifactComment](ctx, c, agentPath(id)+"/pull-requests/artifacts", query)
}

// AttachArtifacts puts artifacts in a comment on a pull request, unless it has that comment already.
func (c *Client) AttachArtifacts(ctx context.Context, id string, request api.AttachArtifacts) (api.ArtifactComment, error) {
	return post[api.ArtifactComment](ctx, c, agentPath(id)+"/pull-requests/artifacts", request)
}
