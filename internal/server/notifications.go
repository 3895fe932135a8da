package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) notificationRoutes() {
	route(s, operation("POST /v1/viewers/{id}", "reportViewer", "Say what a window shows, and whether it is focused"), s.reportViewer)
	route(s, operation("POST /v1/notifications/test", "testNotification", "Show a notification, or say why none can be shown"),
		func(ctx context.Context, _ *none) (api.NotificationTest, error) { return s.Notifier.Test(ctx) })
}

func (s *server) reportViewer(_ context.Context, in *struct {
	ID   string `path:"id" doc:"The viewer of an open event stream."`
	Body api.Viewer
},
) (api.Viewer, error) {
	return in.Body, s.Notifier.Report(in.ID, in.Body)
}
