package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/handoff"
	"github.com/spinney-app/spinney/internal/transfer"
)

type moveQuery struct {
	AgentRef
	To          string          `query:"to" required:"true" doc:"local, cloud or a host's name."`
	Permissions api.Permissions `query:"permissions" enum:"read-only,ask,edits,auto" doc:"Those that the move would ask for."`
}

func (s *server) moveRoutes() {
	route(s, operation("GET /v1/agents/{id}/move", "previewMove", "See what a move between hosts would carry and leave"),
		func(ctx context.Context, in *moveQuery) (api.MovePreview, error) {
			agent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.MovePreview{}, err
			}
			return s.Mover.Preview(ctx, agent, api.Move{To: in.To, Permissions: in.Permissions})
		})
	route(s, operation("POST /v1/agents/{id}/move", "move", "Move an agent into a worktree, to another host, or back"), s.move)
	route(s, operation("POST /v1/agents/{id}/move/cancel", "cancelMove", "Call off a move between hosts, or dismiss the last one's error"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) { return s.Mover.Cancel(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/take-over", "takeOver", "Carry on here, in a new agent, from one whose host cannot be reached"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) {
			defer s.Cleaner.WorktreeAdded()
			agent, err := s.trustedRecord(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Mover.Fork(ctx, agent)
		})
	s.reversers[api.OperationMove] = s.undoMove
	for pattern, handler := range s.Mover.GuestRoutes() {
		s.linkRoute(pattern, handler)
	}
}

func (s *server) mover() handoff.Mover {
	return handoff.Mover{Store: s.Store, Agents: s.Agents, Operations: s.Operations}
}

func (s *server) move(ctx context.Context, in *agentBody[api.Move]) (api.AgentOperation, error) {
	return s.operate(ctx, in.ID, func(agent api.Agent) (*api.Operation, error) {
		defer s.Cleaner.WorktreeAdded()
		if in.Body.To != api.MoveToWorktree {
			return s.Mover.Move(ctx, agent.ID, in.Body, transfer.Options{})
		}
		defer s.refresh(context.WithoutCancel(ctx), agent.ID)
		return s.mover().Move(ctx, agent, in.Body)
	})
}

func (s *server) undoMove(ctx context.Context, target api.Operation) (*api.Operation, error) {
	agent, err := s.trustedAgent(ctx, target.Agent)
	if err != nil {
		return nil, err
	}
	if op, between, err := s.Mover.Undo(ctx, agent, target); between || err != nil {
		return op, err
	}
	op, err := s.mover().Undo(ctx, agent, target)
	if err == nil {
		s.refresh(context.WithoutCancel(ctx), agent.ID)
	}
	return op, err
}
