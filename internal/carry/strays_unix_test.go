package carry_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestOtherBranchesAreSavedWhenAnAgentLeavesItsPod(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	tr := newTrip(t, repo.Dir)
	repo.Write("later.txt", "the user's own\n")
	repo.Commit("Move the base branch on")
	tr.agent.Checkouts[0].BaseBranch = repo.Git("branch", "--show-current")
	tr.leave()
	neighbour := tr.another("Help", repo.Dir)
	neighbour.leave()
	neighbour.there.Write("help.txt", "a subagent's\n")
	neighbour.there.Commit("Help")

	tr.there.Git("branch", "nothing-new")
	tr.there.Git("switch", "--quiet", "--create", "try/naïve.idea")
	tr.there.Write("idea.txt", "an idea\n")
	tr.there.Commit("Try it")
	idea := tr.there.Git("rev-parse", "HEAD")
	tr.there.Git("switch", "--quiet", "-")
	branches := repo.Git("for-each-ref", "refs/heads")
	moveHome := func() (saved []string, warnings []string) {
		result, err := tr.tryPull(carry.Request{Moving: true})
		require.NoError(t, err, output(err))
		return strings.Fields(repo.Git("for-each-ref", "--format=%(refname)", "refs/spinney/set-aside")), result.Warnings
	}

	saved, _ := moveHome()
	assert.Empty(t, saved, "an SSH host keeps them")
	tr.agent.Host, tr.agent.Remote.Pod = "cloud", host.PodName("cloud", tr.agent.ID)
	saved, warnings := moveHome()
	ref := "refs/spinney/set-aside/" + tr.agent.ID + "/branches/try-na-ve-idea-" + idea[:8]
	require.Equal(t, []string{ref}, saved)
	assert.Equal(t, "an idea", repo.Git("show", ref+":idea.txt"))
	assert.Contains(t, strings.Join(warnings, " "), ref)
	assert.Equal(t, warnings, tr.home.SavedBranches(t.Context(), tr.agent))
	assert.Equal(t, branches, repo.Git("for-each-ref", "refs/heads"))
}
