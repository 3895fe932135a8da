package forecast_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

func TestWarningsComeAndGoUnasked(t *testing.T) {
	s := start(t, "a")
	stop := s.watch()
	one, two := s.Start("One"), s.Start("Two")
	s.edit(one, "a", lines("a", 5, "one"))
	s.edit(two, "a", lines("a", 5, "two"))
	assert.Equal(t, []api.Clash{{With: two.ID, Root: s.user.Dir, Paths: []string{"a"}}}, s.untilWarnings(one, 1))
	assert.Equal(t, one.ID, s.untilWarnings(two, 1)[0].With)

	s.edit(two, "a", lines("a", 20, "two"))
	s.untilWarnings(one, 0)
	s.untilWarnings(two, 0)

	s.user.Write("a", lines("a", 5, "the user's commit"))
	s.user.Commit("Of which no event tells")
	assert.Equal(t, []api.Clash{{Root: s.user.Dir, Paths: []string{"a"}}}, s.untilWarnings(one, 1))

	for _, count := range []int{0, 1} {
		s.off.Store(count == 0)
		require.NoError(t, s.Store.Emit(t.Context(), api.Event{Kind: api.EventSettingsUpdated}))
		s.untilWarnings(one, count)
		assert.Equal(t, []string{"One with main: a"}, s.conflicts(), "a request is answered either way")
	}

	stop()
	assert.NoDirExists(t, filepath.Join(s.Dir, "forecast"))
	s.user.Git("reset", "--hard", "HEAD~")
	s.restart()
	s.watch()
	s.untilWarnings(one, 0)

	guest := s.StartAs(api.StartAgent{}, agent.Birth{Parent: two.ID, Shared: true})
	s.edit(guest, "a", lines("a", 5, "a subagent's, in Two's worktree"))
	assert.Equal(t, two.ID, s.untilWarnings(one, 1)[0].With)
	must(s.Agents.Update(t.Context(), two.ID, api.UpdateAgent{Archived: new(true)}))(t)
	s.untilWarnings(one, 0)
	s.untilWarnings(two, 0)
}

func TestNoWarningRestsOnLinesSinceEditedByHand(t *testing.T) {
	s := start(t, "a", "b")
	parent, other := s.Start("Parent"), s.Start("Other")
	s.edit(parent, "a", lines("a", 5, "on record"))
	parent.Write("a", lines("a", 5, "by hand"))
	child := s.Child(parent, "Child")
	child.Write("a", lines("a", 5, "child"))
	s.edit(child, "b", "child\n")
	s.edit(other, "b", "other\n")
	s.watch()
	warned := s.Until(child, func(a api.Agent) bool { return len(a.Clashes) > 0 })
	assert.Equal(t, []api.Clash{{With: other.ID, Root: s.user.Dir, Paths: []string{"b"}}}, warned.Clashes)
}

func TestEachAgentSeesTheHunksFromItsOwnSide(t *testing.T) {
	s := start(t, "a", "b")
	one, two := s.Start("100% {theirs}"), s.Start("Two")
	s.edit(one, "a", lines("a", 5, "one"))
	one.Remove("b")
	must(s.Agents.Refresh(t.Context(), one.ID))(t)
	two.Write("a", lines("a", 5, "two"))
	two.Write("b", "two\n")

	clashes := must(s.Of(t.Context(), s.Get(two)))(t).Clashes
	require.Len(t, clashes, 1)
	require.Len(t, clashes[0].Conflicts, 2)
	hunk := api.ConflictHunk{Line: 5, Before: "a 2\na 3\na 4\n", Yours: "one\n", Agent: "two\n", After: "a 6\na 7\na 8\n"}
	assert.Equal(t, []api.ConflictHunk{hunk}, clashes[0].Conflicts[0].Hunks)
	assert.Equal(t, "“100% {theirs}” deleted it, and “Two” changed it.", clashes[0].Conflicts[1].Reason)

	hunk.Yours, hunk.Agent = hunk.Agent, hunk.Yours
	assert.Equal(t, hunk, must(s.Of(t.Context(), s.Get(one)))(t).Clashes[0].Conflicts[0].Hunks[0])
}

func TestWhatAnAgentInheritedIsNotItsChange(t *testing.T) {
	s := start(t, "a", "b")
	old := s.Start("Old")
	old.Write("a", lines("a", 5, "old"))
	s.user.Write("a", lines("a", 5, "main"))
	s.user.Commit("Move on")
	s.user.Write("b", lines("b", 5, "uncommitted"))
	fresh, copied := s.Start("Fresh"), s.StartAs(api.StartAgent{Title: "Copied", WithChanges: true}, agent.Birth{})
	fresh.Write("a", lines("a", 5, "main", 20, "fresh"))
	copied.Write("b", lines("b", 5, "on top of the user's"))
	s.user.Commit("Commit what it copied")
	assert.Equal(t, []string{"Old with main: a"}, s.conflicts())

	old.Write("a", lines("a", 20, "old"))
	assert.Equal(t, []string{"Old with Fresh: a"}, s.conflicts())

	old.Write("a", lines("a"))
	old.Git("merge", "main")
	old.Write("a", lines("a", 5, "on top of main's"))
	assert.Empty(t, s.conflicts(), "nor is what it merged by itself")
}

