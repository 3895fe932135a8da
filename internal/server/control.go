package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

type messageUpdate struct {
	AgentRef
	Message string `path:"message"`
	Body    api.UpdateMessage
}

type attachmentRef struct {
	AgentRef
	Attachment string `path:"attachment"`
}

type questionAnswer struct {
	ItemRef
	Body api.AnswerQuestion
}

type usageQuery struct {
	Days int `query:"days" minimum:"1" maximum:"366" default:"30"`
}

func (s *server) controlRoutes() {
	route(s, operation("GET /v1/agents/{id}/messages/{message}", "getMessage", "Read the whole text of a queued message"), unbuilt[messageRef, api.MessageText])
	route(s, operation("PATCH /v1/agents/{id}/messages/{message}", "updateMessage", "Edit, move or steer with a queued message"), unbuilt[messageUpdate, api.AgentState])
	stream(s, operation("GET /v1/agents/{id}/attachments/{attachment}", "getAttachment", "Read a file that was sent with a prompt"), "application/octet-stream",
		func(context.Context, *attachmentRef) (func(http.ResponseWriter) error, error) {
			return nil, errors.ErrUnsupported
		})
	route(s, operation("GET /v1/agents/{id}/questions", "listQuestions", "List the open questions"), unbuilt[AgentRef, api.ItemList])
	route(s, operation("POST /v1/agents/{id}/questions/{number}", "answerQuestion", "Answer a question, or accept or reject a plan"), unbuilt[questionAnswer, api.AgentState])
	route(s, operation("POST /v1/agents/{id}/btw", "askAside", "Ask a side question"), unbuilt[agentBody[api.SideQuestion], api.SideAnswer])
	route(s, operation("POST /v1/agents/{id}/pause", "pauseAgent", "End the turn after its running tool calls, to continue later"), unbuilt[AgentRef, api.AgentState])
	route(s, operation("POST /v1/agents/{id}/continue-later", "continueLater", "Set when an unfinished turn continues"), unbuilt[agentBody[api.ContinueLater], api.AgentState])
	route(s, operation("POST /v1/pause-all", "pauseAll", "Pause every agent that is in a turn"), unbuilt[none, api.AgentsChanged])
	route(s, operation("POST /v1/continue-all", "continueAll", "Continue every agent that was paused or interrupted"), unbuilt[none, api.AgentsChanged])
	route(s, operation("GET /v1/usage", "listUsage", "List what was spent each day"), unbuilt[usageQuery, api.DayList])
}
