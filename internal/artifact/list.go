package artifact

import (
	"context"
	"errors"
	"io"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/owntool"
)

// List returns an agent's artifacts.
func (s *Service) List(ctx context.Context, id string) (api.ArtifactList, error) {
	return api.ArtifactList{}, errors.ErrUnsupported
}

// Attach puts some in a comment on its pull request.
func (s *Service) Attach(ctx context.Context, a api.Agent, request api.AttachArtifacts) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}

// Tools has the one that saves a file.
func (s *Service) Tools(a api.Agent) []owntool.Tool { return nil }

// Save keeps content as one of an agent's artifacts, and shows it in the conversation.
func (s *Service) Save(ctx context.Context, agentID, name, caption string, content io.Reader) (api.Artifact, error) {
	return api.Artifact{}, errors.ErrUnsupported
}
