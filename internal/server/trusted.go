package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

// trustedAgent is the way to an agent for every route that runs git in its checkouts. It restores one that
// was cleaned up, refuses one that the user discarded, and keeps cleanup away until the request ends.
// The copy of one on another host is brought up to what has been heard of it.
func (s *server) trustedAgent(ctx context.Context, id string) (api.Agent, error) {
	return s.useAgent(ctx, id, s.Copies.Ready)
}

// freshAgent is trustedAgent for a route that must notice edits made by hand, on another host too.
func (s *server) freshAgent(ctx context.Context, id string) (api.Agent, error) {
	return s.useAgent(ctx, id, s.Copies.Look)
}

func (s *server) useAgent(ctx context.Context, id string, pull func(context.Context, api.Agent) (api.Agent, error)) (api.Agent, error) {
	agent, err := s.trustedRecord(ctx, id)
	if err != nil {
		return agent, err
	}
	if agent, err = s.Cleaner.Use(ctx, agent.ID); err != nil {
		return agent, err
	}
	return pull(ctx, agent)
}

// trustedRecord is for a route that runs git in an agent's repositories, but does not need its worktrees.
func (s *server) trustedRecord(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.Agents.Get(ctx, id)
	if err == nil {
		_, err = workspace.Trusted(ctx, s.Store, state.Agent.Workspace)
	}
	return state.Agent, err
}

// record is for a route that runs no git.
func (s *server) record(ctx context.Context, id string) (api.Agent, error) {
	state, err := s.Agents.Get(ctx, id)
	return state.Agent, err
}

// withAgent gives a handler the agent that its request names, found in one of the ways above.
func withAgent[In interface{ agentID() string }, Out any](
	find func(context.Context, string) (api.Agent, error), handle func(context.Context, api.Agent, In) (Out, error),
) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		agent, err := find(ctx, in.agentID())
		if err != nil {
			return out, err
		}
		return handle(ctx, agent, in)
	}
}
