package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// TestNotification shows a notification, or says why none can be shown.
func (c *Client) TestNotification(ctx context.Context) (api.NotificationTest, error) {
	return post[api.NotificationTest](ctx, c, "/v1/notifications/test", nil)
}
