package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

type definitionsQuery struct {
	Agent     string `query:"agent" doc:"Add those in this agent's checkouts."`
	Workspace string `query:"workspace" doc:"Add those in this workspace's roots."`
}

type definitionRef struct {
	Name string `path:"name"`
}

// parentAnywhere is trustedAgent for a request that the agent's own daemon carries out, which needs no copy here.
func (s *server) parentAnywhere(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.Agents.Get(ctx, id)
	if err != nil || state.Agent.Remote == nil {
		return s.trustedAgent(ctx, id)
	}
	_, err = workspace.Allowed(ctx, s.Store, state.Agent.Workspace)
	return state.Agent, err
}

func (s *server) subagentRoutes() {
	route(s, operation("GET /v1/agents/{id}/subagents", "listSubagents", "List an agent's subagents"),
		func(ctx context.Context, in *AgentRef) (api.SubagentList, error) { return s.Subagents.List(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/subagents", "startSubagent", "Start a subagent of an agent"),
		func(ctx context.Context, in *agentBody[api.StartSubagent]) (api.AgentState, error) {
			parent, err := s.parentAnywhere(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Spreader.StartSubagent(ctx, parent, in.Body)
		})
	route(s, operation("GET /v1/agents/{id}/subagent-hosts", "listSubagentHosts", "List the hosts that the agents of a tree may choose for a subagent"),
		func(ctx context.Context, in *AgentRef) (api.SubagentHosts, error) {
			return s.Spreader.Hosts(ctx, in.ID)
		})
	route(s, operation("POST /v1/agents/{id}/subagent-hosts", "allowSubagentHosts", "Set the hosts that the agents of a tree may choose for a subagent"),
		func(ctx context.Context, in *agentBody[api.SubagentHosts]) (api.AgentState, error) {
			return s.Spreader.Allow(ctx, in.ID, in.Body.Hosts)
		})
	for pattern, handler := range s.Spreader.LinkRoutes() {
		s.linkRoute(pattern, handler)
	}
	route(s, operation("GET /v1/agents/{id}/tasks", "listTasks", "Read the task list that an agent shares with its family"),
		func(ctx context.Context, in *AgentRef) (api.TaskList, error) { return s.Subagents.Tasks(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/tasks", "updateTasks", "Add, change or remove shared tasks"),
		func(ctx context.Context, in *agentBody[api.UpdateTasks]) (api.TaskList, error) {
			return s.Subagents.UpdateTasks(ctx, in.ID, in.Body)
		})
	route(s, operation("GET /v1/agents/{id}/definition", "draftDefinition", "Describe a finished subagent as a definition, to save"),
		func(ctx context.Context, in *AgentRef) (api.DefinitionSpec, error) {
			return s.Subagents.Draft(ctx, in.ID)
		})
	route(s, operation("GET /v1/definitions", "listDefinitions", "List the definitions of subagents"),
		func(ctx context.Context, in *definitionsQuery) (api.DefinitionList, error) {
			return s.Subagents.Definitions(ctx, in.Agent, in.Workspace)
		})
	route(s, operation("POST /v1/definitions", "saveDefinition", "Save a definition"),
		func(ctx context.Context, in *body[api.SaveDefinition]) (api.Definition, error) {
			return s.Subagents.Save(ctx, in.Body)
		})
	route(s, operation("DELETE /v1/definitions/{name}", "removeDefinition", "Remove a definition from Spinney's home"),
		func(_ context.Context, in *definitionRef) (api.Definition, error) { return s.Subagents.Remove(in.Name) })
}
