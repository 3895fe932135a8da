//go:build unix

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func onHost(host string, step api.StepSpec) api.StepSpec {
	step.Host = host
	return step
}

func delegateTo(host, title string, steps ...string) string {
	return ownTool("start_subagent", api.StartSubagent{Title: title, Host: host, Prompt: script(steps...)})
}

func messageTo(to, text string) string {
	return ownTool("message_agent", toolArguments{"to": to, "text": text})
}

func (w *world) untilWorkingOn(id, host string) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool {
		require.NotEqual(w.t, api.StatusFailed, a.Status, "%+v", a.Error)
		return a.Host == host && a.Moving == nil && a.Status == api.StatusWorking
	})
}

// pauseAndContinue requires that both reach a subagent which is at work on another host than its parent.
func (w *world) pauseAndContinue(parentID, id string, h *sshHost) {
	t := w.t
	t.Helper()
	must(w.c.Pause(w.Ctx, parentID))(t)
	paused := must(h.client().Agent(w.Ctx, id))(t).Agent
	require.Equal(t, &api.Pause{Reason: api.PauseUser}, paused.Pause)
	must(w.c.Continue(w.Ctx, parentID))(t)
	w.until(id, func(a api.Agent) bool {
		return a.Host == h.Name && a.Turns == paused.Turns+1 && a.Status == api.StatusWorking
	})
	w.until(parentID, func(a api.Agent) bool { return a.Pause == nil && a.Status.Busy() })
}

// ranOn says, for each time that an agent ran the step cwd, whether that was on a host.
func (w *world) ranOn(id string, h *sshHost) (there []bool) {
	for _, said := range w.texts(id, api.ItemMessage) {
		if strings.HasPrefix(said, "/") {
			there = append(there, strings.HasPrefix(said, h.Dir))
		}
	}
	return there
}

func TestAPlanRunsStepsOnAHostAndWaitsWhileThatIsOutOfReach(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	w.approvedCheck("test ! -f far/broken")
	_, err := w.c.StartMultitask(w.Ctx, api.StartMultitask{Agent: api.StartAgent{Workspace: w.workspace.ID}, Plan: new(planOf(onHost("nowhere", stepOwning("far", "", "cwd"))))})
	assert.Regexp(t, `"far" cannot start.*nowhere`, requireCode(t, api.CodeInvalid, err).Message)

	wait, open := latch(t)
	near, openNear := latch(t)
	p := w.runPlan(planOf(
		onHost("box", stepOwning("far", "", "cwd", "write far/a.txt far", "write far/broken yes", "later delete far/broken", wait)),
		stepOwning("near", "", "write near/a.txt near", near),
		onHost("box", stepOwning("last", "far near", "cwd", "read near/a.txt", "write last/a.txt last")),
	))
	far := w.untilWorkingOn(p.untilStep("far", api.StepIsWorking).Agent, "box")
	w.until(far.ID, func(a api.Agent) bool { return a.Checkouts[0].Changes.Files == 2 })

	h.Cut()
	w.until(far.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	open()
	openNear()
	w.Expect(h.client(), far.ID, api.StatusDone)
	p.untilStep("near", api.StepIsMerged)
	assert.Equal(t, api.StepIsWorking, p.step("far").State, "its result has not been heard of")

	h.Mend()
	plan := p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "far\nnear\nlast\n", p.files.Read("far/a.txt")+p.files.Read("near/a.txt")+p.files.Read("last/a.txt"))
	assert.False(t, p.files.Exists("far/broken"), "it was sent back over the checks, which ran on its host")
	assert.True(t, stepIn(plan, "far").Checked)
	last := p.subagent("last")
	assert.Equal(t, "box", last.Host)
	assert.Equal(t, []bool{true}, w.ranOn(last.ID, h))
	assert.Equal(t, "near\n", w.items(last.ID, api.ItemTool)[0].Tool.Output, "it starts from what was merged here")
	p.requireNeverDoneEarly()
}

