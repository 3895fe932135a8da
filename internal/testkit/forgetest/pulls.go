package forgetest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

func testOpening(s *scene) {
	const branch = "agent/größe+1#2"
	ctx, proposal := s.Context(), s.proposal(branch)
	_, err := s.forge.Open(ctx, s.repo, proposal)
	s.refused(err, api.CodeBranchDeleted)
	head := s.push(branch, "a.txt", "a\n")
	assert.Zero(s, s.find(proposal.Head))

	proposal.Title, proposal.Body, proposal.Draft = `Say "<b>" & more`, "Line one.\n\n- `two` 三", true
	pull := s.open(s.forge, proposal)
	assert.Equal(s, pull, s.open(s.forge, proposal), "a second try opens no second one")
	assert.Equal(s, pull.Number, s.find(proposal.Head))

	read := s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.Equal(t, head, read.HeadCommit) })
	assert.Equal(s, api.Repository{Forge: s.site.URL(), Name: s.repo}, read.Repository)
	assert.Equal(s, []any{pull.Number, proposal.Body, owner, api.PullRequestOpen, true}, []any{read.Number, read.Body, read.Author, read.State, read.Draft})
	assert.Contains(s, read.Title, proposal.Title)
	assert.Equal(s, []string{"main", s.clone.Git("rev-parse", "start"), branch, s.repo, ""}, []string{read.Base, read.BaseCommit, read.Head, read.HeadRepository, read.MergeCommit})
	assert.True(s, strings.HasPrefix(read.URL, s.site.URL()+"/"+s.repo+"/pull"), read.URL)
	assert.False(s, read.UpdatedAt.IsZero() || read.HeadDeleted)
	written, err := json.Marshal(read)
	require.NoError(s, err)
	assert.Contains(s, string(written), `"ci":[],"reviews":[],"threads":[],"comments":[]`)

	s.refused(s.forge.Merge(ctx, pull, api.LandMerge, head), api.CodeRefused)
	require.NoError(s, s.forge.SetBody(ctx, pull, "Rewritten."))
	require.NoError(s, s.forge.MarkReady(ctx, pull))
	require.NoError(s, s.forge.MarkReady(ctx, pull), "it is ready already")
	read = s.awaitMergeable(pull, head, api.MergeClean)
	assert.Equal(s, []any{proposal.Title, "Rewritten.", false}, []any{read.Title, read.Body, read.Draft})

	repo, err := s.forge.Repository(ctx, s.repo)
	require.NoError(s, err)
	link, err := s.forge.Attach(ctx, pull, "notes.txt", strings.NewReader("notes\n"))
	assert.Equal(s, !repo.CanAttach, errors.Is(err, errors.ErrUnsupported), "%v", err)
	assert.Equal(s, repo.CanAttach, forge.WebLink(link) != "", "%v", err)

	s.site.Close(pull.Number)
	s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.Equal(t, api.PullRequestClosed, read.State) })
	assert.Equal(s, pull.Number, s.find(proposal.Head), "with none open, the latest")
	next := s.open(s.forge, s.proposal(branch))
	assert.Greater(s, next.Number, pull.Number)
	assert.Equal(s, next.Number, s.find(proposal.Head))
}

func said(comments []api.ForgeComment) (lines []string) {
	for _, comment := range comments {
		lines = append(lines, comment.Author+": "+comment.Body)
	}
	return lines
}

func states(checks []api.CICheck) map[string]api.CIState {
	states := map[string]api.CIState{}
	for _, check := range checks {
		states[check.Name] = check.State
	}
	return states
}

