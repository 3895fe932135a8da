package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestMultitaskHasTheParentProposeAPlanThatStartsByItself(t *testing.T) {
	w := newWorld(t)
	wait, open := latch(t)
	one := stepOwning("one", "", "write one/file 1")
	prompt := script(proposal(t, one, stepOwning("two", "ghost", "say hi")), proposal(t, one), proposal(t, one),
		proposal(t, stepOwning("two", "one", "write two/file 2")), "say proposed", wait)
	p := w.planUnder(must(w.c.StartMultitask(w.Ctx, api.StartMultitask{Agent: api.StartAgent{Workspace: w.workspace.ID, Prompt: prompt}}))(t).Agent)
	w.untilSaid(p.id, "proposed")
	said := strings.Join(w.texts(p.id, api.ItemMessage), "\n")
	for _, answer := range []string{`comes after "ghost"`, "The plan of 1 step has started", `More than one step has the ID "one"`, "added to your running plan"} {
		assert.Contains(t, said, answer)
	}
	p.untilPlan(func(plan api.Plan) bool {
		return strings.Contains(plan.Steps[0].Detail, "once the parent's turn has ended")
	})
	assert.False(t, p.files.Exists("one/file"))
	open()

	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "2\n", p.files.Read("two/file"))
	assert.Contains(t, w.lastSaid(p.id), "The plan is done: 2 steps merged.")
	assert.Contains(t, w.lastSaid(p.id), "one/file")
	p.requireNeverDoneEarly()

	w.send(p.id, proposal(t, stepOwning("unasked", "", "say hi")))
	w.expect(p.id, api.StatusNeedsYou)
	assert.Equal(t, api.PlanDraft, p.plan().State)
	assert.Equal(t, api.StatusDone, must(w.c.DeletePlan(w.Ctx, p.id))(t).Agent.Status)

	must(w.c.Multitask(w.Ctx, p.id, api.Multitask{Text: proposal(t, stepOwning("three", "", "write three/file 3"))}))(t)
	p.rests(api.PlanDone, api.StatusDone)
	assert.True(t, p.files.Exists("three/file"))

	wait, open = latch(t)
	review := api.StepSpec{ID: "review", ReadOnly: true, Prompt: "say See @README.md"}
	must(w.c.Multitask(w.Ctx, p.id, api.Multitask{Text: script("briefing", "say thinking", wait, proposal(t, review))}))(t)
	w.untilSaid(p.id, "thinking")
	assert.Regexp(t, `(?s)The plan is done: 1 step.*Split the request below`, strings.Join(w.texts(p.id, api.ItemMessage), "\n"))
	assert.NotContains(t, strings.Join(w.texts(p.id, api.ItemPrompt), "\n"), "Split the request", "the conversation shows only the user's words")
	must(w.c.UpdateAgent(w.Ctx, p.id, api.UpdateAgent{Mode: new(api.ModePlan)}))(t)
	open()
	assert.Equal(t, api.ModePlan, w.expect(p.id, api.StatusNeedsYou).Mode, "a proposal does not lift a mode that was set since")
	assert.Equal(t, api.PlanDraft, p.plan().State)

	w.Run("plan", "start", p.id)
	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, []string{`say See \@README.md`}, w.texts(p.step("review").Agent, api.ItemPrompt), "a parent's words attach no file")
}

func TestBuildInParallelTurnsAWrittenPlanIntoADraft(t *testing.T) {
	w := newWorld(t)
	prompt := script("later "+proposal(t, stepOwning("api", "", "write api/file 1")), "propose First the API, then the docs.")
	p := w.planUnder(w.expect(w.startWith(api.StartAgent{Prompt: prompt, Harness: "planner", Mode: api.ModePlan}).ID, api.StatusNeedsYou))

	must(w.c.BuildInParallel(w.Ctx, p.id, api.BuildInParallel{}))(t)
	draft := p.rests(api.PlanDraft, api.StatusNeedsYou)
	assert.Contains(t, w.texts(p.id, api.ItemPrompt)[1], "> First the API, then the docs.")
	assert.Len(t, must(w.c.Agents(w.Ctx, true))(t), 1)

	edited := draft.Spec()
	edited.Steps = append(edited.Steps, stepOwning("docs", "api", "write docs/file 1"))
	must(w.c.SavePlan(w.Ctx, p.id, api.SavePlan{Plan: edited, Revision: draft.Revision, Start: true}))(t)
	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "?? api/\n?? docs/", p.files.Git("status", "--porcelain"))
}

