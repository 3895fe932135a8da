package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// Message returns the whole text of a queued message.
func (c *Client) Message(ctx context.Context, id, messageID string) (api.MessageText, error) {
	return get[api.MessageText](ctx, c, agentPath(id)+"/messages/"+segment(messageID), nil)
}

// UpdateMessage edits, moves or steers with a queued message.
func (c *Client) UpdateMessage(ctx context.Context, id, messageID string, update api.UpdateMessage) (api.AgentState, error) {
	return send[api.AgentState](ctx, c, http.MethodPatch, agentPath(id)+"/messages/"+segment(messageID), update)
}

// Attachment writes a file that was sent with a prompt.
func (c *Client) Attachment(ctx context.Context, id, attachmentID string, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/attachments/"+segment(attachmentID), nil, to)
}

// Questions returns an agent's open questions, oldest first.
func (c *Client) Questions(ctx context.Context, id string) (api.ItemList, error) {
	return get[api.ItemList](ctx, c, agentPath(id)+"/questions", nil)
}

// AnswerQuestion answers the question with this item number.
func (c *Client) AnswerQuestion(ctx context.Context, id string, item int, answer api.AnswerQuestion) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/questions/"+strconv.Itoa(item), answer)
}

// AskAside asks a side question, which the agent never learns of, and waits for the answer.
func (c *Client) AskAside(ctx context.Context, id, question string) (api.SideAnswer, error) {
	return post[api.SideAnswer](ctx, c, agentPath(id)+"/btw", api.SideQuestion{Question: question})
}

// Pause ends an agent's turn after its running tool calls, and returns once it has.
func (c *Client) Pause(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/pause", nil)
}

// ContinueLater sets when an agent's unfinished turn continues.
func (c *Client) ContinueLater(ctx context.Context, id string, later api.ContinueLater) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/continue-later", later)
}

// PauseAll pauses every agent that is in a turn.
func (c *Client) PauseAll(ctx context.Context) (api.AgentsChanged, error) {
	return post[api.AgentsChanged](ctx, c, "/v1/pause-all", nil)
}

// ContinueAll continues every agent that was paused or interrupted.
func (c *Client) ContinueAll(ctx context.Context) (api.AgentsChanged, error) {
	return post[api.AgentsChanged](ctx, c, "/v1/continue-all", nil)
}

// Usage returns what was spent on each of the last days.
func (c *Client) Usage(ctx context.Context, days int) (api.DayList, error) {
	return get[api.DayList](ctx, c, "/v1/usage", url.Values{"days": {strconv.Itoa(days)}})
}
