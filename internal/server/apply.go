package server

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
)

func (s *server) applyRoutes() {
	route(s, operation("GET /v1/agents/{id}/apply", "previewApply", "List what an apply would bring, and its conflicts"),
		func(context.Context, *AgentRef) (api.ApplyPreview, error) {
			return api.ApplyPreview{}, errors.ErrUnsupported
		})
	route(s, operation("POST /v1/agents/{id}/apply", "apply", "Merge an agent's changes into the main checkout"), s.apply)
	route(s, operation("POST /v1/agents/{id}/resolve", "resolve", "Ask the agent to resolve an apply's conflicts"), s.resolve)
}

func (s *server) apply(ctx context.Context, in *agentBody[*api.Apply]) (api.ApplyResult, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.ApplyResult{}, err
	}
	result, err := integrate.Apply(ctx, s.Operations, agent)
	if err == nil && len(result.Warnings) == 0 {
		s.setSettled(ctx, agent.ID, true)
	}
	return result, err
}

func (s *server) resolve(ctx context.Context, in *AgentRef) (api.AgentState, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.AgentState{}, err
	}
	// Conflict markers go in only if the agent can then be told about them.
	if _, err := s.Settings.Current(); err != nil {
		return api.AgentState{}, err
	}
	prompt, err := integrate.Resolve(ctx, s.Operations, agent)
	if err != nil {
		return api.AgentState{}, err
	}
	return s.Agents.Send(context.WithoutCancel(ctx), agent.ID, prompt)
}
