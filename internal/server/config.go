package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type configQuery struct {
	ID      string `path:"id"`
	Harness string `query:"harness" doc:"By default, the defaultHarness setting."`
}

func (s *server) configRoutes() {
	route(s, operation("GET /v1/workspaces/{id}/config", "getWorkspaceConfig", "List what a workspace's files tell agents"),
		func(ctx context.Context, in *configQuery) (api.Config, error) {
			config, err := s.Agents.WorkspaceConfig(ctx, in.ID, in.Harness)
			config.HarnessCommands = s.Agents.HarnessCommands(in.ID, in.Harness)
			return config, err
		})
	route(s, operation("GET /v1/agents/{id}/config", "getAgentConfig", "List what an agent's checkouts tell it"),
		func(ctx context.Context, in *AgentRef) (api.Config, error) {
			state, err := s.Agents.Get(ctx, in.ID)
			if err != nil {
				return api.Config{}, err
			}
			config, err := s.Agents.Config(ctx, in.ID)
			config.HarnessCommands = s.Agents.HarnessCommands(state.Agent.Workspace, state.Agent.Harness)
			return config, err
		})
}
