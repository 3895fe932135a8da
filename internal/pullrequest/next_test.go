package pullrequest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func said(author string) api.ForgeComment {
	return api.ForgeComment{ID: author, Author: author, Body: "A remark", CreatedAt: time.Unix(1000, 0)}
}

func reviewed(author string, verdict api.ReviewVerdict) api.ForgeReview {
	return api.ForgeReview{ForgeComment: said(author), Verdict: verdict}
}

func mergeable() *api.PullRequest {
	return &api.PullRequest{
		Repository: api.Repository{Name: "owner/app"}, Number: 7, Author: "owner", Base: "main", Head: "fix", State: api.PullRequestOpen, Mergeable: api.MergeClean,
		CI: []api.CICheck{{ID: "1", Name: "test", State: api.CIPassed}, {ID: "2", Name: "docs", State: api.CISkipped}},
	}
}

func TestTheNextStep(t *testing.T) {
	type edit = func(*situation, *api.PullRequest)
	expired, offline := api.Errorf(api.CodeForgeLogin, "The token has expired."), api.Errorf(api.CodeForgeUnreachable, "Offline.")
	requested := []api.ForgeReview{reviewed("reviewer", api.ReviewChangesRequested), reviewed("reviewer", api.ReviewCommented)}
	thread := func(comments ...api.ForgeComment) []api.Thread { return []api.Thread{{Comments: comments}} }
	for _, row := range []struct {
		next api.NextStep
		why  string
		edit edit
	}{
		{api.NextNothing, "no changes", func(s *situation, _ *api.PullRequest) { s.PullRequest, s.hasWork = nil, false }},
		{api.NextNothing, "No remote", func(s *situation, _ *api.PullRequest) { s.PullRequest, s.refusal = nil, "No remote." }},
		{api.NextWait, "working", func(s *situation, _ *api.PullRequest) { s.PullRequest, s.working = nil, true }},
		{api.NextOpen, "for main in owner/app", func(s *situation, _ *api.PullRequest) { s.PullRequest = nil }},
		{api.NextOpen, "your fork", func(s *situation, _ *api.PullRequest) { s.PullRequest, s.NeedsFork = nil, true }},
		{api.NextSignIn, "expired", func(s *situation, _ *api.PullRequest) { s.PullRequest, s.Error = nil, expired }},
		{api.NextPush, "2 commits and 1 uncommitted file", func(s *situation, _ *api.PullRequest) {
			s.PullRequest, s.Repository, s.Unpushed, s.Uncommitted = nil, nil, 2, 1
		}},
		{api.NextDone, "link that git printed", func(s *situation, _ *api.PullRequest) {
			s.PullRequest, s.Repository, s.Link = nil, nil, "http://example.com"
		}},
		{api.NextDone, "merged into main", func(s *situation, pr *api.PullRequest) { pr.State, s.hasWork = api.PullRequestMerged, false }},
		{api.NextDone, "closed without", func(s *situation, pr *api.PullRequest) { pr.State, s.hasWork = api.PullRequestClosed, false }},
		{api.NextOpen, "since #7 was merged", func(_ *situation, pr *api.PullRequest) { pr.State = api.PullRequestMerged }},

		{api.NextMerge, "CI has passed", func(*situation, *api.PullRequest) {}},
		{api.NextMerge, "No CI", func(_ *situation, pr *api.PullRequest) { pr.CI = nil }},
		{api.NextSignIn, "expired", func(s *situation, _ *api.PullRequest) { s.Error = expired }},
		{api.NextWait, "last stood", func(s *situation, _ *api.PullRequest) { s.Error = offline }},
		{api.NextNothing, "was deleted", func(_ *situation, pr *api.PullRequest) { pr.HeadDeleted = true }},
		{api.NextWait, "working", func(s *situation, _ *api.PullRequest) { s.working, s.Uncommitted = true, 1 }},
		{api.NextPull, "1 commit that", func(s *situation, _ *api.PullRequest) { s.Unpulled, s.Unpushed = 1, 1 }},
		{api.NextPush, "1 commit to push", func(s *situation, pr *api.PullRequest) { s.Unpushed, pr.Mergeable = 1, api.MergeConflict }},
		{api.NextNothing, "Detached", func(s *situation, _ *api.PullRequest) { s.Unpushed, s.refusal = 1, "Detached." }},
		{api.NextWait, "last push", func(s *situation, pr *api.PullRequest) { s.lagging, pr.CI[0].State = true, api.CIFailed }},
		{api.NextResolveConflict, "conflicts with main", func(_ *situation, pr *api.PullRequest) {
			pr.Mergeable, pr.CI[0].State = api.MergeConflict, api.CIFailed
		}},
		{api.NextFixCI, "test failed", func(_ *situation, pr *api.PullRequest) { pr.CI[0].State, pr.CI[1].State = api.CIFailed, api.CIPending }},
		{api.NextAddressComments, "1 thread", func(_ *situation, pr *api.PullRequest) { pr.Threads = thread(said("reviewer")) }},
		{api.NextAddressComments, "1 thread", func(_ *situation, pr *api.PullRequest) { pr.Threads = thread(said("owner")) }},
		{api.NextMerge, "", func(_ *situation, pr *api.PullRequest) { pr.Threads = thread(said("reviewer"), said("owner")) }},
		{api.NextMerge, "", func(_ *situation, pr *api.PullRequest) { pr.Threads = []api.Thread{{Resolved: true}} }},
		{api.NextAddressComments, "reviewer asked", func(_ *situation, pr *api.PullRequest) { pr.Reviews = requested }},
		{api.NextWait, "review it again", func(s *situation, pr *api.PullRequest) { pr.Reviews, s.pushedAt = requested, time.Unix(2000, 0) }},
		{api.NextMerge, "", func(_ *situation, pr *api.PullRequest) {
			pr.Reviews = []api.ForgeReview{requested[0], reviewed("reviewer", api.ReviewApproved)}
		}},
		{api.NextUpdate, "latest of main", func(_ *situation, pr *api.PullRequest) { pr.Mergeable = api.MergeBehind }},
		{api.NextMarkReady, "draft", func(_ *situation, pr *api.PullRequest) { pr.Draft, pr.Mergeable = true, api.MergeBlocked }},
		{api.NextWait, "Waiting for test", func(_ *situation, pr *api.PullRequest) { pr.CI[0].State = api.CIPending }},
		{api.NextWait, "An approval", func(_ *situation, pr *api.PullRequest) {
			pr.Mergeable, pr.Blocked = api.MergeBlocked, "An approval is needed."
		}},
		{api.NextWait, "working out", func(_ *situation, pr *api.PullRequest) { pr.Mergeable = api.MergeUnknown }},
		{api.NextWait, "who may merge", func(s *situation, _ *api.PullRequest) { s.readOnly = true }},
	} {
		pr := mergeable()
		s := situation{Publication: api.Publication{Base: "main", Repository: &pr.Repository, PullRequest: pr}, hasWork: true}
		row.edit(&s, pr)
		next, why := s.next()
		assert.Equal(t, row.next, next, why)
		assert.Contains(t, why, row.why)
	}
}

