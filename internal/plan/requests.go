package plan

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

var errUnwritten = api.Errorf(api.CodeInternal, "UNWRITTEN")

// Guide tells a model how to write a plan.
const Guide = "UNWRITTEN"

func (*Scheduler) Propose(context.Context, string, api.PlanSpec) (string, error) {
	return "", errUnwritten
}
func (*Scheduler) StartParent(context.Context, api.StartMultitask) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}
func (*Scheduler) Multitask(context.Context, string, api.Multitask) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}
func (*Scheduler) MultitaskQueue(context.Context, string, api.MultitaskQueue) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}
func (*Scheduler) BuildInParallel(context.Context, string, api.BuildInParallel) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}
func (*Scheduler) Delete(context.Context, string) (api.AgentState, error) {
	return api.AgentState{}, errUnwritten
}
func (*Scheduler) Get(context.Context, string) (api.Plan, error)   { return api.Plan{}, errUnwritten }
func (*Scheduler) Start(context.Context, string) (api.Plan, error) { return api.Plan{}, errUnwritten }
func (*Scheduler) Stop(context.Context, string) (api.Plan, error)  { return api.Plan{}, errUnwritten }
func (*Scheduler) Save(context.Context, string, api.SavePlan) (api.Plan, error) {
	return api.Plan{}, errUnwritten
}
func (*Scheduler) Validate(context.Context, string, api.SavePlan) (api.PlanProblems, error) {
	return api.PlanProblems{}, errUnwritten
}
func (*Scheduler) AnswerStep(context.Context, string, string, api.AnswerStep) (api.Plan, error) {
	return api.Plan{}, errUnwritten
}
