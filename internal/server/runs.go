package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

type scriptRequest[T any] struct {
	AgentRef
	Body T
}

func (s *server) runRoutes() {
	route(s, operation("GET /v1/agents/{id}/scripts", "listScripts", "List an agent's run scripts, with the latest run of each"),
		func(ctx context.Context, in *AgentRef) (api.RunScripts, error) {
			state, err := s.Agents.Get(ctx, in.ID)
			if err != nil {
				return api.RunScripts{}, err
			}
			return s.Runs.List(ctx, state.Agent)
		})
	route(s, operation("POST /v1/agents/{id}/scripts/start", "startScript", "Start or restart a run script, without waiting for its page"),
		func(ctx context.Context, in *scriptRequest[api.StartScript]) (api.RunScript, error) {
			agent, err := s.scriptsAgent(ctx, in.ID)
			if err != nil {
				return api.RunScript{}, err
			}
			return s.Runs.Start(ctx, agent, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/scripts/stop", "stopScript", "End a run script and all that it started"),
		func(ctx context.Context, in *scriptRequest[api.ScriptRef]) (api.RunScript, error) {
			state, err := s.Agents.Get(ctx, in.ID)
			if err != nil {
				return api.RunScript{}, err
			}
			return s.Runs.Stop(ctx, state.Agent, in.Body)
		})
}

// scriptsAgent is trustedAgent for one whose scripts may run on another host, where it needs no folder here.
func (s *server) scriptsAgent(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.Agents.Get(ctx, id)
	if err != nil {
		return state.Agent, err
	} else if state.Agent.Remote == nil {
		return s.trustedAgent(ctx, id)
	}
	_, err = workspace.Allowed(ctx, s.Store, state.Agent.Workspace)
	return state.Agent, err
}
