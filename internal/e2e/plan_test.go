package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// planned is a world with one parent and its plan.
type planned struct {
	*world
	id    string
	files *gitrepo.Repo
}

// stepOwning is a step that owns the folder of its own name. It follows the steps in after, which spaces separate.
func stepOwning(id, after string, does ...string) api.StepSpec {
	return api.StepSpec{ID: id, Prompt: script(does...), Owns: []string{id + "/**"}, After: strings.Fields(after)}
}

func planOf(steps ...api.StepSpec) api.PlanSpec { return api.PlanSpec{Steps: steps} }

func proposal(t *testing.T, steps ...api.StepSpec) string {
	return "call propose_plan " + string(must(json.Marshal(planOf(steps...)))(t))
}

// latch is a file that a scripted agent waits for.
func latch(t *testing.T) (wait string, open func()) {
	path := filepath.Join(t.TempDir(), "open")
	return "wait " + path, func() { require.NoError(t, os.WriteFile(path, nil, 0o600)) }
}

func (w *world) commitCheck(command string) {
	w.repo.Write(".spinney/project.json", string(must(json.Marshal(map[string]any{"checks": map[string]string{"test": command}}))(w.t)))
	w.repo.Commit("Add a check")
}

func (w *world) approvedCheck(command string) {
	w.commitCheck(command)
	w.Run("trust", w.repo.Dir)
}

func (w *world) planUnder(parent api.Agent) *planned {
	return &planned{world: w, id: parent.ID, files: w.checkout(parent)}
}

func (w *world) runPlan(spec api.PlanSpec) *planned {
	w.t.Helper()
	request := api.StartMultitask{Agent: api.StartAgent{Workspace: w.workspace.ID}, Plan: &spec}
	return w.planUnder(must(w.c.StartMultitask(w.Ctx, request))(w.t).Agent)
}

func (p *planned) plan() api.Plan { return must(p.c.Plan(p.Ctx, p.id))(p.t) }

func (p *planned) untilPlan(met func(api.Plan) bool) api.Plan {
	p.t.Helper()
	cursor := must(p.c.Agent(p.Ctx, p.id))(p.t).Cursor
	plan := p.plan()
	if met(plan) {
		return plan
	}
	for event, err := range p.c.Events(p.Ctx, client.EventQuery{After: cursor, Agent: p.id, Follow: true}) {
		require.NoError(p.t, err, "the plan was last %+v", plan)
		if event.Kind != api.EventPlanUpdated {
			continue
		}
		if plan = p.plan(); met(plan) {
			break
		}
	}
	return plan
}

func stepIn(plan api.Plan, id string) api.Step {
	return plan.Steps[slices.IndexFunc(plan.Steps, func(step api.Step) bool { return step.ID == id })]
}

func (p *planned) step(id string) api.Step { return stepIn(p.plan(), id) }

// untilStep waits for a step to reach a state, or fails once the plan can go no further.
func (p *planned) untilStep(id string, state api.StepState) api.Step {
	p.t.Helper()
	plan := p.untilPlan(func(plan api.Plan) bool { return stepIn(plan, id).State == state || plan.State != api.PlanRunning })
	require.Equal(p.t, state, stepIn(plan, id).State, "%+v", plan)
	return stepIn(plan, id)
}

// rests waits until nothing more runs, and requires the plan's state and its parent's status then.
func (p *planned) rests(state api.PlanState, status api.Status) api.Plan {
	p.t.Helper()
	p.until(p.id, func(a api.Agent) bool {
		return a.Plan != nil && a.Plan.State != api.PlanRunning && a.Plan.State != api.PlanChecking
	})
	plan := p.plan()
	require.Equal(p.t, state, plan.State, "%+v", plan)
	p.expect(p.id, status)
	return plan
}

func (p *planned) answer(step string, answer api.AnswerStep) api.Step {
	p.t.Helper()
	return stepIn(must(p.c.AnswerStep(p.Ctx, p.id, step, answer))(p.t), step)
}

func (p *planned) subagent(step string) api.Agent {
	return must(p.c.Agent(p.Ctx, p.step(step).Agent))(p.t).Agent
}

func (p *planned) notices() string { return strings.Join(p.texts(p.id, api.ItemNotice), "\n") }

// requireNeverDoneEarly reads all that any client could have seen of the parent.
func (p *planned) requireNeverDoneEarly() {
	for event, err := range p.c.Events(p.Ctx, client.EventQuery{Agent: p.id}) {
		require.NoError(p.t, err)
		if a := event.Agent; a != nil && a.Plan != nil && a.Status == api.StatusDone {
			require.Equal(p.t, api.PlanDone, a.Plan.State)
		}
	}
}

