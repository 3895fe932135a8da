package mirror

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func withPullRequest(root string, number int) api.Agent {
	return api.Agent{Checkouts: []api.Checkout{{Root: root}}, PullRequests: []api.PullRequestLink{{
		Root: root, Repository: api.Repository{Forge: "https://git.example.com", Name: "team/shop"}, Number: number, URL: "https://git.example.com/team/shop/pull/1",
		Base: "main", Head: "-dashed", HeadRepository: "team/shop", State: api.PullRequestOpen, Mergeable: api.MergeUnknown,
	}}}
}

func TestASitesMalformedPullRequestIsRefused(t *testing.T) {
	require.NoError(t, checkPublishing(withPullRequest("/there", 1)))
	for name, spoil := range map[string]func(*api.Agent){
		"script link":  func(a *api.Agent) { a.PullRequests[0].URL = "javascript:alert(1)" },
		"path as name": func(a *api.Agent) { a.PullRequests[0].Repository.Name = "../user" },
		"refspec":      func(a *api.Agent) { a.PullRequests[0].Head = "x:refs/heads/main" },
		"other root":   func(a *api.Agent) { a.PullRequests[0].Root = "/etc" },
		"twice":        func(a *api.Agent) { a.PullRequests = append(a.PullRequests, a.PullRequests[0]) },
		"state":        func(a *api.Agent) { a.PullRequests[0].State = "approved" },
		"issue":        func(a *api.Agent) { a.Issue = "file:///etc/passwd" },
		"upstream":     func(a *api.Agent) { a.Upstream = &api.Upstream{Root: "/there"} },
	} {
		a := withPullRequest("/there", 1)
		spoil(&a)
		assert.Error(t, checkPublishing(a), name)
	}
}

func TestOnlyASitesNewLinkIsTaken(t *testing.T) {
	mine, theirs := withPullRequest("/here", 2), withPullRequest("/there", 1)
	theirs.PullRequestPolicy, theirs.Issue, theirs.Upstream = &api.PullRequestPolicy{Tool: true}, "https://git.example.com/x", &api.Upstream{Root: "/there", Branch: "main"}
	was := viewOf(theirs)
	heard := merge(mine, theirs, was, false)
	assert.Equal(t, mine.PullRequests, heard.PullRequests, "the site has yet to hear of the one that was opened here")
	assert.Equal(t, []any{mine.PullRequestPolicy, "", mine.Upstream}, []any{heard.PullRequestPolicy, heard.Issue, heard.Upstream})

	theirs.PullRequests[0].Number, theirs.PullRequests[0].State = 2, api.PullRequestMerged
	assert.Equal(t, mine.PullRequests, merge(mine, theirs, was, false).PullRequests, "only the forge says that it is merged")
	assert.Equal(t, withPullRequest("/here", 3).PullRequests, merge(mine, withPullRequest("/there", 3), was, false).PullRequests)
}
