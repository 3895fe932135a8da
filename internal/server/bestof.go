package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
)

type comparisonQuery struct {
	AgentRef
	To string `query:"to" required:"true" doc:"The other candidate's ID, or a prefix of it."`
}

func (s *server) bestOfRoutes() {
	route(s, operation("POST /v1/best-of/estimate", "estimateBestOf", "Say what a best-of-N would cost, and whether its candidates can start"),
		func(ctx context.Context, in *body[api.EstimateBestOf]) (api.BestOfEstimate, error) {
			return s.Contests.Estimate(ctx, in.Body)
		})
	route(s, operation("POST /v1/best-of", "startBestOf", "Give one task to several agents, all or none"),
		func(ctx context.Context, in *body[api.StartBestOf]) (api.BestOf, error) {
			return s.Contests.Start(ctx, in.Body)
		})
	route(s, operation("GET /v1/agents/{id}/best-of", "getBestOf", "List the candidates for an agent's task"),
		func(ctx context.Context, in *AgentRef) (api.BestOf, error) { return s.Contests.Get(ctx, in.ID) })
	route(s, operation("GET /v1/agents/{id}/comparison", "compareCandidates", "List the files that differ from one candidate to another"),
		func(ctx context.Context, in *comparisonQuery) (api.Changes, error) {
			return s.Contests.Compare(ctx, in.ID, in.To)
		})
	stream(s, operation("GET /v1/agents/{id}/comparison/patch", "getComparisonPatch", "Read the patch of a range of a comparison"), "text/plain",
		func(ctx context.Context, in *patchQuery) (func(http.ResponseWriter) error, error) {
			opts := review.PatchOptions{From: in.From, To: in.To, Paths: in.Paths, Binary: in.Binary, IgnoreWhitespace: in.IgnoreWhitespace, Decode: in.Decode}
			return func(w http.ResponseWriter) error {
				return s.Contests.Patch(ctx, in.ID, in.Root, in.FromParent, opts, w)
			}, nil
		})
	route(s, operation("POST /v1/agents/{id}/pick", "pick", "Keep a candidate, and discard the others"), s.pick)
	s.reversers[api.OperationPick] = s.Contests.UndoPick
}

func (s *server) pick(ctx context.Context, in *AgentRef) (api.AgentOperation, error) {
	op, err := s.Contests.Pick(ctx, in.ID)
	if err != nil {
		return api.AgentOperation{}, err
	}
	state, err := s.Agents.Get(context.WithoutCancel(ctx), in.ID)
	return api.AgentOperation{Operation: op, Agent: state.Agent}, err
}
