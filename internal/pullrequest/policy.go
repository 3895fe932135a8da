package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/owntool"
)

// SetPolicy says when pull requests are opened without a click.
func (s *Service) SetPolicy(ctx context.Context, a api.Agent, policy api.PullRequestPolicy) (api.AgentState, error) {
	return api.AgentState{}, errors.ErrUnsupported
}

// Tools has the one that opens pull requests, if the user has granted it.
func (s *Service) Tools(a api.Agent) []owntool.Tool { return nil }
