package server

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

type answerRequest struct {
	ItemRef
	Body api.AnswerApproval
}

type ruleRef struct {
	ID string `path:"id"`
}

func (s *server) approvalRoutes() {
	route(s, operation("GET /v1/agents/{id}/approvals", "listApprovals", "List the open approvals"), s.listApprovals)
	route(s, operation("POST /v1/agents/{id}/approvals/{number}", "answerApproval", "Approve or deny"),
		func(ctx context.Context, in *answerRequest) (api.AgentState, error) {
			return s.Agents.Answer(ctx, in.ID, in.Number, in.Body.Decision)
		})
	route(s, operation("GET /v1/approvals", "listAllApprovals", "List every agent's open approvals, with identical ones together"), unbuilt[none, api.ApprovalGroups])
	route(s, operation("POST /v1/approvals", "answerApprovals", "Approve or deny several at once"), unbuilt[body[api.AnswerApprovals], api.AnsweredApprovals])
	route(s, operation("GET /v1/rules", "listRules", "List your rules"), unbuilt[none, api.RuleList])
	route(s, operation("POST /v1/rules", "addRule", "Add a rule"), unbuilt[body[api.AddRule], api.Rule])
	route(s, operation("DELETE /v1/rules/{id}", "removeRule", "Remove a rule"), unbuilt[ruleRef, api.Rule])
	route(s, operation("GET /v1/sandbox", "getSandbox", "Say what can confine agents on this machine"), unbuilt[none, api.Sandbox])
}

func (s *server) listApprovals(ctx context.Context, in *AgentRef) (api.ItemList, error) {
	return s.readItems(ctx, in.ID, func(tx *store.Tx, id string) ([]api.Item, error) {
		items, err := tx.UnsettledItems(id)
		return slices.DeleteFunc(items, func(item api.Item) bool { return item.Kind != api.ItemApproval }), err
	})
}
