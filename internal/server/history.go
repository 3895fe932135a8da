package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/history"
)

func (s *server) historyRoutes() {
	route(s, operation("GET /v1/search", "search", "Search every agent's title and conversation"), s.searchHistory)
	stream(s, operation("GET /v1/agents/{id}/export", "exportConversation", "Read the conversation as Markdown"), "text/markdown", s.openExport)
}

func (s *server) searchHistory(ctx context.Context, in *api.HistorySearch) (api.HistoryMatches, error) {
	return history.Search(ctx, s.Store, *in)
}

func (s *server) openExport(ctx context.Context, in *AgentRef) (func(http.ResponseWriter) error, error) {
	state, err := s.Agents.Get(ctx, in.ID)
	return func(w http.ResponseWriter) error {
		return history.Export(ctx, s.Store, state.Agent, s.Agents.Output, w)
	}, err
}
