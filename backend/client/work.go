package client

import (
	"context"
	"net/url"

	"github.com/spinney-app/spinney/backend/api"
)

// Changes lists the files that an agent changed.
func (c *Client) Changes(ctx context.Context, id string, scope api.Scope) (api.Changes, error) {
	return c.QueryChanges(ctx, id, ChangesQuery{Scope: scope})
}

// TurnChanges lists the files that changed during one turn.
func (c *Client) TurnChanges(ctx context.Context, id string, turn int) (api.Changes, error) {
	return c.QueryChanges(ctx, id, ChangesQuery{Scope: api.ScopeTurn, Turn: turn})
}

// Commit commits an agent's uncommitted changes. Ending ctx cancels it.
func (c *Client) Commit(ctx context.Context, id, message string) (api.CommitResult, error) {
	return c.CommitChosen(ctx, id, api.Commit{Message: message})
}

// Apply merges an agent's changes into the main checkout as uncommitted edits.
func (c *Client) Apply(ctx context.Context, id string, request api.Apply) (api.ApplyResult, error) {
	return post[api.ApplyResult](ctx, c, agentPath(id)+"/apply", request)
}

// PreviewApply lists what an apply would bring, and its conflicts.
func (c *Client) PreviewApply(ctx context.Context, id string) (api.ApplyPreview, error) {
	return get[api.ApplyPreview](ctx, c, agentPath(id)+"/apply", nil)
}

// Resolve hands an apply's conflicts to the agent, in a new turn.
func (c *Client) Resolve(ctx context.Context, id string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/resolve", nil)
}

// Operations returns every operation, newest first.
func (c *Client) Operations(ctx context.Context) ([]api.Operation, error) {
	query, operations := url.Values{}, []api.Operation{}
	for {
		page, err := get[api.OperationList](ctx, c, "/v1/operations", query)
		if operations = append(operations, page.Operations...); err != nil || page.Next == "" {
			return operations, err
		}
		query.Set("before", page.Next)
	}
}

// Undo reverses an operation, named by its ID, a prefix of it, or "latest".
func (c *Client) Undo(ctx context.Context, id string) (api.Operation, error) {
	return post[api.Operation](ctx, c, "/v1/operations/"+segment(id)+"/undo", nil)
}
