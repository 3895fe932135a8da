package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// ChangesQuery chooses which of an agent's changes to list.
type ChangesQuery struct {
	Scope            api.Scope
	Turn             int // with api.ScopeTurn; 0 is the latest
	IgnoreWhitespace bool
}

// QueryChanges is Changes with every option.
func (c *Client) QueryChanges(ctx context.Context, id string, q ChangesQuery) (api.Changes, error) {
	query := url.Values{"scope": {string(q.Scope)}, "turn": {strconv.Itoa(q.Turn)}, "ignoreWhitespace": {strconv.FormatBool(q.IgnoreWhitespace)}}
	return get[api.Changes](ctx, c, agentPath(id)+"/changes", query)
}

// Content writes a file as one end of a range has it: tree is the range's From or To.
func (c *Client) Content(ctx context.Context, id, root, tree, path string, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/content", url.Values{"root": {root}, "tree": {tree}, "path": {path}}, to)
}

// TurnPrompts lists the start of each turn's prompt.
func (c *Client) TurnPrompts(ctx context.Context, id string) (api.TurnPrompts, error) {
	return get[api.TurnPrompts](ctx, c, agentPath(id)+"/turn-prompts", nil)
}

// CommitChosen is Commit for only the files or hunks that the request names.
func (c *Client) CommitChosen(ctx context.Context, id string, request api.Commit) (api.CommitResult, error) {
	return post[api.CommitResult](ctx, c, agentPath(id)+"/commit", request)
}

// DraftCommit asks the agent for a commit's message. Ending ctx cancels the question.
func (c *Client) DraftCommit(ctx context.Context, id string, request api.DraftCommit) (api.CommitDraft, error) {
	return post[api.CommitDraft](ctx, c, agentPath(id)+"/commit-message", request)
}

// Revert takes files or hunks back out of an agent's changes.
func (c *Client) Revert(ctx context.Context, id string, request api.Revert) (api.AgentOperation, error) {
	return post[api.AgentOperation](ctx, c, agentPath(id)+"/revert", request)
}

// PreviewUpdate says how far behind its base branch an agent is, and what would conflict.
func (c *Client) PreviewUpdate(ctx context.Context, id string) (api.UpdatePreview, error) {
	return get[api.UpdatePreview](ctx, c, agentPath(id)+"/update", nil)
}

// UpdateFromBase merges the base branch into an agent's branch.
func (c *Client) UpdateFromBase(ctx context.Context, id string, request api.UpdateFromBase) (api.UpdateResult, error) {
	return post[api.UpdateResult](ctx, c, agentPath(id)+"/update", request)
}

// Review returns an agent's comments and viewed marks as they stand in some ranges, by default in all its changes.
func (c *Client) Review(ctx context.Context, id string, ranges ...api.Range) (api.Review, error) {
	query := url.Values{}
	for _, r := range ranges {
		query.Add("root", r.Root)
		query.Add("from", r.From)
		query.Add("to", r.To)
	}
	return get[api.Review](ctx, c, agentPath(id)+"/review", query)
}

// MarkViewed sets or clears viewed marks.
func (c *Client) MarkViewed(ctx context.Context, id string, request api.MarkViewed) error {
	return c.unanswered(ctx, http.MethodPost, agentPath(id)+"/viewed", request)
}

// AddComment comments on lines of a file.
func (c *Client) AddComment(ctx context.Context, id string, request api.AddComment) (api.Comment, error) {
	return post[api.Comment](ctx, c, agentPath(id)+"/comments", request)
}

// UpdateComment rewrites a comment that has not been sent.
func (c *Client) UpdateComment(ctx context.Context, id, comment, text string) error {
	return c.unanswered(ctx, http.MethodPatch, agentPath(id)+"/comments/"+segment(comment), api.UpdateComment{Text: text})
}

// RemoveComment removes a comment.
func (c *Client) RemoveComment(ctx context.Context, id, comment string) error {
	return c.unanswered(ctx, http.MethodDelete, agentPath(id)+"/comments/"+segment(comment), nil)
}

// SendComments sends comments to the agent as one message.
func (c *Client) SendComments(ctx context.Context, id string, request api.SendComments) (api.SentComments, error) {
	return post[api.SentComments](ctx, c, agentPath(id)+"/comments/send", request)
}

// unanswered makes a request whose answer has no body.
func (c *Client) unanswered(ctx context.Context, method, path string, body any) error {
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	return answer.Close()
}
