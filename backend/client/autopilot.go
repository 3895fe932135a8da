package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// StartAutopilot starts autopilot on an agent's pull requests.
func (c *Client) StartAutopilot(ctx context.Context, id string, request api.StartAutopilot) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/autopilot", request)
}

// StopAutopilot stops autopilot.
func (c *Client) StopAutopilot(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/autopilot/stop", nil)
}

// FixPullRequest sends an agent the failed CI, open threads and conflict of its pull request.
func (c *Client) FixPullRequest(ctx context.Context, id string, request api.RootRef) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/pull-requests/fix", request)
}
