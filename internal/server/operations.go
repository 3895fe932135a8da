package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// reverser undoes an operation by running its opposite, with Spec.Undoes set. It checks trust itself.
type reverser func(ctx context.Context, target api.Operation) (*api.Operation, error)

type operationQuery struct {
	Before string `query:"before"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type operationRef struct {
	ID string `path:"id" doc:"An operation's ID, a prefix of it, or \"latest\"."`
}

func (s *server) operationRoutes() {
	route(s, operation("GET /v1/operations", "listOperations", "List operations"),
		func(ctx context.Context, in *operationQuery) (api.OperationList, error) {
			return s.Operations.List(ctx, in.Before, in.Limit)
		})
	route(s, operation("POST /v1/operations/{id}/undo", "undo", "Undo an operation"), s.undo)
}

func (s *server) undo(ctx context.Context, in *operationRef) (api.Operation, error) {
	target, err := s.Operations.Undoable(ctx, in.ID)
	if err != nil {
		return api.Operation{}, err
	}
	if undo, theirs, err := s.undoThere(ctx, target); err != nil {
		return api.Operation{}, err
	} else if theirs {
		return *undo, nil
	}
	effect, err := s.Operations.Effect(ctx, target.ID)
	if err != nil {
		return api.Operation{}, err
	}
	if reverse := s.reversers[effect]; reverse != nil {
		undo, err := reverse(ctx, target)
		if err != nil {
			return api.Operation{}, err
		}
		return *undo, nil
	}
	trusted := s.trustedAgent
	if effect == api.OperationApply { // it wrote only the main checkout, so it stays undoable after a discard
		trusted = s.trustedRecord
	}
	agent, err := trusted(ctx, target.Agent)
	if err != nil {
		return api.Operation{}, err
	}
	undo, err := s.Operations.Undo(ctx, target.ID)
	if err == nil {
		s.setSettled(ctx, undo.Agent, false)
		s.refresh(ctx, undo.Agent)
		if agent.Parent != nil { // a merge wrote the parent's files
			s.refresh(ctx, *agent.Parent)
		}
	}
	return undo, err
}

// operate runs an operation on an agent's checkouts, and answers with the agent as it is afterwards.
func (s *server) operate(ctx context.Context, id string, run func(api.Agent) (*api.Operation, error)) (api.AgentOperation, error) {
	agent, err := s.trustedAgent(ctx, id)
	if err != nil {
		return api.AgentOperation{}, err
	}
	op, err := run(agent)
	if err != nil {
		return api.AgentOperation{}, err
	}
	state, err := s.Agents.Get(context.WithoutCancel(ctx), agent.ID)
	return api.AgentOperation{Operation: op, Agent: state.Agent}, err
}
