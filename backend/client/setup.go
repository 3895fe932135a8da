package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// Daemon describes the running daemon.
func (c *Client) Daemon(ctx context.Context) (api.Daemon, error) {
	return get[api.Daemon](ctx, c, "/v1/daemon", nil)
}

// Settings returns the settings in force.
func (c *Client) Settings(ctx context.Context) (api.Settings, error) {
	return get[api.Settings](ctx, c, "/v1/settings", nil)
}

// Doctor checks what Spinney depends on.
func (c *Client) Doctor(ctx context.Context) (api.Diagnosis, error) {
	return get[api.Diagnosis](ctx, c, "/v1/doctor", nil)
}

// Demo starts the demo, or returns the one that is under way.
func (c *Client) Demo(ctx context.Context) (api.Demo, error) {
	return post[api.Demo](ctx, c, "/v1/demo", nil)
}

// ParallelDemo does the same for the demo of parallel work: a plan, a best-of-N and two agents that clash.
func (c *Client) ParallelDemo(ctx context.Context) (api.Demo, error) {
	return post[api.Demo](ctx, c, "/v1/demo/parallel", nil)
}

// LoginLink returns an address that signs one browser in, and shows the agent if one is named.
func (c *Client) LoginLink(ctx context.Context, agentID string) (api.LoginLink, error) {
	return post[api.LoginLink](ctx, c, "/v1/login-links?"+url.Values{"agent": {agentID}}.Encode(), nil)
}

// Workspaces returns every workspace.
func (c *Client) Workspaces(ctx context.Context) (api.WorkspaceList, error) {
	return get[api.WorkspaceList](ctx, c, "/v1/workspaces", nil)
}

// AddWorkspace adds a workspace, or returns the one that has these roots.
func (c *Client) AddWorkspace(ctx context.Context, request api.AddWorkspace) (api.Workspace, error) {
	return post[api.Workspace](ctx, c, "/v1/workspaces", request)
}

// TrustWorkspace lets git, hooks and agents run in a workspace.
func (c *Client) TrustWorkspace(ctx context.Context, id string) (api.Workspace, error) {
	return post[api.Workspace](ctx, c, "/v1/workspaces/"+segment(id)+"/trust", nil)
}

// ApproveSetup approves the setup commands that a trusted workspace now holds, and returns them.
func (c *Client) ApproveSetup(ctx context.Context, id string) (api.SetupCommands, error) {
	return post[api.SetupCommands](ctx, c, "/v1/workspaces/"+segment(id)+"/approve-setup", nil)
}

// Bases lists what a new worktree can start from.
func (c *Client) Bases(ctx context.Context, id string) (api.Bases, error) {
	return get[api.Bases](ctx, c, "/v1/workspaces/"+segment(id)+"/bases", nil)
}

// FetchBase fetches a branch's upstream, and says how far the branch is behind it.
func (c *Client) FetchBase(ctx context.Context, id, branch string) (api.FetchedBase, error) {
	return post[api.FetchedBase](ctx, c, "/v1/workspaces/"+segment(id)+"/fetch", api.FetchBase{Branch: branch})
}

// RemoveWorkspace forgets a workspace and its trust.
func (c *Client) RemoveWorkspace(ctx context.Context, id string) error {
	answer, err := c.open(ctx, http.MethodDelete, "/v1/workspaces/"+segment(id), nil)
	if err != nil {
		return err
	}
	return answer.Close()
}

// Harnesses detects every harness afresh.
func (c *Client) Harnesses(ctx context.Context) (api.HarnessList, error) {
	return get[api.HarnessList](ctx, c, "/v1/harnesses", nil)
}

// InstallHarness begins to install a harness's adapter. Progress comes as events.
func (c *Client) InstallHarness(ctx context.Context, name string) (api.Harness, error) {
	return post[api.Harness](ctx, c, "/v1/harnesses/"+segment(name)+"/install", nil)
}

// Models returns a harness's own model list.
func (c *Client) Models(ctx context.Context, harness string) (api.ModelList, error) {
	return get[api.ModelList](ctx, c, "/v1/harnesses/"+segment(harness)+"/models", nil)
}

// LogInHarness begins a harness's own login. Events report how it ends.
func (c *Client) LogInHarness(ctx context.Context, name string) (api.Harness, error) {
	return post[api.Harness](ctx, c, "/v1/harnesses/"+segment(name)+"/login", nil)
}

// UpdateSettings writes the fields that are set into settings.json.
func (c *Client) UpdateSettings(ctx context.Context, update api.UpdateSettings) (api.Settings, error) {
	return send[api.Settings](ctx, c, http.MethodPatch, "/v1/settings", update)
}

// WorkspaceConfig lists what a workspace's files tell agents, and what becomes of it under a harness.
func (c *Client) WorkspaceConfig(ctx context.Context, id, harness string) (api.Config, error) {
	return get[api.Config](ctx, c, "/v1/workspaces/"+segment(id)+"/config", url.Values{"harness": {harness}})
}

// AgentConfig lists what an agent's checkouts tell it.
func (c *Client) AgentConfig(ctx context.Context, id string) (api.Config, error) {
	return get[api.Config](ctx, c, agentPath(id)+"/config", nil)
}
