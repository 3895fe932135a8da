//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

const checksFile = ".spinney/project.json"

// giveChecks commits checks to a repository, in the order of their names.
func (w *world) giveChecks(repo *gitrepo.Repo, checks map[string]any) {
	repo.Write(checksFile, string(must(json.Marshal(map[string]any{"checks": checks}))(w.t)))
	repo.Commit("Add checks")
}

func (w *world) giveApprovedChecks(checks map[string]any) {
	w.giveChecks(w.repo, checks)
	must(w.c.TrustWorkspace(w.Ctx, w.workspace.ID))(w.t)
}

func (w *world) untilVerdict(id string, verdict api.Verdict) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return !a.InTurn() && api.VerdictOf(a.Checks) == verdict })
}

func (w *world) untilFirstCheckIs(id string, state api.CheckState) api.Check {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return len(a.Checks) > 0 && a.Checks[0].State == state }).Checks[0]
}

func (w *world) freshChecks(id string) api.AgentChecks {
	w.t.Helper()
	return must(w.c.RunChecks(w.Ctx, id, api.RunChecks{Wait: true}))(w.t)
}

func (w *world) checkOutput(id string, check api.Check) string {
	var output strings.Builder
	require.NoError(w.t, w.c.CheckOutput(w.Ctx, id, check.ID, 0, &output))
	return output.String()
}

// checkGate returns a command that blocks, and the function that lets it go on.
func (w *world) checkGate() (command string, open func()) {
	step, open := w.gate()
	return fmt.Sprintf("until [ -e %q ]; do sleep 0.02; done", strings.TrimPrefix(step, "wait ")), open
}

func TestChecksFollowEachTurnThatChangedFilesAndGoStale(t *testing.T) {
	w := newWorld(t)
	w.giveApprovedChecks(map[string]any{"lint": "echo $SPINNEY_CHECK $CI", "test": `echo out; echo err >&2; [ "$(cat answer)" = 42 ] || exit 3`})
	agent := w.finish("say ready")
	id := agent.ID
	w.checkout(agent).Write(checksFile, `{"checks": {"test": "true"}}`)
	w.send(id, "write answer 41")
	failed := w.untilVerdict(id, api.VerdictFailed)
	require.Len(t, failed.Checks, 2, "the agent's own file defines nothing")
	assert.True(t, failed.Checks[0].Passed)
	assert.Equal(t, "lint true\n", w.checkOutput(id, failed.Checks[0]))
	assert.Equal(t, new(3), failed.Checks[1].ExitCode)
	assert.Equal(t, failed.Checkouts[0].Changes.Tree, failed.Checks[1].Tree)

	must(w.c.FixChecks(w.Ctx, id))(t)
	w.expect(id, api.StatusDone)
	assert.Contains(t, w.lastSaid(id), "failed with exit code 3")
	assert.Contains(t, w.lastSaid(id), "```text\nout\nerr\n```")
	assert.Equal(t, failed.Checks, w.freshChecks(id).Checks, "a turn that changed nothing runs nothing")

	w.send(id, "write answer 42")
	passed := w.untilVerdict(id, api.VerdictPassed)
	_, err := w.c.FixChecks(w.Ctx, id)
	requireCode(t, api.CodeRefused, err)

	w.checkout(passed).Write("answer", "43\n")
	stale := must(w.c.Checks(w.Ctx, id))(t)
	assert.Equal(t, api.VerdictStale, stale.Verdict)
	assert.False(t, stale.Checks[1].Passed)
	w.untilVerdict(id, api.VerdictStale)
	w.checkout(passed).Write("answer", "42\n")
	assert.Equal(t, passed.Checks, w.freshChecks(id).Checks, "the same files have the same results")

	again := must(w.c.RunChecks(w.Ctx, id, api.RunChecks{Names: []string{"test"}, Again: true, Wait: true}))(t)
	assert.Equal(t, passed.Checks[0].ID, again.Checks[0].ID)
	assert.NotEqual(t, passed.Checks[1].ID, again.Checks[1].ID)
}

func TestChecksWaitForApprovalAndTheApprovedCopyRuns(t *testing.T) {
	w := newWorld(t)
	w.giveChecks(w.repo, map[string]any{"test": "echo approved"})
	id := w.startWith(api.StartAgent{Checkout: api.CheckoutMain, Prompt: "write a 1"}).ID
	assert.Nil(t, w.untilVerdict(id, api.VerdictUnapproved).Checks[0].StartedAt)
	approve := func() {
		proposed := must(w.c.Checks(w.Ctx, id))(t).Projects[0].Proposed
		must(w.c.ApproveChecks(w.Ctx, w.workspace.ID, api.ApproveChecks{Root: proposed.Root, Digest: proposed.Digest}))(t)
	}
	approve()
	first := w.untilVerdict(id, api.VerdictPassed).Checks[0]

	w.repo.Write(checksFile, `{"checks": {"test": "echo edited"}}`)
	w.send(id, "write a 2")
	second := w.until(id, func(a api.Agent) bool { return a.Checks[0].ID != first.ID && a.Checks[0].Passed }).Checks[0]
	assert.Equal(t, "approved\n", w.checkOutput(id, second))

	approve()
	assert.Equal(t, "echo edited", w.untilVerdict(id, api.VerdictStopped).Checks[0].Command, "the earlier pass does not count for another command")
	assert.Equal(t, "edited\n", w.checkOutput(id, w.freshChecks(id).Checks[0]))
}

