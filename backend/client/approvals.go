package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
)

// Approvals returns an agent's open approvals, oldest first.
func (c *Client) Approvals(ctx context.Context, id string) (api.ItemList, error) {
	return get[api.ItemList](ctx, c, agentPath(id)+"/approvals", nil)
}

// Answer approves or denies the approval with this item number, and adds any rules that are to do so always.
func (c *Client) Answer(ctx context.Context, id string, item int, decision api.Decision, always ...string) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/approvals/"+strconv.Itoa(item), api.AnswerApproval{Decision: decision, Always: always})
}

// AllApprovals returns every agent's open approvals, with identical ones together.
func (c *Client) AllApprovals(ctx context.Context) (api.ApprovalGroups, error) {
	return get[api.ApprovalGroups](ctx, c, "/v1/approvals", nil)
}

// AnswerAll gives several approvals one answer.
func (c *Client) AnswerAll(ctx context.Context, answer api.AnswerApprovals) (api.AnsweredApprovals, error) {
	return post[api.AnsweredApprovals](ctx, c, "/v1/approvals", answer)
}

// Rules returns the user's rules.
func (c *Client) Rules(ctx context.Context) (api.RuleList, error) {
	return get[api.RuleList](ctx, c, "/v1/rules", nil)
}

// AddRule adds a rule, or returns the same one if it is there.
func (c *Client) AddRule(ctx context.Context, rule api.AddRule) (api.Rule, error) {
	return post[api.Rule](ctx, c, "/v1/rules", rule)
}

// RemoveRule removes a rule, and returns it.
func (c *Client) RemoveRule(ctx context.Context, id string) (api.Rule, error) {
	return send[api.Rule](ctx, c, http.MethodDelete, "/v1/rules/"+segment(id), nil)
}

// Sandbox says what can confine agents on the daemon's machine.
func (c *Client) Sandbox(ctx context.Context) (api.Sandbox, error) {
	return get[api.Sandbox](ctx, c, "/v1/sandbox", nil)
}
