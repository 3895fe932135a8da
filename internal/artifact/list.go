package artifact

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Attach puts some in a comment on its pull request.
func (s *Service) Attach(ctx context.Context, a api.Agent, request api.AttachArtifacts) (api.ArtifactComment, error) {
	return api.ArtifactComment{}, errors.ErrUnsupported
}

// Preview says what Attach would do.
func (s *Service) Preview(ctx context.Context, a api.Agent, request api.AttachArtifacts) (api.ArtifactComment, error) {
	return api.ArtifactComment{}, errors.ErrUnsupported
}
