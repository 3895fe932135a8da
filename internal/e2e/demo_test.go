package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestTheParallelDemoRunsAPlanAContestAndAClash(t *testing.T) {
	w := newWorld(t)
	var printed struct{ Parallel api.Demo }
	require.NoError(t, json.Unmarshal([]byte(w.Run("demo", "--print", "--json")), &printed))
	demo := must(w.c.ParallelDemo(w.Ctx))(t)
	require.Equal(t, printed.Parallel.Workspace.ID, demo.Workspace.ID, "the one under way")
	require.Len(t, demo.Agents, 6)
	parent, candidates, clashing := demo.Agents[0], demo.Agents[1:4], demo.Agents[4:]

	for _, candidate := range candidates {
		checked := w.until(candidate.ID, func(a api.Agent) bool {
			return a.Status == api.StatusDone && len(a.Checks) > 0 && api.VerdictOf(a.Checks) != api.VerdictPending
		})
		assert.Equal(t, checked.Model != "hasty", api.VerdictOf(checked.Checks).Clear(), checked.Model)
	}
	w.until(clashing[0].ID, func(a api.Agent) bool {
		return slices.ContainsFunc(a.Clashes, func(c api.Clash) bool { return c.With == clashing[1].ID })
	})

	w.until(parent.ID, func(a api.Agent) bool { return a.Plan.State == api.PlanHeld })
	must(w.c.AnswerStep(w.Ctx, parent.ID, "tests", api.AnswerStep{Action: api.StepApprove}))(t)
	done := w.until(parent.ID, func(a api.Agent) bool { return a.Plan.State == api.PlanDone })
	assert.Contains(t, w.checkout(done).Read("api/checkout.go"), "discount.Apply")
	for _, step := range must(w.c.Plan(w.Ctx, parent.ID))(t).Steps {
		assert.True(t, step.Checked, step.ID)
	}
}
