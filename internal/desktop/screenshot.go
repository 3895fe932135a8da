package desktop

import (
	"bytes"
	"context"
	"image/png"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// Screenshot saves a picture of an agent's display as an artifact, and returns the PNG too.
func (s *Service) Screenshot(ctx context.Context, agentID string, request api.CaptureDesktop) (api.Artifact, []byte, error) {
	_, now := s.look(agentID)
	if now.display == nil {
		return api.Artifact{}, nil, errOff
	}
	screen, err := now.display.capture(ctx)
	if err != nil {
		return api.Artifact{}, nil, errNoAnswer(err)
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, screen); err != nil {
		return api.Artifact{}, nil, err
	}
	saved, err := s.opts.Artifacts.Save(ctx, agentID, artifactName("screenshot", ".png"), request.Caption, bytes.NewReader(encoded.Bytes()))
	return saved, encoded.Bytes(), err
}

func artifactName(kind, extension string) string {
	return kind + time.Now().Format("-20060102-150405") + extension
}