func TestADiamondRunsItsMiddleStepsAtOnce(t *testing.T) {
	w := newWorld(t)
	w.approvedCheck("test -f top/file && echo ran >> report.xml")
	before := w.repo.Fingerprint()
	wait, open := latch(t)
	p := w.runPlan(planOf(
		stepOwning("bottom", "left right", "briefing", "write bottom/file 4"),
		stepOwning("left", "top", "say begun", wait, "write left/file 2", "say The left is built."),
		stepOwning("right", "top", "say begun", wait, "write right/file 3"),
		stepOwning("top", "", "write top/file 1")))

	for _, id := range []string{"left", "right"} {
		w.untilSaid(p.untilStep(id, api.StepIsWorking).Agent, "begun")
		assert.Equal(t, "1\n", w.checkout(p.subagent(id)).Read("top/file"), "it starts from the result before it")
	}
	assert.Empty(t, p.step("bottom").Agent)
	assert.Equal(t, api.StatusWaiting, must(w.c.Agent(w.Ctx, p.id))(t).Agent.Status)
	open()

	for _, step := range p.rests(api.PlanDone, api.StatusDone).Steps {
		assert.True(t, step.State == api.StepIsMerged && step.Checked && step.Files == 1, "%+v", step)
		assert.True(t, p.files.Exists(step.ID+"/file"))
		assert.Contains(t, p.notices(), `Step "`+step.ID+`" was merged: 1 file. The checks passed.`)
	}
	assert.Contains(t, p.subagent("top").Checks[0].Note, `not merged: "report.xml"`, "what a check leaves is not the step's work")
	kept := must(filepath.Glob(filepath.Join(w.Dir, "checks", p.step("top").Agent, "*", "report.xml")))(t)
	assert.Len(t, kept, 1)
	assert.NotContains(t, p.notices(), "Merged the work", "each merge is announced once")
	told := w.texts(p.step("bottom").Agent, api.ItemMessage)[0]
	assert.Contains(t, told, "The left is built.")
	assert.Contains(t, told, "bottom/**")
	parent := must(w.c.Agent(w.Ctx, p.id))(t).Agent
	assert.Equal(t, api.VerdictPassed, api.VerdictOf(parent.Checks))
	assert.Empty(t, w.texts(p.id, api.ItemMessage), "a plan that was given costs the parent no turn")
	p.requireNeverDoneEarly()
	assert.Equal(t, before, w.repo.Fingerprint())

	w.send(p.id, "briefing")
	w.expect(p.id, api.StatusDone)
	assert.Contains(t, w.lastSaid(p.id), "right/file", "the parent is given each step's evidence")
}

func TestAnOwnershipBreachGetsOneTurnAndIsThenHeldBack(t *testing.T) {
	w := newWorld(t)
	spec := planOf(
		stepOwning("greedy", "", "write greedy/file 1", "write go.sum 1", "rename README.md greedy/README.md", "write stray.txt 1"),
		stepOwning("next", "greedy", "write next/file 1"),
		stepOwning("sorry", "", "write sorry/file 1", "write oops.txt 1", "later delete oops.txt"),
		api.StepSpec{ID: "audit", ReadOnly: true, Prompt: "write notes.txt 1"})
	spec.Shared = []string{"go.sum"}
	p := w.runPlan(spec)

	plan := p.rests(api.PlanHeld, api.StatusNeedsYou)
	assert.Equal(t, api.HoldOwnership, stepIn(plan, "greedy").Hold)
	assert.Equal(t, []string{"README.md", "stray.txt"}, stepIn(plan, "greedy").Outside)
	assert.Equal(t, "It is read-only, and changed notes.txt.", stepIn(plan, "audit").Detail)
	assert.Equal(t, 2, p.subagent("greedy").Turns)
	assert.Contains(t, w.texts(stepIn(plan, "greedy").Agent, api.ItemPrompt)[1], `> "stray.txt"`)
	assert.Empty(t, stepIn(plan, "next").Agent)
	assert.Equal(t, "?? sorry/", p.files.Git("status", "--porcelain"))

	_, err := w.c.AnswerStep(w.Ctx, p.id, "greedy", api.AnswerStep{Action: api.StepApprove})
	requireCode(t, api.CodeRefused, err)
	_, err = w.c.AnswerStep(w.Ctx, p.id, "greedy", api.AnswerStep{Action: api.StepAllow, Paths: []string{"other"}})
	requireCode(t, api.CodeInvalid, err)
	assert.Equal(t, api.StepIsHeld, p.answer("greedy", api.AnswerStep{Action: api.StepAllow, Paths: []string{"stray.txt"}}).State)
	p.answer("greedy", api.AnswerStep{Action: api.StepAllow})
	p.untilStep("next", api.StepIsMerged)
	assert.True(t, p.files.Exists("stray.txt") && p.files.Exists("go.sum"))

	p.rests(api.PlanHeld, api.StatusNeedsYou)
	w.send(p.step("audit").Agent, "delete notes.txt")
	p.untilPlan(func(plan api.Plan) bool { return plan.State == api.PlanDone })
	assert.False(t, p.files.Exists("notes.txt"))
	p.requireNeverDoneEarly()
}

