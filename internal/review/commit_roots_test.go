package review_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestAHookThatFailsInTheLastRootLeavesNoCommitInAny(t *testing.T) {
	unborn, detached, plain, last := gitrepo.Init(t), gitrepo.New(t), gitrepo.New(t), gitrepo.New(t)
	detached.Git("switch", "--detach")
	plain.Write("staged", "the user's\n")
	plain.Git("add", "staged")
	repos := []*gitrepo.Repo{unborn, detached, plain, last}
	a := api.Agent{ID: api.NewID()}
	for _, r := range repos {
		a.Checkouts = append(a.Checkouts, inMain(t, r).Checkouts...)
		r.Write("new", "x\n")
	}
	last.Hook("pre-commit", "test -e .git/fixed")
	fingerprints := func() (all []any) {
		for _, r := range repos {
			all = append(all, r.Fingerprint().Index, r.Git("status", "--porcelain=v2", "--branch"))
		}
		return all
	}
	before := fingerprints()

	_, err := commitAs(t.Context(), a, api.Commit{Message: "Work"})
	require.True(t, api.HasCode(err, api.CodeGitFailed), err)
	assert.Contains(t, err.Error(), plain.Dir+" was taken back")
	assert.Equal(t, before, fingerprints())

	last.Write(".git/fixed", "")
	result, err := commitAs(t.Context(), a, api.Commit{Message: "Work"})
	require.NoError(t, err)
	assert.Len(t, result.Commits, len(repos))
	assert.Equal(t, "A  staged", plain.Git("status", "--porcelain"))
}

func TestARootThatIsASubmoduleIsRecordedInItsParentsCommit(t *testing.T) {
	outer := gitrepo.New(t)
	inner := gitrepo.InitAt(t, outer.Path("lib"))
	inner.Commit("Start")
	outer.Git("submodule", "add", "./lib", "lib")
	outer.Commit("Add the library")
	a := api.Agent{Checkouts: slices.Concat(inMain(t, outer).Checkouts, inMain(t, inner).Checkouts)}
	inner.Write("new", "x\n")

	result, err := commitAs(t.Context(), a, api.Commit{Message: "Work"})

	require.NoError(t, err)
	require.Len(t, result.Commits, 2)
	assert.Empty(t, result.Commits[0].Warning)
	assert.Equal(t, inner.Head(), outer.Git("rev-parse", "HEAD:lib"))
	assert.Empty(t, outer.Git("status", "--porcelain"))
}
