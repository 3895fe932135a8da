package client

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// Patch writes a patch of one of Changes' ranges, or of only some paths in it. Git apply accepts it, unless the range ignores whitespace.
func (c *Client) Patch(ctx context.Context, id string, of api.Range, to io.Writer, paths ...string) error {
	return c.download(ctx, agentPath(id)+"/patch", patchQuery(of, paths), to)
}

// PatchFromParent is Patch with paths that start at Changes.Parent, so that the patches of several repositories can be joined.
func (c *Client) PatchFromParent(ctx context.Context, id string, of api.Range, to io.Writer, paths ...string) error {
	query := patchQuery(of, paths)
	query.Set("fromParent", "true")
	return c.download(ctx, agentPath(id)+"/patch", query, to)
}

func patchQuery(of api.Range, paths []string) url.Values {
	return url.Values{"root": {of.Root}, "from": {of.From}, "to": {of.To}, "path": paths, "binary": {"true"}, "ignoreWhitespace": {strconv.FormatBool(of.IgnoreWhitespace)}}
}
