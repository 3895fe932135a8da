package origin

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// List returns what an agent could start from.
func (s *Service) List(ctx context.Context, workspaceID, root string, kind api.OriginKind) (api.OriginList, error) {
	return api.OriginList{}, errors.ErrUnsupported
}
