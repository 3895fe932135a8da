package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type landingRef struct {
	ID string `path:"id" doc:"A landing's ID, or an agent's for its latest landing, or a prefix of either."`
}

func (s *server) landingRoutes() {
	route(s, operation("POST /v1/landings", "land", "Put agents in the landing queue, without waiting for them to land"),
		func(ctx context.Context, in *body[api.Land]) (api.LandingList, error) {
			return s.Landings.Land(ctx, in.Body)
		})
	route(s, operation("GET /v1/landings", "listLandings", "List the landing queue, and the last 50 landings that left it"),
		func(ctx context.Context, _ *none) (api.LandingList, error) { return s.Landings.List(ctx) })
	route(s, operation("GET /v1/landings/{id}", "getLanding", "Read a landing"),
		func(ctx context.Context, in *landingRef) (api.Landing, error) { return s.Landings.Get(ctx, in.ID) })
	route(s, operation("POST /v1/landings/{id}/cancel", "cancelLanding", "Take a landing out of the queue, and stop its checks"),
		func(ctx context.Context, in *landingRef) (api.Landing, error) { return s.Landings.Cancel(ctx, in.ID) })
	route(s, operation("POST /v1/landings/{id}/dismiss", "dismissLanding", "Take the mark of a landing that has ended off its agent"),
		func(ctx context.Context, in *landingRef) (api.Landing, error) { return s.Landings.Dismiss(ctx, in.ID) })
	s.reversers[api.OperationLand] = s.undoLanding
}

// undoLanding does not need the agent's worktrees, which are often discarded once it has landed.
func (s *server) undoLanding(ctx context.Context, target api.Operation) (*api.Operation, error) {
	if _, err := s.trustedRecord(ctx, target.Agent); err != nil {
		return nil, err
	}
	undo, err := s.Operations.Undo(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	s.setSettled(ctx, target.Agent, false)
	return &undo, nil
}