func TestConflictsAndFailedChecksGoBackToTheStepThatCausedThem(t *testing.T) {
	w := newWorld(t)
	w.approvedCheck("if test -f first/a && test -f breaks/b; then echo a and b clash; exit 1; fi")
	wait, open := latch(t)
	spec := planOf(
		stepOwning("first", "", "write first/a 1", "write lock first"),
		stepOwning("breaks", "", wait, "write breaks/b 1", "later rename breaks/b breaks/c"),
		stepOwning("clashes", "", wait, "write lock second", "later write lock both"))
	spec.Shared = []string{"lock"}
	p := w.runPlan(spec)
	p.untilStep("first", api.StepIsMerged)
	open()

	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, 1, p.subagent("first").Turns)
	assert.Contains(t, w.texts(p.step("breaks").Agent, api.ItemPrompt)[1], "a and b clash")
	assert.Contains(t, w.texts(p.step("clashes").Agent, api.ItemPrompt)[1], "conflict")
	assert.Equal(t, "both\n", p.files.Read("lock"))
	assert.True(t, p.files.Exists("breaks/c") && !p.files.Exists("breaks/b"))
}

func TestChecksThatKeepFailingNeedTheUser(t *testing.T) {
	w := newWorld(t)
	w.commitCheck("! test -f bad/file")
	p := w.runPlan(planOf(stepOwning("bad", "", "write bad/file 1")))
	assert.Contains(t, p.rests(api.PlanHeld, api.StatusNeedsYou).Steps[0].Detail, "wait for your approval")
	assert.Equal(t, 1, p.subagent("bad").Turns)

	w.Run("trust", w.repo.Dir)
	p.untilPlan(func(plan api.Plan) bool {
		return plan.State == api.PlanHeld && strings.Contains(plan.Steps[0].Detail, "The check test failed")
	})
	assert.Equal(t, 3, p.subagent("bad").Turns)
	assert.False(t, p.files.Exists("bad/file"))

	failedRun := p.subagent("bad").Checks[0].ID
	p.answer("bad", api.AnswerStep{Action: api.StepRetry})
	p.rests(api.PlanHeld, api.StatusNeedsYou)
	assert.NotEqual(t, failedRun, p.subagent("bad").Checks[0].ID, "a retry does not trust a result that may have been a fluke")

	assert.False(t, p.answer("bad", api.AnswerStep{Action: api.StepApprove}).Checked)
	assert.Contains(t, p.rests(api.PlanFailed, api.StatusFailed).Detail, "The check test failed")
	assert.Len(t, w.texts(p.id, api.ItemPrompt), 2, "the parent had one turn to fix the whole")

	w.send(p.id, "delete bad/file")
	p.untilPlan(func(plan api.Plan) bool { return plan.State == api.PlanDone })
	w.expect(p.id, api.StatusDone)
	p.requireNeverDoneEarly()
}

func TestAPlanCanDeferItsChecksAndWaitForApproval(t *testing.T) {
	w := newWorld(t)
	w.approvedCheck("! test -f lib/new || test -f caller/new")
	spec := planOf(stepOwning("lib", "", "write lib/new 1"), stepOwning("caller", "lib", "write caller/new 1"))
	spec.DeferChecks, spec.Steps[0].Approval = true, true
	p := w.runPlan(spec)
	assert.Equal(t, api.HoldApproval, p.rests(api.PlanHeld, api.StatusNeedsYou).Steps[0].Hold)
	assert.False(t, p.files.Exists("lib/new"))

	assert.Equal(t, api.StepIsWaiting, p.answer("lib", api.AnswerStep{Action: api.StepRetry, Message: "write lib/new 2"}).State)
	assert.Equal(t, api.HoldApproval, p.rests(api.PlanHeld, api.StatusNeedsYou).Steps[0].Hold)
	p.answer("lib", api.AnswerStep{Action: api.StepApprove})
	assert.Equal(t, "2 steps merged, and the checks pass.", p.rests(api.PlanDone, api.StatusDone).Detail)
	assert.Equal(t, "2\n", p.files.Read("lib/new"))
	assert.Empty(t, p.subagent("lib").Checks)

	w.Run("undo")
	p.untilPlan(func(plan api.Plan) bool { return plan.State == api.PlanFailed })
	assert.Contains(t, p.step("caller").Detail, "Its merge was undone")
	p.answer("caller", api.AnswerStep{Action: api.StepRetry})
	p.rests(api.PlanDone, api.StatusDone)
	assert.True(t, p.files.Exists("caller/new"))
}

