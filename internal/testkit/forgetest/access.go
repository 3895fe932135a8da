package forgetest

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

func testAccess(s *scene) {
	ctx := s.Context()
	user, err := s.forge.User(ctx)
	require.NoError(s, err)
	assert.Equal(s, owner, user)

	repo, err := s.forge.Repository(ctx, s.repo)
	require.NoError(s, err)
	assert.Equal(s, []any{s.repo, "main", "", true}, []any{repo.Name, repo.DefaultBranch, repo.Parent, repo.CanPush})
	assert.Equal(s, s.site.URL()+"/"+s.repo+".git", repo.HTTPURL)
	assert.ElementsMatch(s, []api.LandMethod{api.LandMerge, api.LandSquash, api.LandRebase}, repo.MergeMethods)

	for _, token := range []string{s.site.Token(stranger), ""} {
		repo, err = s.site.Connect(token).Repository(ctx, s.repo)
		require.NoError(s, err, "what is public needs no token")
		assert.False(s, repo.CanPush)
	}
	for user, wanted := range map[string]bool{owner: true, reviewer: true, stranger: false, "nobody": false, "robot[bot]": false} {
		can, err := s.forge.CanWrite(ctx, s.repo, user)
		require.NoError(s, err, user)
		assert.Equal(s, wanted, can, user)
	}

	for _, token := range []string{"made-up-and-wrong", ""} {
		_, err = s.site.Connect(token).User(ctx)
		s.refused(err, api.CodeForgeLogin)
	}
	_, err = s.forge.Repository(ctx, s.repo+"-absent")
	s.refused(err, api.CodeNotFound)
	_, err = s.forge.Read(ctx, forge.Pull{Repo: s.repo, Number: 99})
	s.refused(err, api.CodeNotFound)
	for _, name := range []string{"", "owner", "owner/..", s.repo + "/pulls", s.repo + "?a=b"} {
		_, err = s.forge.Repository(ctx, name)
		s.refused(err, api.CodeInvalid, api.CodeNotFound)
	}
}

func testForking(s *scene) {
	ctx, outsider := s.Context(), s.as(stranger)
	fork, err := outsider.Fork(ctx, s.repo)
	require.NoError(s, err)
	assert.True(s, strings.HasPrefix(fork.Name, stranger+"/"), fork.Name)
	assert.Equal(s, []any{s.repo, true}, []any{fork.Parent, fork.CanPush})
	again, err := outsider.Fork(ctx, s.repo)
	require.NoError(s, err)
	assert.Equal(s, fork.Name, again.Name)

	// The repository has a branch of the same name, and a pull request from it.
	s.push("fix", "own.txt", "own\n")
	own := s.open(s.forge, s.proposal("fix"))
	head := s.commit("theirs", "theirs.txt", "theirs\n")
	s.clone.Git("push", "--quiet", s.remote(stranger, fork.Name), "theirs:refs/heads/fix")
	proposal := s.proposal("fix")
	proposal.Head.Repo = fork.Name
	assert.Zero(s, s.find(proposal.Head))
	pull := s.open(outsider, proposal)
	assert.NotEqual(s, own, pull)
	assert.Equal(s, pull, s.open(outsider, proposal))
	assert.Equal(s, pull.Number, s.find(proposal.Head))
	assert.Equal(s, own.Number, s.find(s.proposal("fix").Head))

	read := s.awaitMergeable(pull, head, api.MergeClean)
	assert.Equal(s, []string{stranger, fork.Name, "fix"}, []string{read.Author, read.HeadRepository, read.Head})
	assert.Contains(s, s.clone.Git("ls-remote", s.remote(owner, s.repo), fmt.Sprintf("refs/pull/%d/head", pull.Number)), head)
	s.refused(outsider.Merge(ctx, pull, api.LandMerge, head), api.CodeForgeScope)
	can, err := outsider.CanWrite(ctx, s.repo, stranger)
	assert.False(s, can, "whatever else is said: %v", err)
}

func testTopics(s *scene) {
	ctx := s.Context()
	var issues []int
	for _, title := range []string{"First", "Second", "Third"} {
		issues = append(issues, s.site.OpenIssue(stranger, title, "About the "+title))
	}
	s.push("change", "a.txt", "a\n")
	pull := s.open(s.forge, s.proposal("change"))
	list := func(kind api.OriginKind, limit int) (numbers []int) {
		topics, err := s.forge.List(ctx, s.repo, kind, limit)
		require.NoError(s, err)
		for i, topic := range topics {
			numbers = append(numbers, topic.Number)
			assert.NotEmpty(s, topic.Title)
			assert.False(s, topic.UpdatedAt.After(topics[max(i-1, 0)].UpdatedAt), "the most recently changed is first")
		}
		return numbers
	}
	assert.ElementsMatch(s, issues, list(api.OriginIssue, 50), "a pull request is no issue")
	assert.Len(s, list(api.OriginIssue, 2), 2)
	assert.Equal(s, []int{pull.Number}, list(api.OriginPullRequest, 50))
	s.site.Close(pull.Number)
	assert.Empty(s, list(api.OriginPullRequest, 50))

	require.NoError(s, s.as(reviewer).Reply(ctx, forge.Pull{Repo: s.repo, Number: issues[0]}, "", "I see it too."))
	issue, err := s.forge.Issue(ctx, s.repo, issues[0])
	require.NoError(s, err)
	assert.Equal(s, []string{"First", "About the First", stranger}, []string{issue.Title, issue.Body, issue.Author})
	assert.Equal(s, fmt.Sprintf("%s/%s/issues/%d", s.site.URL(), s.repo, issues[0]), issue.URL)
	assert.Equal(s, []string{"reviewer: I see it too."}, said(issue.Comments))
	_, err = s.forge.Issue(ctx, s.repo, 99)
	s.refused(err, api.CodeNotFound)
}
