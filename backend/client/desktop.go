package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Desktop reads the state of an agent's display.
func (c *Client) Desktop(ctx context.Context, id string) (api.Desktop, error) {
	return get[api.Desktop](ctx, c, agentPath(id)+"/desktop", nil)
}

// StartDesktop starts an agent's display.
func (c *Client) StartDesktop(ctx context.Context, id string, request api.StartDesktop) (api.Desktop, error) {
	return post[api.Desktop](ctx, c, agentPath(id)+"/desktop", request)
}

// StopDesktop ends an agent's display.
func (c *Client) StopDesktop(ctx context.Context, id string) (api.Desktop, error) {
	return post[api.Desktop](ctx, c, agentPath(id)+"/desktop/stop", nil)
}