func TestSubagentsOnAHostStayInTheirFamilyAndWithinItsLimits(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	parent := w.finish(delegateTo("box", "Unasked", "cwd"), proposal(t, onHost("box", stepOwning("a", "", "cwd"))),
		ownTool("update_tasks", api.UpdateTasks{Changes: []api.TaskChange{{Text: "Go far"}}}))
	assert.Contains(t, w.outcomesOf(parent.ID, "start_subagent")[0], "failed: The user has not allowed")
	assert.Contains(t, w.outcomesOf(parent.ID, "propose_plan")[0], "has not allowed")
	_, err := w.c.AllowSubagentHosts(w.Ctx, parent.ID, "nowhere")
	requireCode(t, api.CodeInvalid, err)
	assert.Equal(t, "box\n", w.Run("subagent", "hosts", parent.ID, "box"))

	w.send(parent.ID, delegate("Near", "say Ready"), delegateTo("box", "Far", "cwd", "write far.txt far", "call list_subagents",
		ownTool("update_tasks", api.UpdateTasks{Changes: []api.TaskChange{{ID: 1, Status: api.TaskInProgress}}}),
		messageTo("Near", "Mind the gap"), messageTo("Nobody", "Hello"),
		delegate("Deeper", delegate("Too deep", "cwd")), "call wait_for_subagents"))
	far, near := w.subagentTitled(parent.ID, "Far"), w.subagentTitled(parent.ID, "Near")
	w.until(parent.ID, func(a api.Agent) bool { return a.Status == api.StatusDone && a.Turns > 2 })
	assert.Contains(t, strings.Join(w.texts(parent.ID, api.ItemPrompt), "\n"), `added "far.txt"`)
	assert.Equal(t, []bool{true}, w.ranOn(far.ID, h))
	assert.Regexp(t, `Your parent is `+parent.ID+`, and you have 1 sibling.\n- "Near"`, w.outcomesOf(far.ID, "list_subagents")[0])
	assert.Equal(t, far.ID, must(w.c.Tasks(w.Ctx, parent.ID))(t).Tasks[0].Owner)
	assert.Contains(t, strings.Join(slices.Concat(w.texts(near.ID, api.ItemNotice), w.texts(near.ID, api.ItemPrompt)), "\n"), "Mind the gap")
	assert.Contains(t, w.outcomesOf(far.ID, "message_agent")[1], "failed: You have no subagent or sibling")
	assert.Contains(t, w.outcomesOf(w.subagentTitled(far.ID, "Deeper").ID, "start_subagent")[0], "at most 2 levels")

	w.send(parent.ID, aboutSubagent("merge_subagent", "Far"))
	assert.Equal(t, "far\n", w.checkout(w.expect(parent.ID, api.StatusDone)).Read("far.txt"))

	// Out of reach, it spends its share and no more. What is left of the budget then lets it carry on.
	must(w.c.UpdateAgent(w.Ctx, parent.ID, api.UpdateAgent{Budget: &api.Budget{USD: 10}}))(t)
	wait, open := latch(t)
	spender := must(w.c.StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Host: "box", Prompt: script("later wait", "later wait", wait, "cost 6", "wait")}))(t).Agent
	w.untilWorkingOn(spender.ID, "box")
	h.Cut()
	w.until(spender.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	open()
	paused := w.Until(h.client(), spender.ID, func(a api.Agent) bool { return a.Pause != nil })
	assert.Equal(t, parent.ID, paused.Pause.BudgetOf)
	assert.Contains(t, paused.Error.Message, "its share")
	h.Mend()
	w.until(spender.ID, func(a api.Agent) bool { return a.Turns == 2 && a.Status == api.StatusWorking })
	w.until(parent.ID, func(a api.Agent) bool { return a.TreeUsage().Dollars() == 6 })
	w.pauseAndContinue(parent.ID, spender.ID, h)

	must(w.c.UpdateAgent(w.Ctx, parent.ID, api.UpdateAgent{Permissions: new(api.PermissionsReadOnly)}))(t)
	w.Until(h.client(), spender.ID, func(a api.Agent) bool { return a.Permissions == api.PermissionsReadOnly })
	must(w.c.Stop(w.Ctx, parent.ID))(t)
	assert.True(t, w.expect(spender.ID, api.StatusStopped).Subagent.StoppedWithParent)
}

