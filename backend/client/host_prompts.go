package client

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

// HostPrompts lists what ssh is asking. Listing a prompt keeps it open for an answer.
func (c *Client) HostPrompts(ctx context.Context) (api.HostPromptList, error) {
	return get[api.HostPromptList](ctx, c, "/v1/host-prompts", nil)
}

// AnswerHostPrompt passes an answer on to ssh.
func (c *Client) AnswerHostPrompt(ctx context.Context, id string, answer api.AnswerHostPrompt) error {
	body, err := c.open(ctx, http.MethodPost, "/v1/host-prompts/"+segment(id), answer)
	if err != nil {
		return err
	}
	return body.Close()
}
