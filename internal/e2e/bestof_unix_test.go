//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// signWork has each candidate write the name of its own branch.
const signWork = "run git branch --show-current > who.txt"

func (w *world) startCandidates(n int, task api.StartAgent) (api.BestOf, error) {
	task.Workspace, task.Permissions = w.workspace.ID, api.PermissionsAuto
	return w.c.StartBestOf(w.Ctx, api.StartBestOf{Candidates: slices.Repeat([]string{"scripted"}, n), Task: task})
}

func (w *world) finishCandidates(n int, task api.StartAgent) (agents []api.Agent) {
	w.t.Helper()
	for _, candidate := range must(w.startCandidates(n, task))(w.t).Candidates {
		agents = append(agents, w.expect(candidate.Agent.ID, api.StatusDone))
	}
	return agents
}

// standings gives each candidate a word: picked, discarded or kept.
func (w *world) standings(id string) string {
	w.t.Helper()
	var words []string
	for _, candidate := range must(w.c.BestOf(w.Ctx, id))(w.t).Candidates {
		word := map[bool]string{false: "kept", true: "discarded"}[candidate.Agent.Discarded != nil]
		if candidate.Agent.Candidate.Picked {
			word = strings.TrimSuffix("picked+"+word, "+kept")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCandidatesStartFromTheSameFilesThoughTheMainCheckoutMovesOn(t *testing.T) {
	w := newWorld(t)
	start := w.repo.Head()
	w.repo.Write("draft.txt", "mine\n")
	// After each worktree is made, the user edits and commits.
	w.repo.Hook("post-checkout", "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd '"+w.repo.Dir+"' && echo later >> draft.txt && git commit -q --allow-empty -m Later")
	all := w.finishCandidates(3, api.StartAgent{Prompt: script(signWork, "say Signed"), WithChanges: true, WorktreeName: "try"})

	require.NotEqual(t, start, w.repo.Head())
	for i, agent := range all {
		assert.Equal(t, api.Candidate{Group: all[0].Candidate.Group, Number: i + 1, Of: 3}, *agent.Candidate)
		checkout := w.checkout(agent)
		assert.Equal(t, start, checkout.Head())
		assert.Equal(t, "mine\n", checkout.Read("draft.txt"))
		assert.Equal(t, "spinney/try-"+"123"[i:i+1]+"\n", checkout.Read("who.txt"))
		assert.Equal(t, "main", agent.Checkouts[0].BaseBranch)
		assert.Equal(t, 1, changedFiles(agent), "the user's edit is not the candidate's")
	}
}

func TestCandidatesStartAllOrNone(t *testing.T) {
	w := newWorld(t)
	w.repo.Git("branch", "spinney/try-3")
	before := w.repo.Git("for-each-ref") + w.repo.Git("worktree", "list")
	_, err := w.startCandidates(3, api.StartAgent{Prompt: signWork, WorktreeName: "try"})
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "spinney/try-3")

	task := api.StartAgent{Workspace: w.workspace.ID, Prompt: signWork}
	for names, want := range map[string]string{
		"scripted,sonnet": "modelAliases", "scripted,scripted:": "is not a candidate", "scripted": "2 to 8", "scripted,absent": `"absent" cannot start`,
	} {
		_, err = w.c.StartBestOf(w.Ctx, api.StartBestOf{Candidates: strings.Split(names, ","), Task: task})
		assert.ErrorContains(t, err, want)
	}
	_, err = w.startCandidates(2, api.StartAgent{Prompt: signWork, Checkout: api.CheckoutMain})
	requireCode(t, api.CodeInvalid, err)
	plain := filepath.Join(filepath.Dir(w.repo.Dir), "notes")
	require.NoError(t, os.Mkdir(plain, 0o700))
	w.workOn(w.repo.Dir, plain)
	_, err = w.startCandidates(2, api.StartAgent{Prompt: signWork})
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "overwrite each other")

	assert.Empty(t, must(w.c.Agents(w.Ctx, true))(t))
	assert.Equal(t, before, w.repo.Git("for-each-ref")+w.repo.Git("worktree", "list"))
}

func TestACrashWhileCandidatesStartLeavesNone(t *testing.T) {
	w := newWorld(t)
	state := func() string { return w.repo.Git("for-each-ref") + w.repo.Git("worktree", "list") }
	before, slow := state(), newPause(t)
	w.repo.Hook("post-checkout", `case "$PWD" in */try-2) `+slow.command+`;; esac`)

	w.crashIn(slow, "best-of-n", "scripted,scripted", "--workspace", w.repo.Dir, "--worktree=try", "say hi")

	w.c = w.Connect()
	assert.Empty(t, must(w.c.Agents(w.Ctx, true))(t))
	assert.Equal(t, before, state(), "the first was whole, and goes too")
	w.finishCandidates(2, api.StartAgent{Prompt: "say hi", WorktreeName: "try"})
}

func TestAPickIsOneOperationThatCanBeChangedAndUndone(t *testing.T) {
	w := newWorld(t)
	library := w.repositoryBeside("library")
	w.workOn(w.repo.Dir, library.Dir)
	all := w.finishCandidates(3, api.StartAgent{Prompt: script(signWork, "run git branch --show-current > ../library/who.txt"), WorktreeName: "try"})
	a, b, c := all[0].ID, all[1].ID, all[2].ID
	w.checkout(all[2]).Write("by-hand.txt", "edited\n")
	before, main := w.situation(w.repo, library), w.repo.State()

	first := must(w.c.Pick(w.Ctx, a))(t).Operation
	assert.Equal(t, "picked discarded discarded", w.standings(c))
	assert.Len(t, must(w.c.Operations(w.Ctx))(t), 1)
	assert.Equal(t, first.ID, must(w.c.BestOf(w.Ctx, b))(t).Pick)
	assert.Equal(t, main, w.repo.State(), "nothing is merged")
	assert.NoDirExists(t, all[1].Checkouts[0].Path)
	assert.Nil(t, must(w.c.Pick(w.Ctx, a))(t).Operation)

	// Discarded ones can still be compared, in every root.
	changes := must(w.c.CompareCandidates(w.Ctx, b, c))(t)
	var names []string
	for _, file := range changes.Files {
		names = append(names, filepath.Base(file.Root)+"/"+file.Path)
	}
	shop := filepath.Base(w.repo.Dir)
	assert.Equal(t, []string{shop + "/by-hand.txt", shop + "/who.txt", "library/who.txt"}, names)
	var patch strings.Builder
	require.NoError(t, w.c.ComparisonPatch(w.Ctx, b, changes.Ranges[1], true, &patch))
	assert.Contains(t, patch.String(), "+++ b/library/who.txt\n@@ -1 +1 @@\n-spinney/try-2\n+spinney/try-3\n")
	assert.Len(t, must(w.c.Evidence(w.Ctx, c))(t).FilesChanged, 3)

	second := must(w.c.Pick(w.Ctx, b))(t).Operation
	assert.Equal(t, "discarded picked discarded", w.standings(a))
	_, err := w.c.Undo(w.Ctx, first.ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "Undo the later one first")

	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	w.undo(second.ID)
	assert.Equal(t, "picked discarded discarded", w.standings(a))
	undo := w.undo(must(w.c.BestOf(w.Ctx, a))(t).Pick)
	assert.Equal(t, "kept kept kept", w.standings(a))
	assert.Equal(t, before, w.situation(w.repo, library))

	// Each has its own trash, and comes back from its snapshot without it.
	w.undo(undo.ID)
	assert.Equal(t, "picked discarded discarded", w.standings(a))
	must(w.c.Restore(w.Ctx, b))(t)
	assert.Equal(t, 1, must(w.c.EmptyTrash(w.Ctx, api.EmptyTrash{}))(t).TrashEmptied)
	must(w.c.Restore(w.Ctx, c))(t)
	assert.Equal(t, "edited\n", w.checkout(all[2]).Read("by-hand.txt"))
	assert.Equal(t, "spinney/try-2\n", w.checkout(all[1]).Read("who.txt"))
}

func TestAPickStopsTheOthersUnlessOneRefuses(t *testing.T) {
	w := newWorld(t)
	all := w.finishCandidates(3, api.StartAgent{Prompt: signWork})
	w.send(all[1].ID, "say Busy", "wait")
	w.untilSaid(all[1].ID, "Busy")
	must(w.c.Promote(w.Ctx, all[2].ID))(t)

	_, err := w.c.Pick(w.Ctx, all[0].ID)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "spinney demote")
	assert.Equal(t, "kept kept kept", w.standings(all[0].ID))
	assert.True(t, must(w.c.Agent(w.Ctx, all[1].ID))(t).Agent.InTurn())

	must(w.c.Pick(w.Ctx, all[2].ID))(t)
	assert.Equal(t, "discarded discarded picked", w.standings(all[0].ID))
	w.expect(all[1].ID, api.StatusStopped)
}

func TestACrashAtAnyPointOfAPickLeavesAllAsItWasOrAllPicked(t *testing.T) {
	s := newSweep(t)
	s.mains = s.mains[:1]
	s.workOn(s.repo.Dir)
	all := s.finishCandidates(3, api.StartAgent{Prompt: signWork})
	must(s.c.Discard(s.Ctx, all[2].ID))(t)
	s.run(func() (*api.Operation, error) {
		require.Equal(t, "kept kept discarded", s.standings(all[0].ID))
		picked, err := s.c.Pick(s.Ctx, all[2].ID)
		return picked.Operation, err
	}, s.repo.Path("mine.txt"))
	assert.Equal(t, "discarded discarded picked", s.standings(all[0].ID))
}
