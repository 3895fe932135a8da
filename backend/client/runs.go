package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Scripts lists an agent's run scripts, with the latest run of each.
func (c *Client) Scripts(ctx context.Context, id string) (api.RunScripts, error) {
	return get[api.RunScripts](ctx, c, agentPath(id)+"/scripts", nil)
}

// StartScript starts a run script, without waiting for its page.
func (c *Client) StartScript(ctx context.Context, id string, request api.StartScript) (api.RunScript, error) {
	return post[api.RunScript](ctx, c, agentPath(id)+"/scripts/start", request)
}

// StopScript ends a run script and all that it started.
func (c *Client) StopScript(ctx context.Context, id string, script api.ScriptRef) (api.RunScript, error) {
	return post[api.RunScript](ctx, c, agentPath(id)+"/scripts/stop", script)
}
