package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Evidence reads what Spinney recorded of an agent's work, and what the agent says of it.
func (c *Client) Evidence(ctx context.Context, id string) (api.Evidence, error) {
	return get[api.Evidence](ctx, c, agentPath(id)+"/evidence", nil)
}
