package server

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

type rewindQuery struct {
	AgentRef
	Turn int `query:"turn" required:"true" minimum:"0" doc:"0 is before the first."`
}

func (s *server) rewindRoutes() {
	route(s, operation("GET /v1/agents/{id}/rewind", "previewRewind", "List what a rewind would change"),
		func(context.Context, *rewindQuery) (api.RewindPreview, error) {
			return api.RewindPreview{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/agents/{id}/rewind", "rewind", "Put an agent's files back as they were after a turn"),
		func(context.Context, *agentBody[api.Rewind]) (api.AgentOperation, error) {
			return api.AgentOperation{}, errors.ErrUnsupported
		})
}
