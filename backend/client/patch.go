package client

import (
	"context"
	"io"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// PatchFromParent is Patch with paths that start at Changes.Parent, so that the patches of several repositories can be joined.
func (c *Client) PatchFromParent(ctx context.Context, id string, of api.Range, to io.Writer) error {
	query := url.Values{"root": {of.Root}, "from": {of.From}, "to": {of.To}, "binary": {"true"}, "fromParent": {"true"}}
	return c.download(ctx, agentPath(id)+"/patch", query, to)
}
