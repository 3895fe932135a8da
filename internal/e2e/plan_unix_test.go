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