func TestAParentOnAHostSendsWorkToOthersAndGetsItBack(t *testing.T) {
	w := newWorld(t)
	box, other := w.addSSHHost("box"), w.addSSHHost("other")
	wait, open := latch(t)
	spec := planOf(
		stepOwning("beside", "", "cwd", "write beside/a.txt beside"),
		onHost("local", stepOwning("home", "", "cwd", "write home/a.txt home", ownTool("update_tasks", api.UpdateTasks{Changes: []api.TaskChange{{Text: "From home"}}}))),
		onHost("other", stepOwning("there", "", "cwd", "write there/a.txt there", "write there/broken yes", wait)),
	)
	spec.Steps[2].Approval = true
	parent := must(w.c.StartMultitask(w.Ctx, api.StartMultitask{Agent: api.StartAgent{Workspace: w.workspace.ID, Host: "box"}, Plan: &spec}))(t).Agent
	p := w.planUnder(parent)
	there := w.untilWorkingOn(w.subagentTitled(parent.ID, "there").ID, "other")
	p.untilStep("home", api.StepIsMerged)
	p.untilStep("beside", api.StepIsMerged)
	w.until(there.ID, func(a api.Agent) bool { return a.Checkouts[0].Changes.Files == 2 })
	assert.Equal(t, "From home", must(w.c.Tasks(w.Ctx, there.ID))(t).Tasks[0].Text)

	box.Cut()
	w.until(parent.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkUnreachable })
	assert.Len(t, p.plan().Steps, 3, "the plan can be read offline")
	open()
	assert.Equal(t, "other", w.expect(there.ID, api.StatusDone).Host)
	box.Mend()
	p.untilStep("there", api.StepIsHeld)
	p.answer("there", api.AnswerStep{Action: api.StepRetry, Message: script("cwd", "read home/a.txt", "delete there/broken")})
	w.until(there.ID, func(a api.Agent) bool { return a.Turns == 2 })
	p.untilStep("there", api.StepIsHeld)
	p.answer("there", api.AnswerStep{Action: api.StepApprove})
	p.rests(api.PlanDone, api.StatusDone)

	assert.Equal(t, []bool{true}, w.ranOn(p.step("beside").Agent, box))
	assert.Equal(t, []bool{false}, w.ranOn(p.step("home").Agent, box))
	assert.Equal(t, []bool{true, true}, w.ranOn(there.ID, other), "a later turn runs on its host too")
	patch := w.Run("diff", parent.ID)
	for _, line := range []string{"+beside\n", "+home\n", "+there\n"} {
		assert.Contains(t, patch, line)
	}
	assert.NotContains(t, patch, "broken")

	// The host's word is not enough: this goes to its daemon directly.
	must(w.c.AllowSubagentHosts(w.Ctx, parent.ID, "other"))(t)
	must(box.client().StartSubagent(w.Ctx, parent.ID, api.StartSubagent{Title: "Unasked", Prompt: "cwd", Host: "local"}))(t)
	unasked := w.expect(w.subagentTitled(parent.ID, "Unasked").ID, api.StatusFailed)
	assert.Equal(t, api.CodeForbidden, unasked.Error.Code)
	assert.Empty(t, w.ranOn(unasked.ID, box))

	w.expect(parent.ID, api.StatusDone)
	w.send(parent.ID, delegateTo("other", "Endless", "later wait", "say begun", "wait"))
	endless := w.untilWorkingOn(w.subagentTitled(parent.ID, "Endless").ID, "other")
	w.untilSaid(endless.ID, "begun")
	w.untilOverseeing(parent.ID)
	w.pauseAndContinue(parent.ID, endless.ID, other)
	w.send(parent.ID, aboutSubagent("stop_subagent", "Endless"))
	w.until(endless.ID, func(a api.Agent) bool { return a.Host == "box" && a.Moving == nil && a.Status == api.StatusStopped })
	w.until(parent.ID, func(a api.Agent) bool { return a.Status == api.StatusDone })
	assert.Contains(t, p.notices(), "“Endless” was stopped")
}

