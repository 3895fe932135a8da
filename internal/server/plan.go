package server

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

type stepAnswer struct {
	AgentRef
	Step string `path:"step"`
	Body api.AnswerStep
}

func (s *server) planRoutes() {
	route(s, operation("POST /v1/multitask", "startMultitask", "Start an agent whose work is split across subagents"),
		func(ctx context.Context, in *body[api.StartMultitask]) (api.AgentState, error) {
			return s.Plans.StartParent(ctx, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/multitask", "multitask", "Ask an agent to split a request across subagents"),
		func(ctx context.Context, in *agentBody[api.Multitask]) (api.AgentState, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Plans.Multitask(ctx, parent.ID, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/multitask/queue", "multitaskQueue", "Turn queued messages into steps that start at once"),
		func(ctx context.Context, in *agentBody[api.MultitaskQueue]) (api.AgentState, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Plans.MultitaskQueue(ctx, parent.ID, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/plan/build", "buildInParallel", "Ask an agent to turn its written plan into a draft"),
		func(ctx context.Context, in *agentBody[api.BuildInParallel]) (api.AgentState, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.AgentState{}, err
			}
			return s.Plans.BuildInParallel(ctx, parent.ID, in.Body)
		})
	route(s, operation("GET /v1/agents/{id}/plan", "getPlan", "Read an agent's plan"),
		func(ctx context.Context, in *AgentRef) (api.Plan, error) { return s.Spreader.Plan(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/plan/validate", "validatePlan", "List a plan's problems, and save nothing"),
		func(ctx context.Context, in *agentBody[api.SavePlan]) (api.PlanProblems, error) {
			return s.Spreader.ValidatePlan(ctx, in.ID, in.Body)
		})
	route(s, operation("POST /v1/agents/{id}/plan", "savePlan", "Edit an agent's plan, or give it a new one"),
		func(ctx context.Context, in *agentBody[api.SavePlan]) (api.Plan, error) {
			parent, err := s.parentAnywhere(ctx, in.ID)
			if err != nil {
				return api.Plan{}, err
			}
			return s.Spreader.SavePlan(ctx, parent, in.Body)
		})
	route(s, operation("DELETE /v1/agents/{id}/plan", "deletePlan", "Remove a plan that is not running. What was merged stays"),
		func(ctx context.Context, in *AgentRef) (api.AgentState, error) { return s.Plans.Delete(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/plan/start", "startPlan", "Start a draft, carry on a stopped plan, or run its deferred checks again"),
		func(ctx context.Context, in *AgentRef) (api.Plan, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.Plan{}, err
			}
			return s.Plans.Start(ctx, parent.ID)
		})
	route(s, operation("POST /v1/agents/{id}/plan/stop", "stopPlan", "Stop a plan and its steps"),
		func(ctx context.Context, in *AgentRef) (api.Plan, error) { return s.Plans.Stop(ctx, in.ID) })
	route(s, operation("POST /v1/agents/{id}/plan/steps/{step}", "answerStep", "Retry, skip or approve a step, or allow it a path"),
		func(ctx context.Context, in *stepAnswer) (api.Plan, error) {
			parent, err := s.trustedAgent(ctx, in.ID)
			if err != nil {
				return api.Plan{}, err
			}
			return s.Plans.AnswerStep(ctx, parent.ID, in.Step, in.Body)
		})
}
