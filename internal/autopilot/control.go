package autopilot

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Start turns it on.
func (s *Pilot) Start(ctx context.Context, a api.Agent, request api.StartAutopilot) (api.AgentState, error) {
	return api.AgentState{}, errors.ErrUnsupported
}

// Stop turns it off.
func (s *Pilot) Stop(ctx context.Context, a api.Agent) (api.AgentState, error) {
	return api.AgentState{}, errors.ErrUnsupported
}

// Fix gives the agent the facts once.
func (s *Pilot) Fix(ctx context.Context, a api.Agent, root string) (api.AgentState, error) {
	return api.AgentState{}, errors.ErrUnsupported
}
