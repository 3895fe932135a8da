package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rewind"
	"github.com/spinney-app/spinney/internal/store"
)

type rewindQuery struct {
	AgentRef
	Turn int `query:"turn" required:"true" minimum:"0" doc:"0 is before the first."`
}

func (s *server) rewindRoutes() {
	route(s, operation("GET /v1/agents/{id}/rewind", "previewRewind", "List what a rewind would change"), s.previewRewind)
	route(s, operation("POST /v1/agents/{id}/rewind", "rewind", "Put an agent's files back as they were after a turn"), s.rewind)
}

func (s *server) turnsOf(ctx context.Context, agentID string) ([]api.Turn, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) ([]api.Turn, error) { return tx.Turns(agentID) })
}

func (s *server) rewindRecords() rewind.Records {
	return rewind.Records{Log: s.Operations, Agents: s.everyAgent, Turns: s.turnsOf}
}

func (s *server) previewRewind(ctx context.Context, in *rewindQuery) (api.RewindPreview, error) {
	agent, err := s.freshAgent(ctx, in.ID)
	if err != nil {
		return api.RewindPreview{}, err
	}
	return rewind.Preview(ctx, s.rewindRecords(), agent, in.Turn)
}

func (s *server) rewind(ctx context.Context, in *agentBody[api.Rewind]) (api.AgentOperation, error) {
	agent, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.AgentOperation{}, err
	}
	done, err := rewind.Run(ctx, s.rewindRecords(), agent, in.Body)
	if err != nil {
		return api.AgentOperation{}, err
	}
	if done != nil && done.FileCount > 0 {
		s.setSettled(ctx, agent.ID, false)
		s.refresh(ctx, agent.ID)
	}
	state, err := s.Agents.Get(context.WithoutCancel(ctx), agent.ID)
	return api.AgentOperation{Operation: done, Agent: state.Agent}, err
}