func TestWhatIsNews(t *testing.T) {
	for want, edit := range map[string]func(*api.PullRequest){
		"#7 was merged":        func(pr *api.PullRequest) { pr.State = api.PullRequestMerged },
		"CI failed on #7":      func(pr *api.PullRequest) { pr.CI[0].State = api.CIFailed },
		"reviewer approved #7": func(pr *api.PullRequest) { pr.Reviews = []api.ForgeReview{reviewed("reviewer", api.ReviewApproved)} },
		"reviewer asked for changes to #7": func(pr *api.PullRequest) {
			pr.Reviews = []api.ForgeReview{reviewed("reviewer", api.ReviewChangesRequested)}
		},
		"stranger commented on #7": func(pr *api.PullRequest) { pr.Threads = []api.Thread{{Comments: []api.ForgeComment{said("stranger")}}} },
		"#7 conflicts with main":   func(pr *api.PullRequest) { pr.Mergeable = api.MergeConflict },
		"":                         func(pr *api.PullRequest) { pr.Threads = []api.Thread{{Comments: []api.ForgeComment{said("owner")}}} },
	} {
		after := mergeable()
		edit(after)
		about, isNews := newsOf(*mergeable(), *after)
		if assert.Equal(t, want != "", isNews, want) && isNews {
			assert.Equal(t, want, about.headline)
		}
		_, again := newsOf(*after, *after)
		assert.False(t, again, want)
	}
}

func TestAConflictIsNewsOnceHoweverOftenTheBaseMoves(t *testing.T) {
	r, told := record{PullRequest: mergeable()}, []int{}
	r.PullRequest.HeadCommit = "one"
	for i, judged := range []api.Mergeability{api.MergeUnknown, api.MergeConflict, api.MergeUnknown, api.MergeUnknown, api.MergeConflict, api.MergeClean, api.MergeUnknown, api.MergeConflict} {
		before, after := r.known(), *r.PullRequest
		after.Mergeable = judged
		r.replace(after)
		if _, isNews := newsOf(before, after); isNews {
			told = append(told, i)
		}
	}
	assert.Equal(t, []int{1, 7}, told)
}

func TestAPullRequestWhoseForkIsGoneIsNotPushedToTheBase(t *testing.T) {
	target := Target{Remotes: Remotes{Base: Remote{Address: "https://git.example.com/owner/app"}, BaseBranch: "main"}, Branch: "spinney/fix", Head: "main", hasFiles: true}
	target.Link = &api.PullRequestLink{Number: 7, State: api.PullRequestOpen, Base: "main", Head: "main", HeadRepository: "stranger/app"}
	assert.NoError(t, target.requirePushable(t.Context(), api.Agent{}))
	target.Link.HeadRepository = ""
	assert.True(t, api.HasCode(target.requirePushable(t.Context(), api.Agent{}), api.CodeBranchDeleted))
}

func TestPollsBackOff(t *testing.T) {
	start, quiet, running := time.Unix(0, 0), api.PullRequestLink{Mergeable: api.MergeClean}, api.PullRequestLink{CI: api.CIPending}
	for _, row := range []struct {
		name      string
		last      attempt
		link      api.PullRequestLink
		autopilot bool
		minutes   float64
	}{
		{"just after a change", attempt{}, quiet, false, 0.5},
		{"a little later", attempt{quiet: eagerPolls}, quiet, false, 1},
		{"for days", attempt{quiet: 5000}, quiet, false, 5},
		{"CI is running", attempt{quiet: 100}, running, false, 0.5},
		{"CI never ends", attempt{quiet: 5000}, running, false, 5},
		{"autopilot is watching", attempt{quiet: 5000}, quiet, true, 0.5},
		{"offline", attempt{failures: 3}, running, true, 2},
		{"offline for days", attempt{failures: 500}, running, true, 15},
		{"at a rate limit", attempt{failures: 1, retryAt: start.Add(time.Hour)}, running, true, 60},
	} {
		row.last.at = start
		assert.Equal(t, row.minutes, row.last.due(30*time.Second, row.link, row.autopilot).Sub(start).Minutes(), row.name)
	}
}
