package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

// AgentRef is exported because Huma reads only exported embedded fields.
type AgentRef struct {
	ID string `path:"id" doc:"An agent's ID, or a prefix of it."`
}

func (r *AgentRef) agentID() string { return r.ID }

type agentBody[T any] struct {
	AgentRef
	Body T
}

type agentQuery struct {
	Archived string `query:"archived" enum:"false,true,all" default:"false"`
	Before   string `query:"before"`
	Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"200"`
}

func (s *server) agentRoutes() {
	route(s, operation("GET /v1/agents", "listAgents", "List agents"), s.listAgents)
	route(s, operation("POST /v1/agents", "startAgent", "Start an agent"),
		func(ctx context.Context, in *body[api.StartAgent]) (api.AgentState, error) {
			defer s.Cleaner.WorktreeAdded()
			return s.Mover.Start(ctx, in.Body, agent.Birth{})
		})
	route(s, operation("GET /v1/agents/{id}", "getAgent", "Read an agent"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) { return s.Agents.Get(ctx, in.ID) })
	route(s, operation("PATCH /v1/agents/{id}", "updateAgent", "Rename, pin, archive or adjust an agent"),
		func(ctx context.Context, in *agentBody[api.UpdateAgent]) (api.AgentState, error) {
			return s.Agents.Update(ctx, in.ID, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/setup", "answerSetup", "Approve, retry or skip a worktree's setup"),
		func(ctx context.Context, in *agentBody[api.AnswerSetup]) (api.AgentState, error) {
			return s.Agents.AnswerSetup(ctx, in.ID, in.Body.Action)
		})
}

func (s *server) listAgents(ctx context.Context, in *agentQuery) (api.AgentList, error) {
	var archived *bool
	if in.Archived != "all" {
		archived = new(in.Archived == "true")
	}
	return store.Get(ctx, s.Store, func(tx *store.Tx) (api.AgentList, error) { return tx.Agents(archived, in.Before, in.Limit) })
}

// readAgent finds an agent and reads more about it, at one point in time.
func readAgent[T any](ctx context.Context, s *server, id string, read func(*store.Tx, api.Agent) (T, error)) (T, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (result T, err error) {
		agent, err := tx.Agent(id)
		if err != nil {
			return result, err
		}
		return read(tx, agent)
	})
}
