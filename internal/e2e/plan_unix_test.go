package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// requireEachStepRanOnce takes a plan that is done.
func (p *planned) requireEachStepRanOnce() {
	plan, merges := p.plan(), map[string]int{}
	assert.Len(p.t, must(p.c.Agents(p.Ctx, true))(p.t), 1+len(plan.Steps))
	for _, op := range must(p.c.Operations(p.Ctx))(p.t) {
		if op.State == api.OperationDone && strings.HasPrefix(op.Summary, "Merge") {
			merges[op.Agent]++
		}
	}
	for _, step := range plan.Steps {
		assert.Equal(p.t, 1, merges[step.Agent], step.ID)
		assert.Equal(p.t, 1, strings.Count(p.notices(), `Step "`+step.ID+`" was merged: 1 file.`), step.ID)
		assert.Equal(p.t, "ran\n", p.files.Read(step.ID+"/log"))
	}
	p.requireNeverDoneEarly()
}

func logsItsRun(id, after string) api.StepSpec {
	return stepOwning(id, after, "write "+id+"/log ran")
}

func TestADaemonKilledMidPlanFinishesItAndRepeatsNoFinishedStep(t *testing.T) {
	w := newWorld(t)
	slow := stepOwning("slow", "top", "later write slow/log ran", "say begun", "wait")
	p := w.runPlan(planOf(logsItsRun("top", ""), logsItsRun("quick", "top"), slow, logsItsRun("bottom", "quick slow")))
	p.untilStep("quick", api.StepIsMerged)
	w.untilSaid(p.untilStep("slow", api.StepIsWorking).Agent, "begun")

	w.killDaemon()
	w.c = w.Connect()
	p.rests(api.PlanDone, api.StatusDone)
	p.requireEachStepRanOnce()
	for id, turns := range map[string]int{"top": 1, "quick": 1, "slow": 2, "bottom": 1} {
		assert.Equal(t, turns, p.subagent(id).Turns, id)
	}
}

// Each round adds a step to the plan, and kills the daemon one point later in that step's merge.
func TestACrashAtAnyPointOfAStepsMergeMergesItOnce(t *testing.T) {
	w := newWorld(t)
	w.Run("daemon", "stop")
	w.Env = append(w.Env, doomedVariable+"=1")
	w.c = w.Connect()
	p := w.runPlan(planOf(logsItsRun("s0", "")))
	countdown := filepath.Join(w.Dir, countdownFile)
	for point := 1; ; point++ {
		before := p.rests(api.PlanDone, api.StatusDone)
		if _, err := os.Stat(countdown); err == nil {
			assert.Greater(t, point, 3, "a merge has several points")
			break
		}
		require.NoError(t, os.WriteFile(countdown, []byte(strconv.Itoa(point)), 0o600))
		longer := planOf(append(before.Spec().Steps, logsItsRun(fmt.Sprint("s", point), ""))...)
		must(w.c.SavePlan(w.Ctx, p.id, api.SavePlan{Plan: longer, Revision: before.Revision}))(t)
		state, err := w.c.Agent(w.Ctx, p.id)
		if err == nil {
			_, err = w.c.Wait(w.Ctx, state, nil)
		}
		if err != nil {
			w.c = w.Connect()
		}
	}
	p.requireEachStepRanOnce()
}

func TestAPlanStopsItsChecksAndMergesOnlyWhatTheyRanOn(t *testing.T) {
	w := newWorld(t)
	w.approvedCheck("while [ -e " + w.repo.Path("hold") + " ]; do sleep 0.02; done")
	w.repo.Write("hold", "")
	p := w.runPlan(planOf(logsItsRun("only", "")))
	child := p.untilStep("only", api.StepIsChecking).Agent
	stopAndStart := func(checked string) {
		w.untilFirstCheckIs(checked, api.CheckRunning)
		w.Run("plan", "stop", p.id)
		require.Equal(t, api.CheckStopped, must(w.c.Agent(w.Ctx, checked))(t).Agent.Checks[0].State)
		w.Run("plan", "start", p.id)
		w.untilFirstCheckIs(checked, api.CheckRunning)
	}
	stopAndStart(child)

	// The result passes during a turn of its parent's, and is edited by hand while it waits for that to end.
	wait, open := latch(t)
	w.send(p.id, wait)
	w.repo.Remove("hold")
	w.untilVerdict(child, api.VerdictPassed)
	w.repo.Write("hold", "")
	w.checkout(p.subagent("only")).Write("only/log", "edited\n")
	open()
	w.until(child, func(a api.Agent) bool { return a.Settled || a.Checks[0].State == api.CheckRunning })
	require.False(t, p.files.Exists("only/log"), "the edit has not been checked")

	w.Run("plan", "stop", p.id)
	plan := p.plan()
	edit := api.SavePlan{Plan: plan.Spec(), Revision: plan.Revision, Start: true}
	edit.Plan.DeferChecks = true
	must(w.c.SavePlan(w.Ctx, p.id, edit))(t)
	stopAndStart(p.id)
	w.repo.Remove("hold")
	assert.Equal(t, "1 step merged, and the checks pass.", p.rests(api.PlanDone, api.StatusDone).Detail)
}