func TestQueuedMessagesBecomeParallelSteps(t *testing.T) {
	w := newWorld(t)
	wait, open := latch(t)
	p := w.planUnder(w.startWith(api.StartAgent{Prompt: script("say about walruses", wait, "write own.txt 0"), Checkout: api.CheckoutMain}))
	w.untilSaid(p.id, "about walruses")
	_, err := w.c.MultitaskQueue(w.Ctx, p.id, api.MultitaskQueue{})
	requireCode(t, api.CodeRefused, err)
	w.send(p.id, "write a.txt 1", "briefing")
	queue := w.send(p.id, "write b.txt 2").Queue

	require.Len(t, must(w.c.MultitaskQueue(w.Ctx, p.id, api.MultitaskQueue{Messages: []string{queue[0].ID}}))(t).Agent.Queue, 1)
	require.Empty(t, must(w.c.MultitaskQueue(w.Ctx, p.id, api.MultitaskQueue{}))(t).Agent.Queue)
	assert.Contains(t, w.lastSaid(p.untilStep("queued-1", api.StepIsChecking).Agent), "about walruses")
	p.untilStep("queued-2", api.StepIsChecking)
	open()

	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "?? a.txt\n?? b.txt\n?? own.txt", w.repo.Git("status", "--porcelain"))
	assert.Len(t, w.texts(p.id, api.ItemPrompt), 1)
}

// multitaskFrom gives the command a plan file, and returns its exit code and what it wrote to stderr.
func (w *world) multitaskFrom(file string) (parent api.Agent, exit int, said string) {
	var stderr strings.Builder
	cmd := w.Command("multitask", "--json", "--workspace", w.repo.Dir, "--plan", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(file), &stderr
	stdout, _ := cmd.Output()
	if len(stdout) > 0 {
		require.NoError(w.t, json.Unmarshal(stdout, &parent))
	}
	return parent, cmd.ProcessState.ExitCode(), stderr.String()
}

func TestAPlanFileWithAFaultStartsNothing(t *testing.T) {
	w := newWorld(t)
	for file, why := range map[string]string{
		"// first\r{'steps': [{'id': 'a', 'prompt': 'x', 'own': []}]}":         `line 2, column 39: the field "own" is unknown`,
		"{'steps': [{'id': 'a', 'prompt': 'x', 'after': ['b'], 'after': []}]}": `"after" is given twice`,
		"{'steps': [{'id': 'a', 'prompt': 'caf\xe9'}]}":                        "not UTF-8",
		"\ufeff{'steps': [{'id': 'a', 'prompt': 'x', 'after': ['a']},]}":       `"a" comes after itself`,
	} {
		_, exit, said := w.multitaskFrom(strings.ReplaceAll(file, "'", `"`))
		assert.Equal(t, 2, exit)
		assert.Contains(t, said, why)
	}
	assert.Empty(t, must(w.c.Agents(w.Ctx, true))(t))
}

func TestAStepRunsAPlanOfItsOwnWithinTheLimit(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxSubagents"] = 1
	w.WriteSettings(settings)
	inner := api.StepSpec{ID: "inner", Prompt: "write outer/file 1", Owns: []string{"outer"}}
	parent, exit, said := w.multitaskFrom(string(must(json.Marshal(planOf(stepOwning("outer", "", proposal(t, inner)))))(t)))
	require.Equal(t, 4, exit, said)
	p := w.planUnder(parent)

	w.Run("plan", "start", p.step("outer").Agent)
	p.rests(api.PlanDone, api.StatusDone)
	assert.Equal(t, "1\n", p.files.Read("outer/file"))
	p.requireNeverDoneEarly()
}

func TestAStepWhoseChangesCannotBeMergedSaysSo(t *testing.T) {
	w := newWorld(t)
	p := w.runPlan(planOf(stepOwning("lib", "", "write lib/file 1", "write stray.txt 1")))
	p.rests(api.PlanHeld, api.StatusNeedsYou)
	files := w.checkout(p.subagent("lib"))
	files.Git("clean", "-f", "stray.txt")
	files.Git("init", "lib")

	w.Run("plan", "retry", p.id, "lib")
	p.rests(api.PlanDone, api.StatusDone)
	assert.Contains(t, p.notices(), "none of its changes could be merged")
	assert.False(t, p.subagent("lib").Settled, "its worktree holds the only copy")
}
