package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Describe says how each root stands. With fresh, the forge is asked now.
func (s *Service) Describe(ctx context.Context, a api.Agent, fresh bool) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}
