package server

import (
	"context"
	"io"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

type itemQuery struct {
	AgentRef
	Before int `query:"before" minimum:"0" doc:"The page that ends just before this number. By default, the latest page."`
	After  int `query:"after" minimum:"-1" default:"-1" doc:"The page that starts just after this number."`
	Limit  int `query:"limit" minimum:"1" maximum:"1000" default:"200"`
}

// ItemRef is exported because Huma reads only exported embedded fields.
type ItemRef struct {
	AgentRef
	Number int `path:"number" minimum:"1" doc:"An item's number."`
}

func (s *server) conversationRoutes() {
	route(s, operation("GET /v1/agents/{id}/turns", "listTurns", "List an agent's turns"), s.listTurns)
	route(s, operation("GET /v1/agents/{id}/items", "listItems", "Read a page of the conversation"), s.listItems)
	stream(s, operation("GET /v1/agents/{id}/items/{number}/output", "getOutput", "Read the whole output of a tool call or a setup"), "text/plain", s.openOutput)
}

func (s *server) listTurns(ctx context.Context, in *AgentRef) (api.TurnList, error) {
	turns, err := readAgent(ctx, s, in.ID, func(tx *store.Tx, agent api.Agent) ([]api.Turn, error) { return tx.Turns(agent.ID) })
	return api.TurnList{Turns: turns}, err
}

func (s *server) listItems(ctx context.Context, in *itemQuery) (api.ItemList, error) {
	return s.readItems(ctx, in.ID, func(tx *store.Tx, id string) ([]api.Item, error) {
		last, err := tx.ItemCount(id)
		if err != nil {
			return nil, err
		}
		if in.Before > 0 {
			last = min(last, in.Before-1)
		}
		if in.After >= 0 {
			return tx.Items(id, in.After+1, min(last, in.After+in.Limit))
		}
		return tx.Items(id, last-in.Limit+1, last)
	})
}

func (s *server) readItems(ctx context.Context, id string, read func(*store.Tx, string) ([]api.Item, error)) (api.ItemList, error) {
	return readAgent(ctx, s, id, func(tx *store.Tx, agent api.Agent) (list api.ItemList, err error) {
		if list.Items, err = read(tx, agent.ID); err == nil {
			list.Cursor, err = tx.Cursor()
		}
		return list, err
	})
}

func (s *server) openOutput(ctx context.Context, in *ItemRef) (func(http.ResponseWriter) error, error) {
	output, err := s.Agents.Output(ctx, in.ID, in.Number)
	return sendAndClose(output), err
}

func sendAndClose(content io.ReadCloser) func(http.ResponseWriter) error {
	return func(w http.ResponseWriter) error {
		defer func() { _ = content.Close() }()
		_, err := io.Copy(w, content)
		return err
	}
}
