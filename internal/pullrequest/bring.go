package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Bring fetches a branch of the remote, and merges it into the agent's.
func (s *Service) Bring(ctx context.Context, a api.Agent, request api.BringCommits) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}
