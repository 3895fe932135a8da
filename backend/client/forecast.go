package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Forecast lists the conflicts between all agents' unmerged work, as their files are now.
func (c *Client) Forecast(ctx context.Context) (api.Forecast, error) {
	return get[api.Forecast](ctx, c, "/v1/conflicts", nil)
}

// AgentForecast describes the conflicts that are forecast for one agent, with the lines that clash.
func (c *Client) AgentForecast(ctx context.Context, id string) (api.AgentForecast, error) {
	return get[api.AgentForecast](ctx, c, agentPath(id)+"/conflicts", nil)
}

// TellOfConflict steers two agents away from a conflict between them.
func (c *Client) TellOfConflict(ctx context.Context, id string, request api.TellOfConflict) (api.ToldOfConflict, error) {
	return post[api.ToldOfConflict](ctx, c, agentPath(id)+"/conflicts/tell", request)
}
