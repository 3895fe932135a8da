package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
)

func (s *server) desktopRoutes() {
	route(s, operation("GET /v1/agents/{id}/desktop", "getDesktop", "Read the state of an agent's display"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.Desktop, error) {
			if agent.IsRemote(a) {
				return s.desktopThere(ctx, a, http.MethodGet, "/desktop")
			}
			return s.Desktops.Describe(a.ID), nil
		}))
	route(s, operation("POST /v1/agents/{id}/desktop", "startDesktop", "Start an agent's display"),
		withAgent(s.trustedAgent, func(ctx context.Context, a api.Agent, in *agentBody[api.StartDesktop]) (api.Desktop, error) {
			return s.Desktops.Start(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/desktop/stop", "stopDesktop", "End an agent's display"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.Desktop, error) {
			if agent.IsRemote(a) {
				return s.desktopThere(ctx, a, http.MethodPost, "/desktop/stop")
			}
			return s.Desktops.Stop(ctx, a.ID), nil
		}))
	route(s, operation("POST /v1/agents/{id}/desktop/screenshot", "screenshotDesktop", "Save a picture of an agent's display as an artifact"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, in *agentBody[api.CaptureDesktop]) (api.Artifact, error) {
			saved, _, err := s.Desktops.Screenshot(ctx, a.ID, in.Body)
			return saved, err
		}))
	route(s, operation("POST /v1/agents/{id}/desktop/recording", "startRecording", "Begin a video of an agent's display"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, in *agentBody[api.CaptureDesktop]) (api.Desktop, error) {
			return s.Desktops.StartRecording(ctx, a, in.Body)
		}))
	route(s, operation("POST /v1/agents/{id}/desktop/recording/stop", "stopRecording", "End the video, and save it as an artifact"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.Artifact, error) {
			return s.Desktops.StopRecording(ctx, a.ID)
		}))
	s.desktopSocketRoute()
}

// desktopThere asks a remote agent's own daemon, unless that would wake a pod. One that sleeps has no display.
func (s *server) desktopThere(ctx context.Context, a api.Agent, method, path string) (answer api.Desktop, err error) {
	if a.Discarded != nil || a.Remote.Link == api.LinkAsleep {
		return api.Desktop{State: api.DesktopOff}, nil
	}
	if err := s.requireReachable(ctx, a, method); err != nil {
		return answer, err
	}
	if _, err := s.Fleet.Reconnect(ctx, host.SiteOf(a)); err != nil {
		return answer, err
	}
	err = s.Mirror.Call(ctx, a, method, "/v1/agents/"+a.ID+path, nil, &answer)
	answer.Error = link.Clean(answer.Error)
	return answer, err
}
