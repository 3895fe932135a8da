package server

import (
	"context"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

type usageQuery struct {
	Days int `query:"days" minimum:"1" maximum:"366" default:"30"`
}

func (s *server) controlRoutes() {
	s.messageRoutes()
	route(s, operation("POST /v1/agents/{id}/stop", "stopAgent", "End the running turn, or lift a pause"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) { return s.Agents.StopNow(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/pause", "pauseAgent", "End the turn after its running tool calls, to continue later"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) { return s.Agents.Pause(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/continue", "continueAgent", "Carry on after an unfinished turn"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) {
			if _, err := s.Cleaner.Use(ctx, in.ID); err != nil {
				return api.AgentState{}, err
			}
			return s.Agents.Continue(ctx, in.ID)
		})
	route(s, operation("POST /v1/agents/{id}/continue-later", "continueLater", "Set when an unfinished turn continues"),
		func(ctx context.Context, in *agentBody[api.ContinueLater]) (api.AgentState, error) {
			return s.Agents.ContinueLater(ctx, in.ID, in.Body)
		})
	route(s, operation("POST /v1/pause-all", "pauseAll", "Pause every agent that is in a turn"),
		func(ctx context.Context, _ *none) (api.AgentsChanged, error) { return s.Agents.PauseAll(ctx) })
	route(s, operation("POST /v1/continue-all", "continueAll", "Continue every agent that was paused or interrupted"),
		func(ctx context.Context, _ *none) (api.AgentsChanged, error) { return s.Agents.ContinueAll(ctx) })
	route(s, operation("GET /v1/usage", "listUsage", "List what was spent each day"), s.listUsage)
}

func (s *server) listUsage(ctx context.Context, in *usageQuery) (api.DayList, error) {
	return store.Get(ctx, s.Store, func(tx *store.Tx) (api.DayList, error) {
		days, err := tx.Days(time.Now(), in.Days)
		for _, day := range days {
			for i, share := range day.Agents {
				agent, err := tx.Agent(share.Agent)
				if err != nil {
					return api.DayList{}, err
				}
				day.Agents[i].Title, day.Agents[i].Harness = agent.Title, agent.Harness
			}
		}
		return api.DayList{Days: days}, err
	})
}
