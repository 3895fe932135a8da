//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
)

// unlucky is a publisher with one finished agent, whose forge is about to fail.
type unlucky struct {
	*publisher
	remote     *fakegithub.Repo
	id, branch string
}

func newUnlucky(t *testing.T) unlucky {
	u := unlucky{publisher: newPublisher(t, fakegithub.Owner)}
	u.remote = u.publish("owner/app", u.repo, "origin")
	agent := u.finish(`write a.txt "one\ntwo\nthree"`)
	u.id, u.branch = agent.ID, agent.Checkouts[0].Branch
	t.Cleanup(func() {
		log, _ := os.ReadFile(filepath.Join(u.Dir, client.LogFile))
		assert.NotContains(t, string(log)+u.repo.Read(".git/config"), "made-up-token")
	})
	return u
}

// signIn gives the daemon a new token, which has a rate limit of its own.
func (u unlucky) signIn(scopes ...string) string {
	u.t.Helper()
	token := u.hub.NewToken(fakegithub.Owner, scopes...)
	must(u.c.SaveForge(u.Ctx, api.SaveForge{URL: u.hub.URL, Token: token}))(u.t)
	return token
}

// cannotOpen tries twice, by the API and by the command. Each must say the same words, and no token.
func (u unlucky) cannotOpen(code api.Code, status int, words string) api.Error {
	u.t.Helper()
	_, err := u.c.OpenPullRequests(u.Ctx, u.id, api.OpenPullRequests{})
	failure := requireCode(u.t, code, err)
	assert.Contains(u.t, failure.Message+failure.Output, words)
	assert.NotContains(u.t, failure.Message+failure.Output, "made-up-token")
	u.refusedWith(status, words, "pr", u.id)
	return failure
}

// opensOnlyOne retries, and returns the one pull request that there must then be, with all of the agent's work.
func (u unlucky) opensOnlyOne() *fakegithub.Pull {
	u.t.Helper()
	opened := u.publications("pr", u.id).Roots[0]
	require.Len(u.t, u.remote.Pulls(), 1)
	require.Nil(u.t, opened.Error)
	assert.Equal(u.t, []any{1, u.remote.Tip(u.branch), 0, 0}, []any{opened.PullRequest.Number, opened.PullRequest.HeadCommit, opened.Unpushed, opened.Uncommitted})
	return u.remote.Pull(1)
}

// showsFault checks that the tab keeps the pull request as it was last read, and says why.
func (u unlucky) showsFault(code api.Code) api.Publication {
	u.t.Helper()
	shown := must(u.c.PullRequests(u.Ctx, u.id, true))(u.t).Roots[0]
	require.NotNil(u.t, shown.Error)
	assert.Equal(u.t, code, shown.Error.Code, shown.Error.Message)
	assert.NotNil(u.t, shown.PullRequest)
	return shown
}

func TestForgeFaultsOfTheToken(t *testing.T) {
	u := newUnlucky(t)
	u.hub.Expire(u.hub.Token(fakegithub.Owner))
	assert.Equal(t, u.hub.URL, u.cannotOpen(api.CodeForgeLogin, 1, "expired").Forge)

	u.hub.RequireSSO(u.signIn("repo"))
	u.cannotOpen(api.CodeForgeScope, 1, "single sign-on")
	u.signIn("gist")
	u.cannotOpen(api.CodeForgeScope, 1, "scope repo")
	u.signIn("repo")
	u.anotherTurn(u.id, `write .github/workflows/ci.yml "on: push"`)
	u.cannotOpen(api.CodeForgeScope, 1, "workflow scope")
	assert.Empty(t, u.remote.Pulls())

	token := u.signIn("repo", "workflow")
	u.opensOnlyOne()
	u.hub.Expire(token)
	assert.Equal(t, api.NextSignIn, u.showsFault(api.CodeForgeLogin).Next)
	u.cannotOpen(api.CodeForgeLogin, 1, "expired")
	u.signIn("repo")
	u.opensOnlyOne()
}