func TestAFailedStepHoldsBackOnlyItsDependants(t *testing.T) {
	w := newWorld(t)
	p := w.runPlan(planOf(
		stepOwning("flaky", "", "later write flaky/file 1", "say begun", "fail the line dropped"),
		stepOwning("doomed", "", "write doomed/file 1", "fail no way"),
		stepOwning("fine", "", "write fine/file 1"),
		stepOwning("last", "flaky doomed", "say done")))
	plan := p.rests(api.PlanFailed, api.StatusFailed)
	assert.Equal(t, `Steps "flaky" and "doomed" failed.`, plan.Detail)
	assert.Contains(t, stepIn(plan, "doomed").Detail, "no way")
	assert.Equal(t, api.StepIsMerged, stepIn(plan, "fine").State)
	assert.Empty(t, stepIn(plan, "last").Agent)
	assert.Contains(t, p.notices(), `Step "doomed" failed`)

	edit := api.SavePlan{Plan: plan.Spec(), Revision: plan.Revision}
	edit.Plan.Steps[2].Prompt = "say otherwise"
	assert.Equal(t, []string{"fine"}, must(w.c.ValidatePlan(w.Ctx, p.id, edit))(t).Problems[0].Steps)
	edit.Plan = plan.Spec()
	edit.Plan.Steps[3].Prompt = "write last/file 1"
	must(w.c.SavePlan(w.Ctx, p.id, edit))(t)
	_, err := w.c.SavePlan(w.Ctx, p.id, edit)
	requireCode(t, api.CodeChangedMeanwhile, err)

	p.answer("doomed", api.AnswerStep{Action: api.StepRetry, Fresh: true})
	assert.NotEqual(t, stepIn(plan, "doomed").Agent, stepIn(p.rests(api.PlanFailed, api.StatusFailed), "doomed").Agent)
	p.answer("doomed", api.AnswerStep{Action: api.StepSkip})
	p.answer("flaky", api.AnswerStep{Action: api.StepRetry})
	assert.Equal(t, "3 steps merged, 1 skipped.", p.rests(api.PlanDone, api.StatusDone).Detail)
	assert.Equal(t, stepIn(plan, "flaky").Agent, p.step("flaky").Agent)
	assert.Equal(t, "?? fine/\n?? flaky/\n?? last/", p.files.Git("status", "--porcelain"))
	_, err = w.c.AnswerStep(w.Ctx, p.id, "doomed", api.AnswerStep{Action: api.StepRetry})
	requireCode(t, api.CodeRefused, err)
	p.requireNeverDoneEarly()
}

func TestAPlanIsPausedStoppedAndCarriedOnWithItsParent(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxSubagents"], settings["maxWorkingAgents"] = 1, 1
	w.WriteSettings(settings)
	wait, open := latch(t)
	p := w.runPlan(planOf(
		stepOwning("slow", "", "write slow/file 1", "later "+wait, "later "+wait, "later "+wait, "say begun", wait),
		stepOwning("other", "", "write other/file 1")))
	slow := p.untilStep("slow", api.StepIsWorking).Agent
	w.untilSaid(slow, "begun")
	working := func() { w.until(slow, func(a api.Agent) bool { return a.Status == api.StatusWorking }) }
	p.untilPlan(func(plan api.Plan) bool { return strings.Contains(plan.Steps[1].Detail, "waits for room") })

	must(w.c.PauseAll(w.Ctx))(t)
	assert.NotNil(t, p.subagent("slow").Pause)
	must(w.c.ContinueAll(w.Ctx))(t)
	working()

	for _, stop := range [][]string{{"stop", p.id}, {"plan", "stop", p.id}} {
		w.Run(stop...)
		assert.Equal(t, api.StepIsWaiting, p.rests(api.PlanStopped, api.StatusStopped).Steps[0].State)
		assert.Equal(t, api.StatusStopped, p.subagent("slow").Status)
		assert.Empty(t, p.step("other").Agent)
		must(w.c.Continue(w.Ctx, p.id))(t)
		working()
	}
	open()
	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, slow, p.step("slow").Agent)
	assert.Equal(t, "?? other/\n?? slow/", p.files.Git("status", "--porcelain"))
	assert.NotContains(t, p.notices(), "failed")
}
