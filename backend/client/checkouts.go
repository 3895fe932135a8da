package client

import (
	"context"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// PreviewPromote lists what a promote would park and switch.
func (c *Client) PreviewPromote(ctx context.Context, id string) (api.PromotePreview, error) {
	return get[api.PromotePreview](ctx, c, agentPath(id)+"/promote", nil)
}

// Promote parks the user's work, and brings an agent into the main checkout.
func (c *Client) Promote(ctx context.Context, id string) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/promote", nil)
}

// Demote returns a promoted agent to its worktrees, and restores the user's work.
func (c *Client) Demote(ctx context.Context, id string, request api.Demote) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/demote", request)
}

// PreviewRewind lists what a rewind to the end of a turn would change.
func (c *Client) PreviewRewind(ctx context.Context, id string, turn int) (api.RewindPreview, error) {
	return get[api.RewindPreview](ctx, c, agentPath(id)+"/rewind", url.Values{"turn": {strconv.Itoa(turn)}})
}

// Rewind puts an agent's files back as they were after a turn.
func (c *Client) Rewind(ctx context.Context, id string, request api.Rewind) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/rewind", request)
}

// Discard saves and removes an agent's worktrees.
func (c *Client) Discard(ctx context.Context, id string) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/discard", nil)
}

// Restore brings a discarded agent's worktrees back.
func (c *Client) Restore(ctx context.Context, id string) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/restore", nil)
}

// Cleanup removes what is over the limits or past its retention.
func (c *Client) Cleanup(ctx context.Context) (api.CleanupResult, error) {
	return post[api.CleanupResult](ctx, c, "/v1/cleanup", nil)
}

// DiskUse measures Spinney's home.
func (c *Client) DiskUse(ctx context.Context) (api.DiskUse, error) {
	return get[api.DiskUse](ctx, c, "/v1/disk", nil)
}
