package server

import (
	"context"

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
	route(s, operation("GET /v1/agents/{id}/approvals", "listApprovals", "List the open approvals"),
		func(ctx context.Context, in *AgentRef) (api.ItemList, error) {
			return s.listOpen(ctx, in.ID, api.ItemApproval)
		})
	route(s, operation("POST /v1/agents/{id}/approvals/{number}", "answerApproval", "Approve or deny"),
		func(ctx context.Context, in *answerRequest) (api.AgentState, error) {
			return s.Agents.Answer(ctx, in.ID, in.Number, in.Body)
		})
	route(s, operation("GET /v1/approvals", "listAllApprovals", "List every agent's open approvals, with identical ones together"),
		func(ctx context.Context, _ *none) (api.ApprovalGroups, error) { return s.Agents.OpenApprovals(ctx) })
	route(s, operation("POST /v1/approvals", "answerApprovals", "Approve or deny several at once"),
		func(ctx context.Context, in *body[api.AnswerApprovals]) (api.AnsweredApprovals, error) {
			return s.Agents.AnswerAll(ctx, in.Body)
		})
	route(s, operation("GET /v1/rules", "listRules", "List your rules"),
		func(ctx context.Context, _ *none) (api.RuleList, error) {
			rules, err := store.Get(ctx, s.Store, (*store.Tx).Rules)
			return api.RuleList{Rules: rules}, err
		})
	route(s, operation("POST /v1/rules", "addRule", "Add a rule"),
		func(ctx context.Context, in *body[api.AddRule]) (api.Rule, error) {
			return s.Agents.AddRule(ctx, in.Body)
		})
	route(s, operation("DELETE /v1/rules/{id}", "removeRule", "Remove a rule"),
		func(ctx context.Context, in *ruleRef) (api.Rule, error) { return s.Agents.RemoveRule(ctx, in.ID) })
	route(s, operation("GET /v1/sandbox", "getSandbox", "Say what can confine agents on this machine"),
		func(context.Context, *none) (api.Sandbox, error) { return s.Agents.Sandbox(), nil })
}
