package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// PreviewMerge lists what merging a subagent into its parent would bring, and its conflicts.
func (c *Client) PreviewMerge(ctx context.Context, id string) (api.MergePreview, error) {
	return get[api.MergePreview](ctx, c, agentPath(id)+"/merge", nil)
}

// Merge brings a subagent's changes into its parent's files, as uncommitted edits.
func (c *Client) Merge(ctx context.Context, id string) (api.MergeResult, error) {
	return post[api.MergeResult](ctx, c, agentPath(id)+"/merge", nil)
}

// CatchUp brings the parent's newer files into a subagent's worktrees, and asks it to resolve any conflicts.
func (c *Client) CatchUp(ctx context.Context, id string) (api.CatchUpResult, error) {
	return post[api.CatchUpResult](ctx, c, agentPath(id)+"/catch-up", nil)
}
