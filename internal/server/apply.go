package server

import (
	"cmp"
	"context"
	"math"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/store"
)

func (s *server) applyRoutes() {
	route(s, operation("GET /v1/agents/{id}/apply", "previewApply", "List what an apply would bring, and its conflicts"), s.previewApply)
	route(s, operation("POST /v1/agents/{id}/apply", "apply", "Merge an agent's changes into the main checkout"), s.apply)
	route(s, operation("POST /v1/agents/{id}/resolve", "resolve", "Ask the agent to resolve an apply's conflicts"), s.resolve)
}

func (s *server) everyAgent(ctx context.Context) ([]api.Agent, error) {
	list, err := store.Get(ctx, s.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(nil, "", math.MaxInt32) })
	return list.Agents, err
}

func (s *server) previewApply(ctx context.Context, in *AgentRef) (api.ApplyPreview, error) {
	agent, err := s.freshAgent(ctx, in.ID)
	if err != nil {
		return api.ApplyPreview{}, err
	}
	preview, err := integrate.Preview(ctx, s.Operations, s.everyAgent, agent)
	preview.Warnings = append(s.Copies.Caveats(ctx, agent), preview.Warnings...)
	return preview, err
}

func (s *server) apply(ctx context.Context, in *agentBody[*api.Apply]) (api.ApplyResult, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.ApplyResult{}, err
	}
	result, err := integrate.Apply(ctx, s.Operations, s.everyAgent, agent, *cmp.Or(in.Body, &api.Apply{}))
	if err == nil && result.Remaining == 0 {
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
	if err := s.Agents.CheckReadsMessages(agent); err != nil {
		return api.AgentState{}, err
	}
	op, prompt, err := integrate.Resolve(ctx, s.Operations, s.everyAgent, agent)
	if err != nil {
		return api.AgentState{}, err
	}
	return s.askToResolve(ctx, agent.ID, op, prompt)
}

// askToResolve tells an agent of the conflicts that an operation has written into its files.
func (s *server) askToResolve(ctx context.Context, id string, op *api.Operation, prompt string) (api.AgentState, error) {
	return s.Agents.Send(context.WithoutCancel(ctx), id, api.SendMessage{Text: prompt}, agent.About(id, op))
}
