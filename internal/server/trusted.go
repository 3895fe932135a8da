package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

// trustedAgent is the way to an agent for every route that runs git in its checkouts.
func (s *server) trustedAgent(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.Agents.Get(ctx, id)
	if err == nil {
		_, err = workspace.Trusted(ctx, s.Store, state.Agent.Workspace)
	}
	return state.Agent, err
}
