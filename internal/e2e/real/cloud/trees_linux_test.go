package cloud

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestASubagentGetsAPodAndACloudParentsStepsShareIts(t *testing.T) {
	w := newWorld(t, "")
	w.model.Script("Lead.", model.Write("lead.txt", "uncommitted\n"))
	w.model.Script("Go far.", model.Run("cat lead.txt >far.txt && hostname >>far.txt"))
	parent := w.done(w.start("local", "Lead.").ID)
	files := gitrepo.At(t, parent.Checkouts[0].Path)

	far := must(w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Prompt: "Go far.", Host: api.HostCloud}))(t).Agent
	assert.Equal(t, "cloud", w.done(far.ID).Host)
	w.done(parent.ID)
	w.Run("merge", far.ID)
	assert.Equal(t, "uncommitted\n"+podOf(far)+"-0\n", files.Read("far.txt"))

	w.Run("move", parent.ID, "--to", "cloud")
	assert.Equal(t, podOf(parent), w.agent(far.ID).Remote.Pod, "its subagent went with it")
	w.model.Script("Take the first step.", model.Run("hostname >first.txt"))
	w.model.Script("Take the second step.", model.Run("cp first.txt second.txt"))
	must(w.c.SavePlan(w.Ctx, parent.ID, api.SavePlan{Start: true, Plan: api.PlanSpec{Steps: []api.StepSpec{
		{ID: "first", Prompt: "Take the first step."},
		{ID: "second", Prompt: "Take the second step.", After: []string{"first"}},
	}}}))(t)
	w.Until(w.c, parent.ID, func(a api.Agent) bool {
		require.NotEqual(t, api.StatusFailed, a.Status, "%+v", a.Error)
		return a.Plan != nil && a.Plan.State == api.PlanDone
	})
	w.done(parent.ID)

	w.Run("move", parent.ID, "--to", "local")
	assert.Equal(t, podOf(parent)+"-0\n", files.Read("second.txt"))
	for _, a := range must(w.c.Subagents(w.Ctx, parent.ID))(t).Agents {
		assert.Equal(t, api.HostLocal, a.Host, a.Title)
	}
}

func TestEachCandidateGetsAPodAndThePickRemovesTheOthers(t *testing.T) {
	w := newWorld(t, "")
	first, second, sign := model.NewGate(), model.NewGate(), model.Run("hostname >signed.txt")
	w.model.Script("Sign it.", sign.After(first), sign.After(second))
	task := api.StartAgent{Workspace: w.workspace, Host: api.HostCloud, Prompt: "Sign it.", Permissions: api.PermissionsAuto}
	contest := must(w.c.StartBestOf(w.Ctx, api.StartBestOf{Candidates: []string{"builtin:lab/m1", "builtin:lab/m1"}, Task: task}))(t)
	w.reach(contest.Candidates[0].Agent.ID, second) // so that each takes one of the steps
	first.Open()
	second.Open()
	winner, loser := w.done(contest.Candidates[0].Agent.ID), w.done(contest.Candidates[1].Agent.ID)
	for _, candidate := range []api.Agent{winner, loser} {
		assert.Contains(t, w.Run("diff", candidate.ID), "+"+podOf(candidate)+"-0\n")
	}

	must(w.c.Pick(w.Ctx, winner.ID))(t)
	assert.Empty(t, resources(t, podOf(loser)))
	assert.Contains(t, resources(t, podOf(winner)), "pod")
	w.Run("undo")
	assert.Equal(t, podOf(loser)+"-0\n", gitrepo.At(t, w.agent(loser.ID).Checkouts[0].Path).Read("signed.txt"))
}
