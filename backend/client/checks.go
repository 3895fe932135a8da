package client

import (
	"context"
	"io"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// Checks returns an agent's check results, judged against its present files. It runs none.
func (c *Client) Checks(ctx context.Context, id string) (api.AgentChecks, error) {
	return get[api.AgentChecks](ctx, c, agentPath(id)+"/checks", nil)
}

// RunChecks runs an agent's checks on its present files.
func (c *Client) RunChecks(ctx context.Context, id string, request api.RunChecks) (api.AgentChecks, error) {
	return post[api.AgentChecks](ctx, c, agentPath(id)+"/checks/run", request)
}

// StopChecks ends an agent's queued and running checks.
func (c *Client) StopChecks(ctx context.Context, id string) (api.AgentChecks, error) {
	return post[api.AgentChecks](ctx, c, agentPath(id)+"/checks/stop", nil)
}

// FixChecks sends an agent the output of its failing checks.
func (c *Client) FixChecks(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/checks/fix", nil)
}

// CheckOutput writes what one run of a check has printed. With tail above 0, it is about that many bytes of the end.
func (c *Client) CheckOutput(ctx context.Context, id, checkID string, tail int, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/checks/"+segment(checkID)+"/output", url.Values{"tail": {strconv.Itoa(tail)}}, to)
}

func workspaceChecksPath(id string) string { return "/v1/workspaces/" + segment(id) + "/checks" }

// WorkspaceChecks returns a workspace's approved, proposed and suggested checks.
func (c *Client) WorkspaceChecks(ctx context.Context, id string) (api.WorkspaceChecks, error) {
	return get[api.WorkspaceChecks](ctx, c, workspaceChecksPath(id), nil)
}

// ApproveChecks approves the checks that a project's file holds.
func (c *Client) ApproveChecks(ctx context.Context, id string, request api.ApproveChecks) (api.WorkspaceChecks, error) {
	return post[api.WorkspaceChecks](ctx, c, workspaceChecksPath(id)+"/approve", request)
}

// SaveChecks keeps checks for a project whose file has none.
func (c *Client) SaveChecks(ctx context.Context, id string, request api.SaveChecks) (api.WorkspaceChecks, error) {
	request.Checks = append([]api.CheckCommand{}, request.Checks...)
	return post[api.WorkspaceChecks](ctx, c, workspaceChecksPath(id), request)
}
