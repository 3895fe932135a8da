package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
)

func refused(t *testing.T, err error, code api.Code, words string) {
	t.Helper()
	require.Error(t, err)
	assert.Equal(t, code, api.AsError(err).Code, "%v", err)
	assert.ErrorContains(t, err, words)
	assert.NotContains(t, err.Error(), "made-up-token")
}

func TestAnOpenThatIsRefusedSaysWhy(t *testing.T) {
	s := newScene(t)
	s.repo.Configure(fakegithub.Settings{NoDrafts: true})
	s.repo.Git("branch", "same", "main")
	expired, outside := s.hub.NewToken(owner, "repo"), s.hub.NewToken(owner, "repo")
	s.hub.Expire(expired)
	s.hub.RequireSSO(outside)
	good := s.Token(owner)
	for _, c := range []struct {
		token  string
		change func(*forge.Proposal)
		code   api.Code
		words  string
	}{
		{"", nil, api.CodeForgeLogin, "not signed in"},
		{expired, nil, api.CodeForgeLogin, "expired"},
		{outside, nil, api.CodeForgeScope, "single sign-on. Do that at " + s.hub.URL + "/orgs/owner/sso"},
		{s.hub.NewToken(owner, "gist"), nil, api.CodeForgeScope, "lacks the scope repo"},
		{s.Token(stranger), nil, api.CodeForgeScope, "from a fork"},
		{good, func(p *forge.Proposal) { p.Draft = true }, api.CodeRefused, "cannot have drafts"},
		{good, func(p *forge.Proposal) { p.Base = "gone" }, api.CodeBranchDeleted, "no branch gone to merge into"},
		{good, func(p *forge.Proposal) { p.Head.Name = "same" }, api.CodeRefused, "nothing to propose"},
		{good, func(p *forge.Proposal) { p.Title = "" }, api.CodeInvalid, "title"},
	} {
		proposal := s.proposal
		if c.change != nil {
			c.change(&proposal)
		}
		_, err := s.Connect(c.token).Open(t.Context(), "owner/app", proposal)
		refused(t, err, c.code, c.words)
	}
	assert.Empty(t, s.repo.Pulls())

	for scope, lacks := range map[string]bool{"gist": true, "public_repo": false, "repo": false, "": false} {
		repo, err := s.Connect(s.hub.NewToken(owner, scope)).Repository(t.Context(), "owner/app")
		require.NoError(t, err)
		assert.Equal(t, lacks, api.HasCode(repo.TokenFault, api.CodeForgeScope), "%q", scope)
	}

	s.repo.Configure(fakegithub.Settings{Private: true})
	_, err := s.Connect(s.hub.NewToken(owner, "public_repo")).Repository(t.Context(), "owner/app")
	refused(t, err, api.CodeForgeScope, "lacks the scope repo")
	_, err = s.Connect("").Repository(t.Context(), "owner/app")
	refused(t, err, api.CodeForgeLogin, "or it is private")
	assert.Equal(t, s.hub.URL, api.AsError(err).Forge)
}

func TestEachChangeIsMadeOnceWhenItsReplyIsLost(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	lose := func(operation string) {
		s.hub.Inject(fakegithub.Fault{Kind: fakegithub.LostReply, Operation: operation, Times: 1})
	}
	lose("pulls/create")
	s.proposal.Draft = true
	number, err := s.forge.Open(ctx, "owner/app", s.proposal)
	require.NoError(t, err)
	require.Equal(t, 1, number)
	pull := s.repo.Pull(1)

	refused(t, s.Connect(s.Token(stranger)).MarkReady(ctx, s.first), api.CodeForgeScope, "does not let you mark")
	refused(t, s.Connect(s.hub.NewToken(owner)).MarkReady(ctx, s.first), api.CodeForgeScope, "lacks the scope repo")
	lose("graphql")
	require.NoError(t, s.forge.MarkReady(ctx, s.first))
	lose("issues/create-comment")
	require.NoError(t, s.forge.Reply(ctx, s.first, "", "Ready."))
	lose("pulls/create-reply-for-review-comment")
	require.NoError(t, s.forge.Reply(ctx, s.first, pull.Thread(reviewer, "a.txt", 1, "Why?").ID, "Because."))
	lose("pulls/merge")
	require.NoError(t, s.forge.Merge(ctx, s.first, api.LandSquash, s.head))

	view := pull.View()
	assert.Equal(t, []int{1, 1, 2}, []int{len(s.repo.Pulls()), len(view.Comments), len(view.Threads[0].Comments)})
	assert.Equal(t, "merged", view.State)
}

