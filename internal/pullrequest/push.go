package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Push commits what is left, and pushes.
func (s *Service) Push(ctx context.Context, a api.Agent, request api.Push) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}
