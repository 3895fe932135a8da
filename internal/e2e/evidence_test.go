package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestEvidenceFollowsTheRecordAndNotTheAgentsWord(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("web/app.js", "app\n")
	w.repo.Commit("Add the app")
	w.workOn(w.repo.Path("web"))
	agent := w.start("read app.js", "write new.js new", "run deploy", "say Deployed.")
	w.expect(agent.ID, api.StatusNeedsYou)
	must(w.c.Answer(w.Ctx, agent.ID, must(w.c.Approvals(w.Ctx, agent.ID))(t).Items[0].Number, api.DecisionDenied))(t)
	w.expect(agent.ID, api.StatusDone)
	w.send(agent.ID, "read new.js", "write later.js later", "say Later.")
	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, api.Stated{Summary: "Later.", Risks: []string{}, Turn: 2}, must(w.c.Evidence(w.Ctx, agent.ID))(t).Stated)
	must(w.c.Rewind(w.Ctx, agent.ID, api.Rewind{Turn: 1, Conversation: true}))(t)
	w.checkout(agent).Write("app.js", "by hand\n")

	e := must(w.c.Evidence(w.Ctx, agent.ID))(t)
	assert.Equal(t, []api.FileRead{{Root: w.repo.Path("web"), Path: "web/app.js"}}, e.FilesRead)
	require.Len(t, e.FilesChanged, 2)
	assert.Equal(t, "web/app.js web/new.js", e.FilesChanged[0].Path+" "+e.FilesChanged[1].Path)
	require.Len(t, e.Commands, 1)
	assert.Equal(t, api.CommandNotRun, e.Commands[0].Outcome)
	assert.Equal(t, "Deployed.", e.Stated.Summary)
	assert.Equal(t, []string{"What it read and ran in 1 rewound turn is left out."}, e.Gaps)

	// The rest of the record outlasts a worktree that is lost.
	w.checkout(agent).Remove("../.git")
	e = must(w.c.Evidence(w.Ctx, agent.ID))(t)
	assert.Len(t, e.Commands, 1)
	assert.Empty(t, e.FilesChanged)
	assert.Contains(t, e.Gaps[1], "The files that it changed are unknown.")
}

func TestAStepsEvidenceNamesTheStepsThatWaitForIt(t *testing.T) {
	w := newWorld(t)
	parent := must(w.c.StartMultitask(w.Ctx, api.StartMultitask{
		Agent: api.StartAgent{Workspace: w.workspace.ID},
		Plan: &api.PlanSpec{Steps: []api.StepSpec{
			{ID: "library", Prompt: "write a.txt a", Approval: true},
			{ID: "callers", Prompt: "say no", After: []string{"library"}},
			{ID: "docs", Prompt: "say no", After: []string{"callers"}},
		}},
	}))(t).Agent
	w.until(parent.ID, func(a api.Agent) bool { return a.Status == api.StatusNeedsYou })

	step := must(w.c.Plan(w.Ctx, parent.ID))(t).Steps[0]
	assert.Equal(t, []api.Dependant{
		{Step: "callers", Title: "callers", State: api.StepIsWaiting, Direct: true},
		{Step: "docs", Title: "docs", State: api.StepIsWaiting},
	}, must(w.c.Evidence(w.Ctx, step.Agent))(t).Dependants)
}
