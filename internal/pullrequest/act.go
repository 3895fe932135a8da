package pullrequest

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// Reply comments.
func (s *Service) Reply(ctx context.Context, a api.Agent, request api.Reply) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}

// MarkReady ends a draft.
func (s *Service) MarkReady(ctx context.Context, a api.Agent, root string) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}

// Merge has the forge merge.
func (s *Service) Merge(ctx context.Context, a api.Agent, request api.MergePullRequest) (api.Publications, error) {
	return api.Publications{}, errors.ErrUnsupported
}

// Log returns what a CI check printed.
func (s *Service) Log(ctx context.Context, a api.Agent, root, checkID string) (string, error) {
	return "", errors.ErrUnsupported
}
