//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

// finishUnder also waits until the parent has the result.
func (w *world) finishUnder(parent api.Agent, steps ...string) api.Agent {
	w.t.Helper()
	child := w.expect(w.startUnder(parent, api.StartSubagent{Prompt: script(steps...)}).ID, api.StatusDone)
	w.expect(parent.ID, api.StatusDone)
	return child
}

func TestACrashAtAnyPointOfAMergeOrACatchUpLeavesTheOldStateOrTheNew(t *testing.T) {
	t.Parallel()
	t.Run("merge", func(t *testing.T) {
		s := newSweep(t)
		child := s.finishUnder(s.agent, "write README.md child", "write ../library/new/file.txt child")
		s.run(func() (*api.Operation, error) {
			merged, err := s.c.Merge(s.Ctx, child.ID)
			return merged.Operation, err
		}, s.checkout(s.agent).Path("README.md"))
	})
	t.Run("catch up", func(t *testing.T) {
		s := newSweep(t)
		child := s.finishUnder(s.agent, "write child.txt child")
		s.checkout(s.agent).Write("README.md", "newer\n")
		s.checkout(s.agent).Write(filepath.Join("..", "library", "README.md"), "newer\n")
		s.run(func() (*api.Operation, error) {
			assert.Equal(t, child.Checkouts[1].Base, must(s.c.Agent(s.Ctx, child.ID))(t).Agent.Checkouts[1].Base, "its base goes with its files")
			caught, err := s.c.CatchUp(s.Ctx, child.ID)
			return caught.Operation, err
		}, s.checkout(child).Path("README.md"))
	})
}

func TestARewoundSubagentMeetsItsConflictAgain(t *testing.T) {
	w := newWorld(t)
	parent := w.finish("say ready")
	child := w.finishUnder(parent, "write README.md child", "later write README.md both")
	parents, childs := w.checkout(parent), w.checkout(child)
	parents.Write("README.md", "parent\n")
	parents.Write("newer.txt", "parent\n")
	w.Run("catch-up", child.ID)
	rewindTo := func(turn int) string {
		return must(w.c.Rewind(w.Ctx, child.ID, api.Rewind{Turn: turn}))(t).Operation.ID
	}
	conflicts := func() []api.Conflict { return must(w.c.PreviewMerge(w.Ctx, child.ID))(t).Conflicts }

	back := rewindTo(1)
	_, err := w.c.Merge(w.Ctx, child.ID)
	assert.Equal(t, []string{"README.md"}, requireCode(t, api.CodeConflict, err).Paths)
	assert.Equal(t, "child\n", childs.Read("README.md"))
	w.undo(back)
	assert.Empty(t, conflicts())

	rewindTo(1)
	assert.Len(t, conflicts(), 1)
	rewindTo(2)
	w.Run("merge", child.ID)
	assert.Equal(t, "both\nparent\n", parents.Read("README.md")+parents.Read("newer.txt"))
}

func TestCandidatesLandingsAndLiveStepsAreNotTakenAway(t *testing.T) {
	w := newWorld(t)
	w.checkedBy("while [ -e forever ]; do sleep 0.05; done")
	candidates := w.finishCandidates(2, api.StartAgent{Prompt: signWork})
	stuck, waiting := w.worked("Stuck", "write forever x"), w.worked("Waiting", "write a a")
	must(w.c.Land(w.Ctx, api.Land{Agents: []string{stuck.ID, waiting.ID}}))(t)
	w.untilLanding(stuck.ID, isBeingChecked)
	spec := planOf(stepOwning("held", "", "write held/file 1"))
	spec.DeferChecks, spec.Steps[0].Approval = true, true
	p := w.runPlan(spec)
	step := p.rests(api.PlanHeld, api.StatusNeedsYou).Steps[0].Agent
	for _, agent := range append(candidates, stuck, waiting) {
		w.mark(agent.ID, api.UpdateAgent{Unread: new(false)})
	}
	discarded := func(ids ...string) (gone []string) {
		w.gc()
		for _, id := range ids {
			if isDiscarded(must(w.c.Agent(w.Ctx, id))(t).Agent) {
				gone = append(gone, id)
			}
		}
		return gone
	}
	all := []string{candidates[0].ID, candidates[1].ID, stuck.ID, waiting.ID, p.id, step}

	w.limit(map[string]any{"worktreeMaxCount": 1, "checkAfterTurn": false})
	assert.Empty(t, discarded(all...))
	must(w.c.CancelLanding(w.Ctx, waiting.ID))(t)
	w.mark(candidates[1].ID, api.UpdateAgent{Settled: new(true)})
	assert.Equal(t, []string{candidates[1].ID, waiting.ID}, discarded(all...))

	// A step is its plan's to merge, until that is stopped.
	_, err := w.c.Merge(w.Ctx, step)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, `the step "held"`)
	assert.False(t, p.files.Exists("held/file"))
	w.Run("plan", "stop", p.id)
	p.rests(api.PlanStopped, api.StatusStopped)
	w.Run("merge", step)
	assert.True(t, p.files.Exists("held/file"))
}
