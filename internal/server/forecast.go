package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

func (s *server) forecastRoutes() {
	route(s, operation("GET /v1/conflicts", "forecast", "List the conflicts between all agents' unmerged work, and with their base branches"),
		func(ctx context.Context, _ *none) (api.Forecast, error) { return s.Forecaster.Forecast(ctx) })
	route(s, operation("GET /v1/agents/{id}/conflicts", "agentForecast", "Describe the conflicts that are forecast for an agent, with their hunks"),
		func(ctx context.Context, in *AgentRef) (api.AgentForecast, error) {
			agent, err := s.trustedRecord(ctx, in.ID)
			if err != nil {
				return api.AgentForecast{}, err
			}
			return s.Forecaster.Of(ctx, agent)
		})
	route(s, operation("POST /v1/agents/{id}/conflicts/tell", "tellOfConflict", "Steer two agents away from a conflict between them"), s.tellOfConflict)
}

func (s *server) tellOfConflict(ctx context.Context, in *agentBody[api.TellOfConflict]) (told api.ToldOfConflict, err error) {
	keeps, err := s.trustedRecord(ctx, in.ID)
	if err != nil {
		return told, err
	}
	givesWay, err := s.trustedRecord(ctx, in.Body.With)
	if err != nil {
		return told, err
	}
	if keeps.ID == givesWay.ID {
		return told, api.Errorf(api.CodeInvalid, "An agent does not conflict with itself. Name two agents; `spinney conflicts` lists the pairs.")
	}
	swap := keeps.CreatedAt.After(givesWay.CreatedAt)
	if in.Body.GivesWay != "" {
		chosen, err := s.Agents.Get(ctx, in.Body.GivesWay)
		if err != nil {
			return told, err
		}
		if swap = chosen.Agent.ID == keeps.ID; !swap && chosen.Agent.ID != givesWay.ID {
			return told, api.Errorf(api.CodeInvalid, "The agent that gives way must be %s or %s.", keeps.ID, givesWay.ID)
		}
	}
	if swap {
		keeps, givesWay = givesWay, keeps
	}
	return s.Forecaster.Tell(ctx, keeps, givesWay, in.Body.Note)
}
