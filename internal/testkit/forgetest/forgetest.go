// Package forgetest is the contract of forge.Forge: the tests that every vendor's package passes against its server.
package forgetest

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// The users of a Site.
const (
	owner    = "owner"
	reviewer = "reviewer"
	stranger = "stranger"
)

// Site is a new public repository whose branch main holds a README.md, and what other people do to it.
// The user owner is its administrator, reviewer may write to it, and stranger may only read.
type Site interface {
	// Repo returns its OWNER/NAME, and URL its forge's address.
	Repo() string
	URL() string
	Token(user string) string
	Connect(token string) forge.Forge

	Status(commit, name string, state api.CIState)
	Review(number int, user string, verdict api.ReviewVerdict, body string)
	Thread(number int, user, path string, line int, body string)
	OpenIssue(user, title, body string) int
	Close(number int)
}

// Run holds a vendor's package to the contract, in parallel tests that each have their own Site.
func Run(t *testing.T, newSite func(*testing.T) Site) {
	for name, test := range map[string]func(*scene){
		"Access":          testAccess,
		"Opening":         testOpening,
		"Reviewing":       testReviewing,
		"Merging":         testMerging,
		"ConflictAndLoss": testConflictAndLoss,
		"Forking":         testForking,
		"Topics":          testTopics,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newSite(t)
			test(&scene{T: t, site: site, repo: site.Repo(), forge: site.Connect(site.Token(owner))})
		})
	}
}

// scene is one test's site, as its owner.
type scene struct {
	*testing.T
	site  Site
	repo  string
	forge forge.Forge
	clone *gitrepo.Repo
}

func (s *scene) as(user string) forge.Forge { return s.site.Connect(s.site.Token(user)) }

func (s *scene) remote(user, repo string) string {
	address, err := url.Parse(s.site.URL() + "/" + repo + ".git")
	require.NoError(s, err)
	address.User = url.UserPassword(user, s.site.Token(user))
	return address.String()
}

// commit makes one in the clone, on a branch that starts where main first was.
func (s *scene) commit(branch, path, content string) string {
	s.Helper()
	if s.clone == nil {
		s.clone = gitrepo.Init(s.T)
		s.clone.Git("fetch", "--quiet", s.remote(owner, s.repo), "main:refs/tags/start")
	}
	if _, err := s.clone.TryGit("switch", "--quiet", branch); err != nil {
		s.clone.Git("switch", "--quiet", "--create", branch, "start")
	}
	s.clone.Write(path, content)
	return s.clone.Commit("Change " + path + " on " + branch)
}

func (s *scene) push(branch, path, content string) string {
	s.Helper()
	commit := s.commit(branch, path, content)
	s.clone.Git("push", "--quiet", s.remote(owner, s.repo), branch)
	return commit
}

func (s *scene) proposal(branch string) forge.Proposal {
	return forge.Proposal{Head: forge.Branch{Repo: s.repo, Name: branch}, Base: "main", Title: "Change " + branch, Body: "Why."}
}

// open tries until the forge has heard of the push, which some do in the background.
func (s *scene) open(as forge.Forge, proposal forge.Proposal) (pull forge.Pull) {
	s.Helper()
	var err error
	s.eventually(func(t *assert.CollectT) {
		pull.Number, err = as.Open(s.Context(), s.repo, proposal)
		assert.False(t, api.HasCode(err, api.CodeBranchDeleted), "%v", err)
	})
	require.NoError(s, err)
	return forge.Pull{Repo: s.repo, Number: pull.Number}
}

func (s *scene) eventually(check func(*assert.CollectT)) {
	s.Helper()
	require.EventuallyWithT(s, check, time.Minute, 100*time.Millisecond)
}

// read returns a pull request once a check of it passes. A forge tells of nothing that it finishes later.
func (s *scene) read(pull forge.Pull, check func(*assert.CollectT, api.PullRequest)) (read api.PullRequest) {
	s.Helper()
	var err error
	s.eventually(func(t *assert.CollectT) {
		if read, err = s.forge.Read(s.Context(), pull); err == nil {
			check(t, read)
		}
	})
	require.NoError(s, err)
	return read
}

func (s *scene) awaitMergeable(pull forge.Pull, head string, wanted api.Mergeability) api.PullRequest {
	s.Helper()
	return s.read(pull, func(t *assert.CollectT, read api.PullRequest) {
		assert.Equal(t, head, read.HeadCommit)
		assert.Equal(t, wanted, read.Mergeable)
	})
}

func (s *scene) find(head forge.Branch) int {
	s.Helper()
	number, err := s.forge.Find(s.Context(), s.repo, head)
	require.NoError(s, err)
	return number
}

// refused checks that an error has one of some codes and no token in it.
func (s *scene) refused(err error, codes ...api.Code) {
	s.Helper()
	require.Error(s, err)
	assert.Contains(s, codes, api.AsError(err).Code, "%v", err)
	for _, user := range []string{owner, reviewer, stranger} {
		assert.NotContains(s, err.Error(), s.site.Token(user))
	}
}
