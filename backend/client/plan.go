package client

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

func planPath(id string) string { return agentPath(id) + "/plan" }

// StartMultitask starts an agent whose work is split across subagents.
func (c *Client) StartMultitask(ctx context.Context, request api.StartMultitask) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, "/v1/multitask", request)
}

// Multitask asks an agent to split a request across subagents.
func (c *Client) Multitask(ctx context.Context, id string, request api.Multitask) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/multitask", request)
}

// MultitaskQueue turns queued messages into steps that start at once.
func (c *Client) MultitaskQueue(ctx context.Context, id string, request api.MultitaskQueue) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, agentPath(id)+"/multitask/queue", request)
}

// BuildInParallel asks an agent to turn the plan that it wrote in prose into a draft.
func (c *Client) BuildInParallel(ctx context.Context, id string, request api.BuildInParallel) (api.AgentState, error) {
	return post[api.AgentState](ctx, c, planPath(id)+"/build", request)
}

// Plan reads an agent's plan.
func (c *Client) Plan(ctx context.Context, id string) (api.Plan, error) {
	return get[api.Plan](ctx, c, planPath(id), nil)
}

// ValidatePlan lists the problems that SavePlan would refuse, and saves nothing.
func (c *Client) ValidatePlan(ctx context.Context, id string, request api.SavePlan) (api.PlanProblems, error) {
	return post[api.PlanProblems](ctx, c, planPath(id)+"/validate", request)
}

// SavePlan edits an agent's plan, or gives it a new one.
func (c *Client) SavePlan(ctx context.Context, id string, request api.SavePlan) (api.Plan, error) {
	return post[api.Plan](ctx, c, planPath(id), request)
}

// DeletePlan removes a plan that is not running. What was merged stays.
func (c *Client) DeletePlan(ctx context.Context, id string) (api.AgentState, error) {
	return send[api.AgentState](ctx, c, http.MethodDelete, planPath(id), nil)
}

// StartPlan starts a draft, carries on a stopped plan, or runs its deferred checks again.
func (c *Client) StartPlan(ctx context.Context, id string) (api.Plan, error) {
	return post[api.Plan](ctx, c, planPath(id)+"/start", nil)
}

// StopPlan stops a plan and its steps.
func (c *Client) StopPlan(ctx context.Context, id string) (api.Plan, error) {
	return post[api.Plan](ctx, c, planPath(id)+"/stop", nil)
}

// AnswerStep retries, skips or approves a step, or allows it paths that it does not own.
func (c *Client) AnswerStep(ctx context.Context, id, step string, answer api.AnswerStep) (api.Plan, error) {
	return post[api.Plan](ctx, c, planPath(id)+"/steps/"+segment(step), answer)
}
