package desktop

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/owntool"
)

// Describe says how an agent's display stands.
func (s *Service) Describe(ctx context.Context, a api.Agent) (api.Desktop, error) {
	return api.Desktop{}, errors.ErrUnsupported
}

// Start starts it.
func (s *Service) Start(ctx context.Context, a api.Agent, request api.StartDesktop) (api.Desktop, error) {
	return api.Desktop{}, errors.ErrUnsupported
}

// Stop ends it.
func (s *Service) Stop(ctx context.Context, a api.Agent) (api.Desktop, error) {
	return api.Desktop{}, errors.ErrUnsupported
}

// Tools has those that show and record it.
func (s *Service) Tools(a api.Agent) []owntool.Tool { return nil }
