package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/evidence"
)

func (s *server) evidenceRoutes() {
	route(s, operation("GET /v1/agents/{id}/evidence", "getEvidence", "Read what Spinney recorded of an agent's work, and what the agent says of it"), s.getEvidence)
}

func (s *server) getEvidence(ctx context.Context, in *AgentRef) (api.Evidence, error) {
	state, err := s.Agents.Get(ctx, in.ID)
	if err != nil {
		return api.Evidence{}, err
	}
	agent := state.Agent
	_, _ = s.Copies.Look(ctx, agent) // files that cannot be read are a gap
	found, err := evidence.Of(ctx, s.Store, agent.ID)
	found.Gaps = append(found.Gaps, s.Copies.Caveats(ctx, agent)...)
	if err != nil || agent.Subagent == nil || agent.Subagent.Step == "" {
		return found, err
	}
	plan, err := s.Plans.Get(ctx, *agent.Parent)
	if err != nil && !api.HasCode(err, api.CodeNotFound) { // its plan may have been replaced or deleted since
		return found, err
	}
	found.Dependants = evidence.Dependants(plan, agent.ID)
	return found, nil
}