func TestACheckThatHangsTimesOutAndLeavesNothingRunning(t *testing.T) {
	w := newWorld(t)
	pid := filepath.Join(t.TempDir(), "pid")
	w.giveApprovedChecks(map[string]any{
		"hangs": map[string]any{"command": "sleep 600", "timeoutMinutes": 0.002},
		"leaks": fmt.Sprintf("sleep 600 & echo $! > %q", pid),
	})
	checks := w.untilVerdict(w.finish("write a 1").ID, api.VerdictFailed).Checks
	assert.Equal(t, api.CheckTimedOut, checks[0].State)
	assert.Contains(t, checks[0].Note, "timeoutMinutes")
	assert.True(t, checks[1].Passed)
	assert.False(t, alive(t, pid))
}

func TestChecksQueueGiveWayAndSurviveACrash(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["maxRunningChecks"] = 1
	w.WriteSettings(settings)
	blocked, open := w.checkGate()
	w.giveApprovedChecks(map[string]any{"test": blocked})
	first := w.finish("write a 1").ID
	w.untilFirstCheckIs(first, api.CheckRunning)
	second := w.finish("write b 1").ID
	w.untilFirstCheckIs(second, api.CheckQueued)
	assert.Equal(t, api.CheckQueued, must(w.c.Checks(w.Ctx, second))(t).Checks[0].State)

	step, endTurn := w.gate()
	w.send(first, step)
	assert.Contains(t, w.untilFirstCheckIs(first, api.CheckStopped).Note, "another turn")
	w.untilFirstCheckIs(second, api.CheckRunning)
	endTurn()
	w.untilFirstCheckIs(first, api.CheckQueued)

	must(w.c.Discard(w.Ctx, second))(t)
	assert.Equal(t, api.CheckStopped, must(w.c.Agent(w.Ctx, second))(t).Agent.Checks[0].State)
	_, err := w.c.RunChecks(w.Ctx, second, api.RunChecks{})
	requireCode(t, api.CodeRefused, err)
	w.untilFirstCheckIs(first, api.CheckRunning)
	assert.Equal(t, api.VerdictStopped, must(w.c.StopChecks(w.Ctx, first))(t).Verdict)

	must(w.c.RunChecks(w.Ctx, first, api.RunChecks{}))(t)
	must(w.c.Promote(w.Ctx, first))(t)
	assert.Contains(t, w.untilFirstCheckIs(first, api.CheckStopped).Note, "moved")

	assert.Equal(t, api.VerdictPending, must(w.c.RunChecks(w.Ctx, first, api.RunChecks{}))(t).Verdict)
	running := w.untilFirstCheckIs(first, api.CheckRunning)
	assert.Equal(t, running.ID, must(w.c.RunChecks(w.Ctx, first, api.RunChecks{Again: true}))(t).Checks[0].ID, "a second request joins the first")
	w.killDaemon()
	w.c = w.Connect()
	open()
	assert.NotEqual(t, running.ID, w.untilVerdict(first, api.VerdictPassed).Checks[0].ID)
}

func TestFilesThatChangeUnderACheck(t *testing.T) {
	w := newWorld(t)
	settings := scriptedSettings(t)
	settings["checkAfterTurn"] = false
	w.WriteSettings(settings)
	runs := filepath.Join(t.TempDir(), "runs")
	count := func() int { return len(must(os.ReadFile(runs))(t)) }
	w.giveApprovedChecks(map[string]any{"test": fmt.Sprintf(`echo >> %q; echo more >> "$(cat target)"`, runs)})
	agent := w.finish("write target report.xml", "write source 1")

	own := w.freshChecks(agent.ID).Checks[0]
	assert.True(t, own.Passed, "a file that it makes and then rewrites is its own")
	assert.Equal(t, []string{"report.xml"}, own.Writes)
	assert.Equal(t, 2, count())
	w.checkout(agent).Write("source", "2\n")
	assert.True(t, w.freshChecks(agent.ID).Checks[0].Passed)
	assert.Equal(t, 3, count())

	w.checkout(agent).Write("target", "source\n")
	unsettled := w.freshChecks(agent.ID)
	assert.Equal(t, api.VerdictStale, unsettled.Verdict)
	assert.Contains(t, unsettled.Checks[0].Note, "source")
	assert.Equal(t, 5, count())
}

func TestChecksAreConfinedAndSpanRoots(t *testing.T) {
	w := newWorld(t)
	library := w.repositoryBeside("library")
	w.giveChecks(w.repo, map[string]any{
		"test":    `[ "$(cat ../library/version)" = 1 ]`,
		"tidy":    fmt.Sprintf("echo x > %q", w.repo.Path("out")),
		"version": "git status --short",
	})
	w.workOn(w.repo.Dir, library.Dir)
	agent := w.finish("write ../library/version 1")
	found := w.freshChecks(agent.ID)
	assert.True(t, found.Checks[0].Passed)
	assert.True(t, found.Checks[2].Passed)
	assert.Equal(t, found.Sandbox.Missing, w.repo.Exists("out"), "only a sandbox keeps a check out of the main checkout")

	gitrepo.At(t, agent.Checkouts[1].Path).Write("version", "2\n")
	assert.True(t, must(w.c.Checks(w.Ctx, agent.ID))(t).Checks[0].Stale, "a change in any root counts")
	assert.True(t, w.freshChecks(agent.ID).Checks[0].Failed())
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
