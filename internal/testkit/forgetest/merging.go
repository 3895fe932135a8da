package forgetest

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func testMerging(s *scene) {
	ctx := s.Context()
	for _, c := range []struct {
		method           api.LandMethod
		commits, parents int // that main gains; of its new tip
	}{{api.LandMerge, 3, 2}, {api.LandSquash, 1, 1}, {api.LandRebase, 2, 1}} {
		branch := string(c.method)
		seen := s.commit(branch, branch+".txt", "first\n")
		head := s.push(branch, branch+".txt", "second\n")
		pull := s.open(s.forge, s.proposal(branch))
		before := s.awaitMergeable(pull, head, api.MergeClean).BaseCommit

		// A forge may be busy for a moment with what the last merge did to the base.
		merge := func(commit string) (err error) {
			s.eventually(func(t *assert.CollectT) {
				err = s.forge.Merge(ctx, pull, c.method, commit)
				assert.False(t, api.HasCode(err, api.CodeBusy), "%v", err)
			})
			return err
		}
		s.refused(merge(seen), api.CodeChangedMeanwhile)
		require.NoError(s, merge(head))
		require.NoError(s, merge(head), "a second try finds it done")

		read := s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.Equal(t, api.PullRequestMerged, read.State) })
		s.clone.Git("fetch", "--quiet", s.remote(owner, s.repo), "main")
		assert.Equal(s, s.clone.Git("rev-parse", "FETCH_HEAD"), read.MergeCommit)
		assert.Equal(s, "second", s.clone.Git("show", "FETCH_HEAD:"+branch+".txt"))
		assert.Len(s, strings.Fields(s.clone.Git("rev-list", before+"..FETCH_HEAD")), c.commits, c.method)
		assert.Len(s, strings.Fields(s.clone.Git("rev-parse", "FETCH_HEAD^@")), c.parents, c.method)
		assert.Equal(s, pull.Number, s.find(s.proposal(branch).Head))
	}
}

func testConflictAndLoss(s *scene) {
	head := s.push("change", "README.md", "Ours.\n")
	pull := s.open(s.forge, s.proposal("change"))
	s.awaitMergeable(pull, head, api.MergeClean)

	base := s.push("main", "README.md", "Theirs.\n")
	assert.Equal(s, base, s.awaitMergeable(pull, head, api.MergeConflict).BaseCommit)
	s.refused(s.forge.Merge(s.Context(), pull, api.LandMerge, head), api.CodeConflict)

	s.clone.Git("push", "--quiet", s.remote(owner, s.repo), ":refs/heads/change")
	read := s.read(pull, func(t *assert.CollectT, read api.PullRequest) { assert.True(t, read.HeadDeleted) })
	assert.Equal(s, []string{"change", head}, []string{read.Head, read.HeadCommit})
	assert.NotEqual(s, api.PullRequestMerged, read.State)
}