func testReviewing(s *scene) {
	ctx := s.Context()
	head := s.push("change", "src/a.txt", "one\ntwo\nthree\n")
	pull := s.open(s.forge, s.proposal("change"))
	s.awaitMergeable(pull, head, api.MergeClean)

	s.site.Status(head, "test", api.CIPending)
	s.site.Status(head, "test", api.CIFailed)
	s.site.Status(head, "lint", api.CIPassed)
	s.site.Status(head, "deploy", api.CIPending)
	s.site.Thread(pull.Number, reviewer, "src/a.txt", 2, "Why two?")
	s.site.Thread(pull.Number, reviewer, "src/a.txt", 3, "And three?")
	s.site.Review(pull.Number, reviewer, api.ReviewChangesRequested, "Not yet.")
	s.site.Review(pull.Number, stranger, api.ReviewCommented, "Passing by.")
	read := s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.Len(t, read.Threads, 2) })
	assert.Len(s, read.CI, 3, "only the latest run of each")
	assert.Equal(s, map[string]api.CIState{"test": api.CIFailed, "lint": api.CIPassed, "deploy": api.CIPending}, states(read.CI))
	first := read.Threads[0]
	assert.Equal(s, []any{"src/a.txt", "new", 2, head, false, false}, []any{first.Path, first.Side, first.Line, first.Commit, first.Resolved, first.Outdated})
	assert.True(s, strings.HasSuffix(strings.TrimSpace(first.Hunk), "+two"), first.Hunk)

	require.NoError(s, s.forge.Reply(ctx, pull, first.ID, "It follows one."))
	for _, body := range []string{"Again, please.", "Thank you.", "Again, please."} {
		require.NoError(s, s.forge.Reply(ctx, pull, "", body))
	}
	s.refused(s.forge.Reply(ctx, pull, "987654", "To nobody."), api.CodeNotFound)
	s.site.Status(head, "test", api.CIFailed)
	before := read
	read = s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.Len(t, read.Comments, 3) })
	assert.Equal(s, []string{"owner: Again, please.", "owner: Thank you.", "owner: Again, please."}, said(read.Comments))
	require.Len(s, read.Threads, 2)
	assert.Equal(s, first.ID, read.Threads[0].ID)
	assert.Equal(s, []string{"reviewer: Why two?", "owner: It follows one."}, said(read.Threads[0].Comments))
	assert.Equal(s, []string{"reviewer: And three?"}, said(read.Threads[1].Comments))
	require.Len(s, read.Reviews, 2, "one that only holds comments on lines is not listed")
	assert.Equal(s, []api.ReviewVerdict{api.ReviewChangesRequested, api.ReviewCommented}, []api.ReviewVerdict{read.Reviews[0].Verdict, read.Reviews[1].Verdict})
	assert.Equal(s, []string{"reviewer: Not yet.", "stranger: Passing by."}, said([]api.ForgeComment{read.Reviews[0].ForgeComment, read.Reviews[1].ForgeComment}))
	for _, check := range read.CI {
		assert.Equal(s, check.Name == "test", !containsID(before.CI, check.ID), "another run of %s has another ID, and the same run the same", check.Name)
	}
	ids := map[string]bool{read.Reviews[0].ID: true, read.Reviews[1].ID: true}
	for _, comments := range [][]api.ForgeComment{read.Comments, read.Threads[0].Comments, read.Threads[1].Comments} {
		for _, comment := range comments {
			ids[comment.ID] = true
			assert.False(s, comment.CreatedAt.IsZero())
		}
	}
	assert.Len(s, ids, 8, "no two have one ID")

	next := s.push("change", "src/a.txt", "one\n2\nthree\n")
	read = s.read(pull, func(t *assert.CollectT, read api.PullRequest) {
		assert.Equal(t, next, read.HeadCommit)
		assert.True(t, read.Threads[0].Outdated)
	})
	assert.Empty(s, read.CI, "those were of the old commit")
	assert.Equal(s, []any{2, head, false}, []any{read.Threads[0].Line, read.Threads[0].Commit, read.Threads[1].Outdated})
}

func containsID(checks []api.CICheck, id string) bool {
	return slices.ContainsFunc(checks, func(check api.CICheck) bool { return check.ID == id })
}
