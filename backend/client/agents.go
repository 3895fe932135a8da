package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

func agentPath(id string) string { return "/v1/agents/" + segment(id) }

// Agents returns every agent that is not archived, or with all, those too. The newest comes first.
func (c *Client) Agents(ctx context.Context, all bool) ([]api.Agent, error) {
	query, agents := url.Values{}, []api.Agent{}
	if all {
		query.Set("archived", "all")
	}
	for {
		page, err := get[api.AgentList](ctx, c, "/v1/agents", query)
		if agents = append(agents, page.Agents...); err != nil || page.Next == "" {
			return agents, err
		}
		query.Set("before", page.Next)
	}
}

// StartAgent makes an agent and begins its first turn.
func (c *Client) StartAgent(ctx context.Context, request api.StartAgent) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, "/v1/agents", request)
}

// Agent finds an agent. Like every method that names one, it takes an ID or a prefix of it.
func (c *Client) Agent(ctx context.Context, id string) (api.AgentState, error) {
	return get[api.AgentState](ctx, c, agentPath(id), nil)
}

// UpdateAgent changes the fields that are set.
func (c *Client) UpdateAgent(ctx context.Context, id string, update api.UpdateAgent) (api.AgentState, error) {
	return send[api.AgentState](ctx, c, http.MethodPatch, agentPath(id), update)
}

// Send starts the next turn, or queues the message.
func (c *Client) Send(ctx context.Context, id string, message api.SendMessage) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/messages", message)
}

// Unqueue removes a queued message.
func (c *Client) Unqueue(ctx context.Context, id, messageID string) (api.AgentState, error) {
	return send[api.AgentState](ctx, c, http.MethodDelete, agentPath(id)+"/messages/"+segment(messageID), nil)
}

// Stop ends the running turn.
func (c *Client) Stop(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/stop", nil)
}

// Continue carries on after an interrupted, failed or stopped turn.
func (c *Client) Continue(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/continue", nil)
}

// AnswerSetup approves, retries or skips the setup that holds an agent.
func (c *Client) AnswerSetup(ctx context.Context, id string, action api.SetupAction) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/setup", api.AnswerSetup{Action: action})
}

// Turns returns an agent's turns.
func (c *Client) Turns(ctx context.Context, id string) (api.TurnList, error) {
	return get[api.TurnList](ctx, c, agentPath(id)+"/turns", nil)
}

// Items returns the page of items after a number. It is empty past the end.
func (c *Client) Items(ctx context.Context, id string, after int) (api.ItemList, error) {
	return get[api.ItemList](ctx, c, agentPath(id)+"/items", url.Values{"after": {strconv.Itoa(after)}})
}

// Output writes the whole output of a tool call.
func (c *Client) Output(ctx context.Context, id string, item int, to io.Writer) error {
	return c.download(ctx, agentPath(id)+"/items/"+strconv.Itoa(item)+"/output", nil, to)
}
