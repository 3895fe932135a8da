package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) cleanupRoutes() {
	onAgent := func(run func(context.Context, string) (*api.Operation, error)) func(context.Context, *AgentRef) (api.AgentOperation, error) {
		return func(ctx context.Context, in *AgentRef) (api.AgentOperation, error) {
			op, err := run(ctx, in.ID)
			if err != nil {
				return api.AgentOperation{}, err
			}
			state, err := s.Agents.Get(context.WithoutCancel(ctx), in.ID)
			return api.AgentOperation{Operation: op, Agent: state.Agent}, err
		}
	}
	route(s, operation("POST /v1/agents/{id}/discard", "discard", "Save and remove an agent's worktrees"), onAgent(s.Cleaner.Discard))
	route(s, operation("POST /v1/agents/{id}/restore", "restore", "Bring a discarded agent's worktrees back"), onAgent(s.Cleaner.Restore))
	s.reversers[api.OperationDiscard], s.reversers[api.OperationRestore] = s.Cleaner.UndoDiscard, s.Cleaner.UndoRestore

	route(s, operation("POST /v1/cleanup", "cleanup", "Clean up now"),
		func(ctx context.Context, _ *none) (api.CleanupResult, error) { return s.Cleaner.Run(ctx) })
	route(s, operation("POST /v1/trash/empty", "emptyTrash", "Delete the trash now, for good"),
		func(ctx context.Context, in *body[*api.EmptyTrash]) (api.CleanupResult, error) {
			return s.Cleaner.EmptyTrash(ctx, in.Body != nil && in.Body.IncludeUnsaved)
		})
	route(s, operation("GET /v1/disk", "getDiskUse", "Measure Spinney's home"),
		func(ctx context.Context, _ *none) (api.DiskUse, error) { return s.Cleaner.DiskUse(ctx) })
}
