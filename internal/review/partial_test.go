package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestCommitOfChosenHunksLeavesTheRestAndTheStaging(t *testing.T) {
	d := newDesk(t, "a", lines(), "other", "1\n")
	d.work.Write("a", lines("line 10\n", "ten\n"))
	d.work.Write("other", "staged\n")
	d.work.Git("add", ".")
	d.work.Write("other", "unstaged\n")
	d.work.Write("a", lines("line 2\n", "two\n", "line 3\n", " line 3\n", "line 10\n", "ten\n", "line 18\n", "eighteen\n"))
	d.work.Write("new", "whole\n")
	d.work.Write("left", "out\n")
	files := d.work.Files()
	request := api.Commit{
		Message: "Part", Ranges: d.changes(review.Query{Scope: api.ScopeUncommitted, IgnoreWhitespace: true}).Ranges,
		Files: []api.FileChoice{{Path: "a", Hunks: []api.Hunk{{OldStart: 1, OldLines: 5, NewStart: 1, NewLines: 5}}}, {Path: "new"}},
	}

	question, err := review.DraftQuestion(t.Context(), d.Agent, api.DraftCommit{Files: request.Files, Ranges: request.Ranges})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)Recent subjects:.*Files\n.*\+two\n.*\+whole\n`, question)
	assert.NotRegexp(t, `eighteen|unstaged|left`, question)

	result, err := commitAs(t.Context(), d.Agent, request)
	require.NoError(t, err)
	assert.Equal(t, 3, result.Remaining)
	assert.Empty(t, result.Commits[0].Warning)
	shown := func(object string) string { return d.work.Git("show", object) + "\n" }
	assert.Equal(t, lines("line 2\n", "two\n"), shown("HEAD:a"))
	assert.Equal(t, "a\nnew", d.work.Git("diff", "--name-only", "HEAD^", "HEAD"))
	assert.Equal(t, lines("line 2\n", "two\n", "line 10\n", "ten\n"), shown(":a"))
	assert.Equal(t, "staged\n", shown(":other"))
	assert.Equal(t, files, d.work.Files())

	d.work.Write("left", "unseen\n")
	request.Files = []api.FileChoice{{Path: "left"}}
	_, err = commitAs(t.Context(), d.Agent, request)
	assertCode(t, api.CodeChangedMeanwhile, err)
}

func TestCommitOfTheAgentsHunkLeavesOutTheUsersEarlierEdit(t *testing.T) {
	t.Parallel()
	user := gitrepo.New(t)
	user.Write("a", lines())
	user.Commit("Files")
	user.Write("a", lines("line 2\n", "mine\n"))
	a := inMain(t, user)
	user.Write("a", lines("line 2\n", "mine\n", "line 18\n", "the agent's\n"))
	all, err := review.Changes(t.Context(), a, review.Query{})
	require.NoError(t, err)

	result, err := commitAs(t.Context(), a, api.Commit{Message: "Part", Ranges: all.Ranges, Files: []api.FileChoice{{Path: "a", Hunks: []api.Hunk{at(18)}}}})
	require.NoError(t, err)
	assert.Empty(t, result.Commits[0].Warning)
	assert.Equal(t, lines("line 18\n", "the agent's\n"), user.Git("show", "HEAD:a")+"\n")
	assert.Empty(t, user.Git("diff", "--cached"))
}

func TestADraftLosesOnlyACodeBlockAroundAllOfIt(t *testing.T) {
	withCode := "Fix it\n\nAs in:\n```\nx\n```"
	for answer, want := range map[string]string{"Fix it\r\n": "Fix it", "```text\nFix it\n\nWhy\n```": "Fix it\n\nWhy", "Here it is:\n\n```\nFix it\n```": "Fix it", withCode: withCode} {
		assert.Equal(t, want, review.DraftFrom(answer).Message, strings.TrimSpace(answer))
	}
}

func TestACommitOfEverythingTakesOnlyWhatWasListedAndNothingHidden(t *testing.T) {
	d := newDesk(t, "secrets", "placeholder\n")
	d.work.Git("update-index", "--skip-worktree", "secrets")
	d.work.Write("secrets", "real key\n")
	d.work.Write("seen", "x\n")
	request := api.Commit{Message: "All", Ranges: d.changes(review.Query{Scope: api.ScopeUncommitted}).Ranges}
	d.work.Write("unseen", "y\n")
	_, err := commitAs(t.Context(), d.Agent, request)
	assertCode(t, api.CodeChangedMeanwhile, err)
	assert.Equal(t, []string{"unseen"}, api.AsError(err).Paths)

	d.work.Remove("unseen")
	result, err := commitAs(t.Context(), d.Agent, request)
	require.NoError(t, err)
	assert.Equal(t, "seen", committedFiles(d.work))
	assert.Contains(t, result.Commits[0].Warning, `skip-worktree: "secrets"`)
	assert.Equal(t, "S secrets", d.work.Git("ls-files", "-v", "secrets"))
}