func TestForgeFaultsOfTheNetwork(t *testing.T) {
	u := newUnlucky(t)
	u.hub.SetOffline(true)
	u.cannotOpen(api.CodeForgeUnreachable, 1, "offline")
	u.refusedWith(1, "could not reach", "push", u.id)
	u.hub.SetOffline(false)

	lift := u.hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage, Operation: "pulls/create"})
	assert.Contains(t, u.cannotOpen(api.CodeForgeUnreachable, 1, "status 502").Message, "The branch is pushed")
	lift()

	u.hub.Inject(fakegithub.Fault{Kind: fakegithub.RateLimit, Operation: "pulls/create", Times: 1, For: 30 * time.Minute})
	limited := u.cannotOpen(api.CodeForgeRateLimit, 1, "rate limit")
	assert.WithinDuration(t, time.Now().Add(30*time.Minute), *limited.RetryAt, 2*time.Minute)
	requests := u.hub.Requests()
	assert.Equal(t, "pulls/create", requests[len(requests)-1].Operation, "nothing has been asked since the refusal")
	assert.Empty(t, u.remote.Pulls())

	// It is opened, but the daemon hears nothing of that, and cannot read it either.
	u.signIn("repo")
	u.hub.Inject(fakegithub.Fault{Kind: fakegithub.LostReply, Operation: "pulls/create"})
	lift = u.hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage, Operation: "pulls/get"})
	u.cannotOpen(api.CodeForgeUnreachable, 1, "status 502")
	lift()
	pull := u.opensOnlyOne()

	u.hub.SetOffline(true)
	u.showsFault(api.CodeForgeUnreachable)
	u.hub.Inject(fakegithub.Fault{Kind: fakegithub.SecondaryLimit, Times: 1})
	u.hub.SetOffline(false)
	pull.Check(fakegithub.Check{Name: "unit", State: fakegithub.Passed})
	u.untilLinked(u.id, func(link api.PullRequestLink) bool { return link.CI == api.CIPassed }) // with no click

	u.hub.SetPageSize(2)
	for i := range 5 {
		pull.Thread(fakegithub.Reviewer, "a.txt", 1, fmt.Sprint("Thread ", i)).Resolve()
		pull.Comment(fakegithub.Reviewer, fmt.Sprint("Comment ", i))
		pull.Review(fakegithub.Reviewer, fakegithub.Remark, fmt.Sprint("Review ", i))
		pull.Check(fakegithub.Check{Name: fmt.Sprint("run ", i), State: fakegithub.Passed})
		u.remote.Status(pull.View().HeadCommit, fakegithub.Check{Name: fmt.Sprint("status ", i), State: fakegithub.Passed})
	}
	read := u.nextStepIs(u.id, api.NextMerge).PullRequest
	assert.Equal(t, []int{5, 5, 5, 11}, []int{len(read.Threads), len(read.Comments), len(read.Reviews), len(read.CI)})

	u.hub.Inject(fakegithub.Fault{Kind: fakegithub.LostReply, Operation: "issues/create-comment"})
	u.hub.Inject(fakegithub.Fault{Kind: fakegithub.LostReply, Operation: "pulls/merge"})
	u.Run("pr", "reply", u.id, "Merging.")
	assert.Equal(t, api.NextDone, u.publications("pr", "merge", u.id).Roots[0].Next)
	assert.Len(t, pull.View().Comments, 6)
	assert.Len(t, u.remote.Pulls(), 1)
}

func TestForgeFaultsOfTheBranch(t *testing.T) {
	u := newUnlucky(t)
	u.remote.RejectPushes("Commits must be signed")
	u.cannotOpen(api.CodePushRejected, 3, "Commits must be signed")
	u.remote.RejectPushes("")
	u.remote.Protect(u.branch, fakegithub.Protection{})
	u.cannotOpen(api.CodeBranchProtected, 3, "protects that branch")
	assert.Empty(t, u.remote.Tip(u.branch))
	u.remote.Unprotect(u.branch)
	pull := u.opensOnlyOne()

	theirs := u.remote.Commit(fakegithub.Reviewer, u.branch, "Add a note", map[string]string{"note.txt": "theirs\n"})
	u.anotherTurn(u.id, "write b.txt ours")
	u.cannotOpen(api.CodePushRejected, 3, "never pushes over them")
	assert.Equal(t, theirs, u.remote.Tip(u.branch))
	u.Run("pr", "pull", u.id)
	u.opensOnlyOne()
	assert.Equal(t, "theirs\n", u.remote.File(u.branch, "note.txt"))

	u.remote.Protect("main", fakegithub.Protection{Approvals: 1})
	assert.Contains(t, u.nextStepIs(u.id, api.NextWait).Why, "approving review")
	u.refusedWith(3, "is protected: At least 1 approving review", "pr", "merge", u.id)

	// GitHub closes a pull request whose branch is deleted. No retry brings either back unasked.
	u.remote.DeleteBranch(u.branch)
	read := must(u.c.PullRequests(u.Ctx, u.id, true))(t).Roots[0].PullRequest
	assert.Equal(t, []any{api.PullRequestClosed, true}, []any{read.State, read.HeadDeleted})
	for _, command := range []string{"pr", "push"} {
		u.refusedWith(3, "deleted", command, u.id)
	}
	assert.Equal(t, []any{"", 1, "closed"}, []any{u.remote.Tip(u.branch), len(u.remote.Pulls()), pull.View().State})
}
