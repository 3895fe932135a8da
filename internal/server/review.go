package server

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

type contentQuery struct {
	AgentRef
	Root   string `query:"root" required:"true"`
	Tree   string `query:"tree" required:"true" doc:"A range's from for the old side, or its to for the new."`
	Path   string `query:"path" required:"true" doc:"The file's name on that side."`
	Decode bool   `query:"decode" doc:"Read lines that are not UTF-8 as Windows-1252."`
}

type reviewQuery struct {
	AgentRef
	Roots []string `query:"root,explode" doc:"With from and to, once for each range to place the comments in. By default, all changes as they are now."`
	From  []string `query:"from,explode"`
	To    []string `query:"to,explode"`
}

// CommentRef is exported because Huma reads only exported embedded fields.
type CommentRef struct {
	AgentRef
	Comment string `path:"comment" doc:"A comment's ID, or a prefix of it."`
}

type commentUpdate struct {
	CommentRef
	Body api.UpdateComment
}

func pending[In, Out any](context.Context, *In) (out Out, err error) {
	return out, api.Errorf(api.CodeUnavailable, "This route is not built yet.")
}

func (s *server) reviewRoutes() {
	stream(s, operation("GET /v1/agents/{id}/content", "getContent", "Read one side of a changed file"), "application/octet-stream", pending[contentQuery, func(http.ResponseWriter) error])
	route(s, operation("POST /v1/agents/{id}/commit-message", "draftCommit", "Ask the agent to draft a commit message"), pending[agentBody[*api.DraftCommit], api.CommitDraft])
	route(s, operation("POST /v1/agents/{id}/revert", "revert", "Take files or hunks back out of an agent's changes"), pending[agentBody[api.Revert], api.AgentOperation])
	route(s, operation("GET /v1/agents/{id}/review", "getReview", "List the comments and viewed marks"), pending[reviewQuery, api.Review])
	route(s, operation("POST /v1/agents/{id}/viewed", "markViewed", "Set or clear viewed marks"), pending[agentBody[api.MarkViewed], none])
	route(s, operation("POST /v1/agents/{id}/comments", "addComment", "Comment on lines of a file"), pending[agentBody[api.AddComment], api.Comment])
	route(s, operation("PATCH /v1/agents/{id}/comments/{comment}", "updateComment", "Edit a comment"), pending[commentUpdate, none])
	route(s, operation("DELETE /v1/agents/{id}/comments/{comment}", "removeComment", "Remove a comment"), pending[CommentRef, none])
	route(s, operation("POST /v1/agents/{id}/comments/send", "sendComments", "Send comments to the agent as one message"), pending[agentBody[*api.SendComments], api.SentComments])
	route(s, operation("GET /v1/agents/{id}/update", "previewUpdate", "Say how far behind its base branch an agent is, and what would conflict"), pending[AgentRef, api.UpdatePreview])
	route(s, operation("POST /v1/agents/{id}/update", "updateFromBase", "Merge the base branch into an agent's branch"), pending[agentBody[*api.UpdateFromBase], api.UpdateResult])
}
