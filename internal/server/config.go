package server

import "github.com/spinney-app/spinney/backend/api"

type configQuery struct {
	ID      string `path:"id"`
	Harness string `query:"harness" doc:"By default, the defaultHarness setting."`
}

func (s *server) configRoutes() {
	route(s, operation("GET /v1/workspaces/{id}/config", "getWorkspaceConfig", "List what a workspace's files tell agents"), unbuilt[configQuery, api.Config])
	route(s, operation("GET /v1/agents/{id}/config", "getAgentConfig", "List what an agent's checkouts tell it"), unbuilt[AgentRef, api.Config])
}
