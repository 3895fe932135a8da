package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/handoff"
)

func (s *server) moveRoutes() {
	route(s, operation("POST /v1/agents/{id}/move", "move", "Move an agent into a worktree"), s.move)
	s.reversers[api.OperationMove] = s.undoMove
}

func (s *server) mover() handoff.Mover {
	return handoff.Mover{Store: s.Store, Agents: s.Agents, Operations: s.Operations}
}

func (s *server) move(ctx context.Context, in *agentBody[api.Move]) (api.AgentOperation, error) {
	return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) {
		defer s.Cleaner.WorktreeAdded()
		defer s.refresh(context.WithoutCancel(ctx), agent.ID)
		return s.mover().Move(ctx, agent, in.Body)
	})
}

func (s *server) undoMove(ctx context.Context, target api.Operation) (*api.Operation, error) {
	agent, err := s.trustedAgent(ctx, target.Agent)
	if err != nil {
		return nil, err
	}
	op, err := s.mover().Undo(ctx, agent, target)
	if err == nil {
		s.refresh(context.WithoutCancel(ctx), agent.ID)
	}
	return op, err
}
