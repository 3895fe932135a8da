package evidence

import (
	"cmp"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// Dependants lists the steps that follow an agent's step, directly or through others, in the plan's order.
func Dependants(plan api.Plan, agentID string) []api.Dependant {
	dependants := []api.Dependant{}
	at := slices.IndexFunc(plan.Steps, func(step api.Step) bool { return step.Agent == agentID })
	if at < 0 {
		return dependants
	}
	own := plan.Steps[at].ID
	follows := map[string]bool{}
	for next := []string{own}; len(next) > 0; next = next[1:] {
		for _, step := range plan.Steps {
			if !follows[step.ID] && slices.Contains(step.After, next[0]) {
				follows[step.ID], next = true, append(next, step.ID)
			}
		}
	}
	for _, step := range plan.Steps {
		if follows[step.ID] {
			dependants = append(dependants, api.Dependant{
				Step: step.ID, Title: cmp.Or(step.Title, step.ID), State: step.State, Agent: step.Agent, Direct: slices.Contains(step.After, own),
			})
		}
	}
	return dependants
}
