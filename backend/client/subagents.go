package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// AgentTokenVariable holds an agent's token for the command that relays its harness to the daemon's MCP server.
const AgentTokenVariable = "SPINNEY_AGENT_TOKEN"

// Subagents lists an agent's subagents, oldest first.
func (c *Client) Subagents(ctx context.Context, id string) (api.SubagentList, error) {
	return get[api.SubagentList](ctx, c, agentPath(id)+"/subagents", nil)
}

// StartSubagent starts a subagent of an agent.
func (c *Client) StartSubagent(ctx context.Context, id string, request api.StartSubagent) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/subagents", request)
}

// SubagentHosts lists the hosts that the agents of a tree may choose for a subagent.
func (c *Client) SubagentHosts(ctx context.Context, id string) (api.SubagentHosts, error) {
	return get[api.SubagentHosts](ctx, c, agentPath(id)+"/subagent-hosts", nil)
}

// AllowSubagentHosts replaces the hosts that the agents of a tree may choose for a subagent, and returns its top agent.
func (c *Client) AllowSubagentHosts(ctx context.Context, id string, hosts ...string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/subagent-hosts", api.SubagentHosts{Hosts: append([]string{}, hosts...)})
}

// Tasks reads the list that an agent shares with its family.
func (c *Client) Tasks(ctx context.Context, id string) (api.TaskList, error) {
	return get[api.TaskList](ctx, c, agentPath(id)+"/tasks", nil)
}

// UpdateTasks makes all of the changes to an agent's shared list, or none.
func (c *Client) UpdateTasks(ctx context.Context, id string, changes ...api.TaskChange) (api.TaskList, error) {
	return post[api.TaskList](ctx, c, agentPath(id)+"/tasks", api.UpdateTasks{Changes: changes})
}

// Definitions lists those in force for an agent or a workspace. With neither, it lists those for every workspace.
func (c *Client) Definitions(ctx context.Context, agentID, workspaceID string) (api.DefinitionList, error) {
	return get[api.DefinitionList](ctx, c, "/v1/definitions", url.Values{"agent": {agentID}, "workspace": {workspaceID}})
}

// DraftDefinition describes a finished subagent as a definition. It saves nothing.
func (c *Client) DraftDefinition(ctx context.Context, id string) (api.DefinitionSpec, error) {
	return get[api.DefinitionSpec](ctx, c, agentPath(id)+"/definition", nil)
}

// SaveDefinition writes a definition's file.
func (c *Client) SaveDefinition(ctx context.Context, request api.SaveDefinition) (api.Definition, error) {
	return post[api.Definition](ctx, c, "/v1/definitions", request)
}

// RemoveDefinition deletes a definition from Spinney's home, and returns it.
func (c *Client) RemoveDefinition(ctx context.Context, name string) (api.Definition, error) {
	return send[api.Definition](ctx, c, http.MethodDelete, "/v1/definitions/"+segment(name), nil)
}