func TestAPlanRunsOnlyWhereItWasSentAndMovesWithItsParent(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	h.Cut()
	wait, open := latch(t)
	spec := planOf(stepOwning("first", "", "write first/a.txt first", wait), stepOwning("second", "first", "cwd", "write second/a.txt second"))
	request := api.StartMultitask{Agent: api.StartAgent{Workspace: w.workspace.ID, Host: "box"}, Plan: &spec}
	p := w.planUnder(must(w.c.StartMultitask(w.Ctx, request))(t).Agent)
	w.until(p.id, func(a api.Agent) bool { return a.MoveError != nil && a.Plan.State == api.PlanStopped })
	assert.Empty(t, p.step("first").Agent)

	// A host that has never worked is not waited for.
	refused := must(w.c.StartSubagent(w.Ctx, p.id, api.StartSubagent{Prompt: "cwd", Host: "box"}))(t).Agent
	assert.Equal(t, api.CodeHostUnreachable, w.expect(refused.ID, api.StatusFailed).Error.Code)
	h.Mend()
	must(w.c.Continue(w.Ctx, refused.ID))(t)
	w.until(refused.ID, func(a api.Agent) bool { return a.Status == api.StatusDone && a.Moving == nil })
	assert.Equal(t, []bool{true}, w.ranOn(refused.ID, h))

	must(w.c.StartPlan(w.Ctx, p.id))(t)
	first := p.untilStep("first", api.StepIsWorking).Agent
	w.until(first, func(a api.Agent) bool { return a.Status == api.StatusWorking && a.Checkouts[0].Changes.Files == 1 })
	must(w.c.Move(w.Ctx, p.id, api.Move{To: "box", Permissions: api.PermissionsAuto}))(t)
	open()
	p.untilStep("second", api.StepIsMerged)
	visitor := must(w.c.StartSubagent(w.Ctx, p.id, api.StartSubagent{Prompt: "wait", Host: "local"}))(t).Agent
	assert.Equal(t, api.PermissionsEdits, w.untilWorkingOn(visitor.ID, "local").Permissions, "its parent was given more only for the host")
	must(w.c.Stop(w.Ctx, visitor.ID))(t)
	w.until(visitor.ID, func(a api.Agent) bool { return a.Host == "box" && a.Moving == nil })
	w.moveTo(p.id, "local")
	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "first\nsecond\n", p.files.Read("first/a.txt")+p.files.Read("second/a.txt"))
	assert.Equal(t, []bool{true}, w.ranOn(p.step("second").Agent, h))
}

func TestCandidatesRunOnAnyHost(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	w.approvedCheck("test -f answer.txt")
	estimate := must(w.c.EstimateBestOf(w.Ctx, api.EstimateBestOf{Host: "box", Candidates: []string{"absent", "absent@local", "scripted:large@bxo", "absent:m@2026", "scripted@"}}))(t)
	var codes []api.Code
	for _, entrant := range estimate.Candidates {
		codes = append(codes, codeOf(entrant.Error))
	}
	assert.Equal(t, []api.Code{"", api.CodeHarnessMissing, api.CodeInvalid, "", api.CodeInvalid}, codes)
	assert.Equal(t, "m@2026", estimate.Candidates[3].Model)

	var candidates []api.Agent
	printed := w.Run("best-of-n", "scripted,scripted:large@box", "--workspace", w.repo.Dir, "--json", script("cwd", "write answer.txt 42"))
	require.NoError(t, json.Unmarshal([]byte(printed), &candidates))
	here, there := candidates[0], candidates[1]
	assert.Equal(t, []string{"local", "box", "large"}, []string{here.Host, there.Host, there.Model})
	assert.Equal(t, []bool{true}, w.ranOn(there.ID, h))
	assert.Equal(t, api.VerdictPassed, api.VerdictOf(there.Checks))
	assert.Empty(t, must(w.c.CompareCandidates(w.Ctx, here.ID, there.ID))(t).Files)

	must(w.c.Pick(w.Ctx, here.ID))(t)
	assert.NotNil(t, must(w.c.Agent(w.Ctx, there.ID))(t).Agent.Discarded)
}

func codeOf(failure *api.Error) api.Code {
	if failure == nil {
		return ""
	}
	return failure.Code
}