// afterPost is a client that does something as soon as each POST has ended.
type afterPost struct {
	http.RoundTripper
	do func()
}

func (a afterPost) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPost {
		defer a.do()
	}
	return a.RoundTripper.RoundTrip(r)
}

func TestARetryAfterGoingOfflineMidwayAddsNoSecond(t *testing.T) {
	for name, kind := range map[string]fakegithub.FaultKind{"it took effect": fakegithub.LostReply, "it did not": fakegithub.Outage} {
		t.Run(name, func(t *testing.T) {
			s, breaks := newScene(t), false
			client := forge.NewClient()
			client.Transport = afterPost{client.Transport, func() { s.hub.SetOffline(breaks) }}
			flaky, err := New(forge.Endpoint{URL: s.hub.URL, Token: s.Token(owner), HTTP: client})
			require.NoError(t, err)
			twice := func(operation string, try func() error) {
				breaks = true
				s.hub.Inject(fakegithub.Fault{Kind: kind, Operation: operation, Times: 1})
				refused(t, try(), api.CodeForgeUnreachable, "ry again")
				breaks = false
				s.hub.SetOffline(false)
				require.NoError(t, try())
			}
			twice("pulls/create", func() error {
				_, err := flaky.Open(t.Context(), "owner/app", s.proposal)
				return err
			})
			twice("issues/create-comment", func() error { return flaky.Reply(t.Context(), s.first, "", "Done.") })
			require.Len(t, s.repo.Pulls(), 1)
			assert.Len(t, s.repo.Pull(1).View().Comments, 1)
		})
	}
}

func TestOpensAtOnceOrIntoAnotherBaseFindTheFirst(t *testing.T) {
	s := newScene(t)
	s.repo.Git("branch", "release", "main")
	open := func(proposal forge.Proposal) {
		number, err := s.forge.Open(t.Context(), "owner/app", proposal)
		assert.Equal(t, []any{1, nil}, []any{number, err})
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { open(s.proposal) })
	}
	all.Wait()
	s.proposal.Base = "release"
	open(s.proposal)
	assert.Len(t, s.repo.Pulls(), 1)
}

func TestGitHubsLimitsAreHonoured(t *testing.T) {
	s := newScene(t)
	s.openPull().Thread(reviewer, "a.txt", 1, "Why?")
	for _, kind := range []fakegithub.FaultKind{fakegithub.RateLimit, fakegithub.SecondaryLimit} {
		for _, operation := range []string{"pulls/list-reviews", "graphql"} {
			limited := s.Connect(s.Token(owner))
			s.hub.Inject(fakegithub.Fault{Kind: kind, Operation: operation, Times: 1, For: 40 * time.Minute})
			_, err := limited.Read(t.Context(), s.first)
			refused(t, err, api.CodeForgeRateLimit, "Try again in 40 minutes")
			assert.WithinDuration(t, time.Now().Add(40*time.Minute), *api.AsError(err).RetryAt, time.Minute)
			asked := s.hub.Count(operation)
			_, err = limited.Read(t.Context(), s.first)
			refused(t, err, api.CodeForgeRateLimit, "rate limit")
			assert.Equal(t, asked, s.hub.Count(operation))
		}
	}
}

// These are the replies of what stands before GitHub, and of tokens that the stand-in does not have.
func TestOtherRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status      int
		needs, body string
		code        api.Code
		words       string
	}{
		{403, "pull_requests=write", `{"message": "Resource not accessible"}`, api.CodeForgeScope, "the permission pull_requests=write"},
		{403, "", `{"message": "Your address\nis not allowed"}`, api.CodeForgeScope, "Your address is not allowed."},
		{400, "", `{"message": "Bad header: Bearer made-up-token"}`, api.CodeForgeFailed, "Bearer (the token)"},
		{500, "", "", api.CodeForgeFailed, "status 500"},
		{503, "", "<html>", api.CodeForgeUnreachable, "status 503"},
		{200, "", "<html>Sign in to the network</html>", api.CodeForgeFailed, "not one of GitHub's API"},
		{200, "", "null", api.CodeForgeFailed, "not one of GitHub's API"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Accepted-Github-Permissions", c.needs)
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.body)
		}))
		odd, err := New(forge.Endpoint{URL: server.URL, Token: "made-up-token"})
		require.NoError(t, err)
		_, err = odd.Read(t.Context(), forge.Pull{Repo: "owner/app", Number: 1})
		refused(t, err, c.code, c.words)
		server.Close()
	}
}
