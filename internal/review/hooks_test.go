package review_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestWhatAHookDestroysIsSavedAndWhatItAddsIsNamed(t *testing.T) {
	d := newDesk(t, "a", lines())
	user := gitrepo.At(t, d.Agent.Checkouts[0].Root)
	edited := lines("line 2\n", "two\n", "line 18\n", "not chosen\n")
	d.work.Write("a", edited)
	request := api.Commit{Message: "Part", Ranges: d.changes(review.Query{}).Ranges, Files: []api.FileChoice{{Path: "a", Hunks: []api.Hunk{at(2)}}}}

	user.Hook("pre-commit", "git checkout -- a; exit 1")
	_, err := commitAs(t.Context(), d.Agent, request)
	require.ErrorContains(t, err, `since the hooks started: "a"`)
	d.work.Git("restore", regexp.MustCompile(`--source=\w+`).FindString(err.Error()), "a")
	assert.Equal(t, edited, d.work.Read("a"))
	assert.Contains(t, user.Git("for-each-ref", "refs/spinney/agents/"+d.Agent.ID), "/commits/")

	user.Hook("pre-commit", "git add a; echo checked")
	result, err := commitAs(t.Context(), d.Agent, request)
	require.NoError(t, err)
	assert.Equal(t, `A hook changed what was committed of "a", so the commit may hold more than you chose.`, result.Commits[0].Warning)
	assert.Equal(t, "checked\n", result.Commits[0].Output)
	assert.Zero(t, result.Remaining)
}
