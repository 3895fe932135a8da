package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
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
			agent, err := s.trustedAgent(ctx, in.ID)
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
