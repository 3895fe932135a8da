package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Draft writes the titles and bodies.
func (s *Service) Draft(ctx context.Context, a api.Agent, request api.DraftProposals) (api.Proposals, error) {
	return api.Proposals{}, errors.ErrUnsupported
}
