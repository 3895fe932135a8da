package server

import (
	"context"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// MessageRef is exported because Huma reads only exported embedded fields.
type MessageRef struct {
	AgentRef
	Message string `path:"message"`
}

type messageUpdate struct {
	MessageRef
	Body api.UpdateMessage
}

type attachmentRef struct {
	AgentRef
	Attachment string `path:"attachment"`
	Range      string `header:"Range" doc:"As in HTTP, for a part of it."`
}

type questionAnswer struct {
	ItemRef
	Body api.AnswerQuestion
}

func (s *server) messageRoutes() {
	route(s, operation("POST /v1/agents/{id}/messages", "sendMessage", "Start the next turn, queue a message, or steer"),
		func(ctx context.Context, in *agentBody[api.SendMessage]) (api.AgentState, error) {
			if _, _, is := api.AutopilotCommand(in.Body.Text); is {
				return s.typedAutopilot(ctx, in.ID, in.Body)
			}
			if _, err := s.Cleaner.Use(ctx, in.ID); err != nil {
				return api.AgentState{}, err
			}
			return s.Agents.SendTyped(ctx, in.ID, in.Body)
		})
	route(s, operation("GET /v1/agents/{id}/messages/{message}", "getMessage", "Read the whole text of a queued message"),
		func(ctx context.Context, in *MessageRef) (api.MessageText, error) {
			return s.Agents.MessageText(ctx, in.ID, in.Message)
		})
	route(s, operation("PATCH /v1/agents/{id}/messages/{message}", "updateMessage", "Edit, move or steer with a queued message"),
		func(ctx context.Context, in *messageUpdate) (api.AgentState, error) {
			return s.Agents.UpdateMessage(ctx, in.ID, in.Message, in.Body)
		})
	route(s, operation("DELETE /v1/agents/{id}/messages/{message}", "unqueueMessage", "Remove a queued message"), s.unqueue)
	stream(s, operation("GET /v1/agents/{id}/attachments/{attachment}", "getAttachment", "Read an artifact, or a file that was sent with a prompt"), "application/octet-stream",
		func(ctx context.Context, in *attachmentRef) (func(http.ResponseWriter) error, error) {
			file, err := s.Agents.Attachment(ctx, in.ID, in.Attachment)
			return sendAsDownload(file, in.Range), err
		})
	route(s, operation("GET /v1/agents/{id}/questions", "listQuestions", "List the open questions"),
		func(ctx context.Context, in *AgentRef) (api.ItemList, error) {
			return s.listOpen(ctx, in.ID, api.ItemQuestion)
		})
	route(s, operation("POST /v1/agents/{id}/questions/{number}", "answerQuestion", "Answer a question, or accept or reject a plan"),
		func(ctx context.Context, in *questionAnswer) (api.AgentState, error) {
			return s.Agents.AnswerQuestion(ctx, in.ID, in.Number, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/btw", "askAside", "Ask a side question"),
		func(ctx context.Context, in *agentBody[api.SideQuestion]) (api.SideAnswer, error) {
			if _, err := s.Cleaner.Use(ctx, in.ID); err != nil {
				return api.SideAnswer{}, err
			}
			return s.Agents.Aside(ctx, in.ID, in.Body.Question)
		})
}

// listOpen returns the approvals or the questions that wait for an answer.
func (s *server) listOpen(ctx context.Context, id string, kind api.ItemKind) (api.ItemList, error) {
	return s.readItems(ctx, id, func(tx *store.Tx, id string) ([]api.Item, error) {
		items, err := tx.UnsettledItems(id)
		return slices.DeleteFunc(items, func(item api.Item) bool { return item.Kind != kind }), err
	})
}
