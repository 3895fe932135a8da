package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type definitionsQuery struct {
	Agent     string `query:"agent" doc:"Add those in this agent's checkouts."`
	Workspace string `query:"workspace" doc:"Add those in this workspace's roots."`
}

type definitionRef struct {
	Name string `path:"name"`
}

func (s *server) subagentRoutes() {
	route(s, operation("GET /v1/agents/{id}/subagents", "listSubagents", "List an agent's subagents"),
		func(ctx context.Context, in *AgentRef) (api.SubagentList, error) { return s.Subagents.List(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/subagents", "startSubagent", "Start a subagent of an agent"),
		func(ctx context.Context, in *agentBody[api.StartSubagent]) (api.AgentState, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Subagents.Start(ctx, parent.ID, in.Body)
		})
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
