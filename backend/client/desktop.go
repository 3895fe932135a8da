package client

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Desktop reads the state of an agent's display.
func (c *Client) Desktop(ctx context.Context, id string) (api.Desktop, error) {
	return get[api.Desktop](ctx, c, agentPath(id)+"/desktop", nil)
}

// StartDesktop starts an agent's display.
func (c *Client) StartDesktop(ctx context.Context, id string, request api.StartDesktop) (api.Desktop, error) {
	return post[api.Desktop](ctx, c, agentPath(id)+"/desktop", request)
}

// StopDesktop ends an agent's display.
func (c *Client) StopDesktop(ctx context.Context, id string) (api.Desktop, error) {
	return post[api.Desktop](ctx, c, agentPath(id)+"/desktop/stop", nil)
}

// ScreenshotDesktop saves a picture of an agent's display as an artifact.
func (c *Client) ScreenshotDesktop(ctx context.Context, id string, request api.CaptureDesktop) (api.Artifact, error) {
	return post[api.Artifact](ctx, c, agentPath(id)+"/desktop/screenshot", request)
}

// StartRecording begins a video of an agent's display.
func (c *Client) StartRecording(ctx context.Context, id string, request api.CaptureDesktop) (api.Desktop, error) {
	return post[api.Desktop](ctx, c, agentPath(id)+"/desktop/recording", request)
}

// StopRecording ends the video, and saves it as an artifact.
func (c *Client) StopRecording(ctx context.Context, id string) (api.Artifact, error) {
	return post[api.Artifact](ctx, c, agentPath(id)+"/desktop/recording/stop", nil)
}
