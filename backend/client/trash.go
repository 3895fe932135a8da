package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// EmptyTrash deletes discarded worktrees' ignored files now. It cannot be undone.
func (c *Client) EmptyTrash(ctx context.Context, request api.EmptyTrash) (api.CleanupResult, error) {
	return post[api.CleanupResult](ctx, c, "/v1/trash/empty", request)
}