func TestFamiliesAndCandidatesRaiseOnlyRealWarnings(t *testing.T) {
	s := start(t, "a")
	gatherer := gather.New(gather.Options{Store: s.Store, Agents: s.Agents, Operations: s.Operations})
	parent := s.Start("Parent")
	parent.Write("a", lines("a", 5, "parent"))
	child, sibling := s.Child(parent, "Child"), s.Child(parent, "Sibling")
	child.Write("a", lines("a", 5, "child"))
	sibling.Write("a", lines("a", 5, "parent", 20, "sibling"))
	grandchild := s.Child(child, "Grandchild")
	grandchild.Write("a", lines("a", 5, "grandchild"))
	assert.Empty(t, s.conflicts())

	sibling.Write("a", lines("a", 5, "sibling"))
	assert.Equal(t, []string{"Child with Sibling: a", "Sibling with Grandchild: a"}, s.conflicts())
	must(gatherer.Merge(t.Context(), grandchild.ID))(t)
	must(gatherer.Merge(t.Context(), child.ID))(t)
	assert.Equal(t, []string{"Parent with Sibling: a"}, s.conflicts())
	must(gatherer.CatchUp(t.Context(), sibling.ID))(t)
	sibling.Write("a", lines("a", 5, "both"))
	assert.Empty(t, s.conflicts())

	var candidates []idleagents.Agent
	for _, title := range []string{"First", "Second"} {
		candidate := s.StartAs(api.StartAgent{Title: title}, agent.Birth{Prepare: func(a *api.Agent) { a.Candidate = &api.Candidate{Group: "task"} }})
		candidates = append(candidates, candidate)
	}
	candidates[0].Write("new", "first\n")
	s.Child(candidates[1], "Helper").Write("new", "second\n")
	assert.Empty(t, s.conflicts())
	parent.Write("new", "parent\n")
	assert.Equal(t, []string{"Parent with First: new", "Parent with Helper: new"}, s.conflicts())
}

func TestWorkThatHasComeHomeIsTheBaseBranchs(t *testing.T) {
	s := start(t, "a", "b")
	applied, squashed, other := s.Start("Applied"), s.Start("Squashed"), s.Start("Other")
	applied.Write("a", lines("a", 5, "applied"))
	squashed.Write("b", lines("b", 5, "squashed"))
	other.Write("a", lines("a", 5, "other"))
	other.Write("b", lines("b", 5, "other"))
	everyAgent := func(context.Context) ([]api.Agent, error) { return nil, nil }
	must(integrate.Apply(t.Context(), s.Operations, everyAgent, s.Get(applied), api.Apply{}))(t)
	assert.Equal(t, []string{"Applied with Other: a", "Squashed with Other: b"}, s.conflicts(), "an apply alone ends no conflict")

	s.user.Write("a", lines("a", 5, "applied, and then reworded"))
	s.user.Write("b", lines("b", 5, "squashed", 20, "and more"))
	s.user.Commit("Take both")
	assert.Equal(t, []string{"Other with main: a, b"}, s.conflicts())
}

func TestAnAgentInTheMainCheckoutAnswersOnlyForItsUncommittedWork(t *testing.T) {
	s := start(t, "a", "b")
	isolated := s.Start("Isolated")
	isolated.Write("a", lines("a", 5, "isolated"))
	isolated.Write("b", lines("b", 5, "isolated"))
	inMain := s.StartAs(api.StartAgent{Title: "In main", Checkout: api.CheckoutMain}, agent.Birth{})
	inMain.Write("a", lines("a", 5, "in main"))
	s.endTurn(inMain)
	s.user.Write("b", lines("b", 5, "the user's, later"))
	assert.Equal(t, []string{"Isolated with In main: a"}, s.conflicts())

	s.user.Git("commit", "-m", "Its work", "a")
	assert.Equal(t, []string{"Isolated with main: a"}, s.conflicts())
}

func TestRepositoriesAreTriedApartAndOnlyWhenTrusted(t *testing.T) {
	t.Parallel()
	dir := gitrepo.TempDir(t)
	app, lib := idleagents.Repo(t, filepath.Join(dir, "app"), "web/a", "cli/a"), idleagents.Repo(t, filepath.Join(dir, "lib"), "a")
	s := &scene{t: t, Home: idleagents.New(t, app.Path("web"), app.Path("cli"), lib.Dir)}
	s.restart()
	one, two, broken := s.Start("One"), s.Start("Two"), s.Start("Broken")
	for _, a := range []idleagents.Agent{one, two} {
		a.Roots[1].Write("a", a.ID)
		a.Roots[2].Write("a", a.ID)
	}
	assert.Equal(t, []string{"One with Two: a", "One with Two: cli/a"}, s.conflicts())
	var roots []string
	for _, clash := range must(s.Of(t.Context(), s.Get(one)))(t).Clashes {
		roots = append(roots, clash.Conflicts[0].Root)
	}
	assert.ElementsMatch(t, []string{app.Path("cli"), lib.Dir}, roots)

	broken.Roots[2].Remove(".git")
	found := must(s.Forecast(t.Context()))(t)
	assert.Len(t, found.Conflicts, 2)
	require.Len(t, found.Warnings, 1)
	assert.Contains(t, found.Warnings[0], `"Broken"`)

	s.distrust()
	assert.Empty(t, s.conflicts())
	assert.Empty(t, s.Get(one).Clashes)
}
