package client

import (
	"context"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// PreviewMove says what a move between hosts would carry and leave. permissions may be empty.
func (c *Client) PreviewMove(ctx context.Context, id, to string, permissions api.Permissions) (api.MovePreview, error) {
	query := url.Values{"to": {to}}
	if permissions != "" {
		query.Set("permissions", string(permissions))
	}
	return get[api.MovePreview](ctx, c, agentPath(id)+"/move", query)
}

// Move moves an agent, with its changes and conversation. A move between hosts goes on if ctx ends.
func (c *Client) Move(ctx context.Context, id string, request api.Move) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/move", request)
}

// CancelMove calls off a move between hosts or, if there is none, dismisses the last one's error.
func (c *Client) CancelMove(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/move/cancel", nil)
}

// TakeOver starts a local agent from what was last heard of one whose host cannot be reached, and returns the new one.
func (c *Client) TakeOver(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/take-over", nil)
}
