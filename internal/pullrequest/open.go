package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Open pushes, and opens what is not open yet.
func (s *Service) Open(ctx context.Context, a api.Agent, request api.OpenPullRequests) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}
