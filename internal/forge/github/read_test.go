package github

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
)

const (
	owner    = fakegithub.Owner
	reviewer = fakegithub.Reviewer
	stranger = fakegithub.Stranger
)

// scene is a site with a branch that is ready for a pull request, as its owner.
type scene struct {
	site
	forge    forge.Forge
	head     string
	proposal forge.Proposal
	first    forge.Pull
}

func newScene(t *testing.T) scene {
	t.Parallel()
	s := scene{site: newSite(t), first: forge.Pull{Repo: "owner/app", Number: 1}}
	s.forge = s.Connect(s.Token(owner))
	s.head = s.repo.Commit(owner, "change", "Add a", map[string]string{"a.txt": "one\ntwo\nthree\n", "README.md": "# Changed\n"})
	s.proposal = forge.Proposal{Head: forge.Branch{Repo: "owner/app", Name: "change"}, Base: "main", Title: "Add a"}
	return s
}

func (s scene) openPull() *fakegithub.Pull {
	return s.repo.OpenPull(owner, "change", "main", "Add a", "")
}

func (s scene) read() api.PullRequest {
	s.t.Helper()
	read, err := s.forge.Read(s.t.Context(), s.first)
	require.NoError(s.t, err)
	return read
}

func TestAnUnchangedPullRequestCostsNothingOfTheLimit(t *testing.T) {
	s := newScene(t)
	s.hub.SetPageSize(2)
	pull := s.openPull()
	var last *fakegithub.Thread
	for line := range 3 {
		last = pull.Thread(reviewer, "a.txt", line+1, "Why?")
		pull.Comment(reviewer, "And this.")
	}
	before := s.read()
	asked := len(s.hub.Requests())
	assert.Equal(t, before, s.read())
	for _, request := range s.hub.Requests()[asked:] {
		assert.Equal(t, http.StatusNotModified, request.Status, request.Operation)
	}

	last.ResolveQuietly()
	assert.False(t, s.read().Threads[2].Resolved)
	fresh, err := s.forge.Read(forge.Fresh(t.Context()), s.first)
	require.NoError(t, err)
	assert.True(t, fresh.Threads[2].Resolved, "the user asked")

	pull.Thread(reviewer, "a.txt", 1, "Never mind.").ResolveQuietly()
	assert.True(t, s.read().Threads[3].Resolved, "something changed")

	late := pull.Thread(reviewer, "a.txt", 1, "One more.")
	s.read()
	late.ResolveQuietly()
	remembered := &s.forge.(*client).reviewed
	state, _ := remembered.Get(s.first)
	state.at = state.at.Add(-reviewStateLife)
	remembered.Put(s.first, state)
	assert.True(t, s.read().Threads[4].Resolved, "a minute has passed")
}

func TestThreadsFollowTheirLines(t *testing.T) {
	s := newScene(t)
	pull := s.openPull()
	pull.Thread(reviewer, "a.txt", 3, "Moves.")
	pull.Thread(reviewer, "a.txt", 2, "Changes.")
	pull.Thread(reviewer, "a.txt", 0, "On the file.")
	pull.Thread(reviewer, "README.md", -1, "On what was removed.")
	pull.Review(owner, fakegithub.Unsubmitted, "Half a thought.")
	next := s.repo.Commit(owner, "change", "Change a", map[string]string{"a.txt": "zero\none\n2\nthree\n"})
	for _, token := range []string{s.Token(owner), ""} {
		s.forge = s.Connect(token)
		read := s.read()
		var places [][]any
		for _, thread := range read.Threads {
			places = append(places, []any{thread.Side, thread.Line, thread.Commit, thread.Outdated})
		}
		assert.Equal(t, [][]any{{"new", 4, next, false}, {"new", 2, s.head, true}, {"new", 0, next, false}, {"old", 1, next, false}}, places)
		assert.Empty(t, read.Reviews)
	}
}

func TestChecksAndTheirLogs(t *testing.T) {
	s := newScene(t)
	s.hub.SetPageSize(3)
	pull := s.openPull()
	long := strings.Repeat("a line of a long log, which is only there to fill it\n", 30_000) + "FAIL: TestTotal\n"
	for _, check := range []fakegithub.Check{
		{Name: "build", Workflow: "Linux", State: fakegithub.Failed, Log: "an old run\n"},
		{Name: "build", Workflow: "Windows", State: fakegithub.Failed, Log: "no such file\nexit 1\n"},
		{Name: "build", Workflow: "Linux", State: fakegithub.Passed, Log: "ok\n"},
		{Name: "docs", State: fakegithub.Skipped, Log: "unused"},
		{Name: "e2e", State: fakegithub.Pending, Log: "not yet"},
		{Name: "lint", State: fakegithub.Failed, Summary: "1 problem", Annotations: map[string]string{"a.txt": "too short"}},
		{Name: "slow", State: "timed_out"},
		{Name: "test", State: fakegithub.Failed, Log: long},
	} {
		pull.Check(check)
	}
	s.repo.Status(s.head, fakegithub.Check{Name: "other", State: "error", Summary: "It crashed."})

	var rows [][]any
	for _, check := range s.read().CI {
		log, err := s.forge.Log(t.Context(), s.first, check.ID)
		assert.Equal(t, !check.HasLog && check.Name != "docs", api.HasCode(err, api.CodeNotFound), "%s: %v", check.Name, err)
		if check.Name == "test" {
			assert.True(t, strings.HasSuffix(long, log) && len(log) > forge.MaxLogBytes/2 && len(log) <= forge.MaxLogBytes, "its end is kept")
			log = log[len(log)-16:]
		}
		rows = append(rows, []any{check.Name, check.State, check.Summary, log})
	}
	assert.Equal(t, [][]any{
		{"Linux / build", api.CIPassed, "", "ok\n"},
		{"Windows / build", api.CIFailed, "", "no such file\nexit 1\n"},
		{"docs", api.CISkipped, "", "unused"},
		{"e2e", api.CIPending, "", ""},
		{"lint", api.CIFailed, "1 problem", "1 problem\na.txt:1: failure: too short\n"},
		{"other", api.CIFailed, "It crashed.", ""},
		{"slow", api.CIFailed, "It ran out of time.", ""},
		{"test", api.CIFailed, "", "FAIL: TestTotal\n"},
	}, rows)
}

func TestATokenThatIsRefusedCheckRunsReadsActionsAndSaysWhatItCannot(t *testing.T) {
	s := newScene(t)
	s.hub.SetPageSize(2)
	pull := s.openPull()
	forbid := func(operation string) func() {
		return s.hub.Inject(fakegithub.Fault{Kind: fakegithub.Forbidden, Operation: operation})
	}
	lift := forbid("checks/list-for-ref")
	forbid("checks/get")
	stands := func(state api.CIState, words string) []api.CICheck {
		t.Helper()
		checks := s.read().CI
		unread := checks[len(checks)-1]
		assert.Equal(t, []any{"Checks that cannot be read", state}, []any{unread.Name, unread.State})
		assert.Contains(t, unread.Summary, words)
		return checks[:len(checks)-1]
	}
	pull.Check(fakegithub.Check{Name: "build", Workflow: "Linux", State: fakegithub.Passed, Log: "ok\n"})
	assert.Len(t, stands(api.CISkipped, "no other has failed"), 1)
	pull.Check(fakegithub.Check{Workflow: "Docs", State: fakegithub.Pending})
	stands(api.CIPending, "has not finished")
	pull.Check(fakegithub.Check{Workflow: "Docs", State: fakegithub.Passed})
	pull.Check(fakegithub.Check{Name: "another app's", State: fakegithub.Failed})
	assert.Len(t, stands(api.CIPending, "Others may have failed"), 1)

	pull.Check(fakegithub.Check{Name: "build", Workflow: "Windows", State: fakegithub.Passed, Log: "an old run\n"})
	pull.Check(fakegithub.Check{Name: "build", Workflow: "Windows", State: fakegithub.Failed, Log: "exit 1\n"})
	pull.Check(fakegithub.Check{Workflow: "Docs", State: "startup_failure"})
	var rows [][]any
	for _, check := range stands(api.CIPending, "Others may have failed") {
		log, err := s.forge.Log(t.Context(), s.first, check.ID)
		assert.Equal(t, check.HasLog, err == nil, "%s: %v", check.Name, err)
		rows = append(rows, []any{check.Name, check.State, check.Summary, log})
	}
	assert.Equal(t, [][]any{
		{"Docs", api.CIFailed, "It could not start.", ""}, {"Linux / build", api.CIPassed, "", "ok\n"}, {"Windows / build", api.CIFailed, "", "exit 1\n"},
	}, rows)
	assert.Equal(t, 1, s.hub.Count("checks/list-for-ref"), "a refusal counts against the limit")

	s.hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage, Operation: "actions/list-jobs-for-workflow-run", Times: 1})
	_, err := s.forge.Read(t.Context(), s.first)
	require.Error(t, err)
	forbid("actions/list-workflow-runs-for-repo")
	forbid("repos/get-combined-status-for-ref")
	assert.Empty(t, stands(api.CIPending, "read Actions and Commit statuses"))

	lift()
	fresh, err := s.forge.Read(forge.Fresh(t.Context()), s.first)
	require.NoError(t, err)
	assert.Equal(t, "another app's", fresh.CI[0].Name)
}

func TestAProtectedBaseSaysWhatItWaitsFor(t *testing.T) {
	s := newScene(t)
	pull := s.openPull()
	s.repo.Protect("main", fakegithub.Protection{Approvals: 1, Checks: []string{"test"}, UpToDate: true})
	stands := func(mergeable api.Mergeability, blocked, refusal string) {
		t.Helper()
		read := s.read()
		assert.Equal(t, []any{mergeable, blocked}, []any{read.Mergeable, read.Blocked})
		refused(t, s.forge.Merge(t.Context(), s.first, api.LandMerge, s.head), api.CodeBranchProtected, refusal)
	}
	stands(api.MergeBlocked, "It needs an approving review.", "At least 1 approving review")
	pull.Review(reviewer, fakegithub.RequestChanges, "No.")
	stands(api.MergeBlocked, "A reviewer has asked for changes.", "approving review")
	pull.Review(reviewer, fakegithub.Approve, "")
	stands(api.MergeBlocked, "", `Required status check "test"`)
	pull.Check(fakegithub.Check{Name: "test", State: fakegithub.Passed})
	pull.Check(fakegithub.Check{Name: "optional", State: fakegithub.Failed})
	assert.Equal(t, api.MergeClean, s.read().Mergeable)
	s.repo.Commit(reviewer, "main", "Add b", map[string]string{"b.txt": "b\n"})
	stands(api.MergeBehind, "", "not up to date")

	s.repo.Unprotect("main")
	s.repo.Configure(fakegithub.Settings{Undecided: true, MergeMethods: []string{"squash"}, DeleteMerged: true})
	assert.Equal(t, api.MergeUnknown, s.read().Mergeable)
	repo, err := s.forge.Repository(t.Context(), "owner/app")
	require.NoError(t, err)
	assert.Equal(t, []api.LandMethod{api.LandSquash}, repo.MergeMethods)
	refused(t, s.forge.Merge(t.Context(), s.first, api.LandRebase, s.head), api.CodeRefused, "Choose another way")
	require.NoError(t, s.forge.Merge(t.Context(), s.first, api.LandSquash, s.head))
	read := s.read()
	assert.Equal(t, []any{api.PullRequestMerged, true}, []any{read.State, read.HeadDeleted})
}

func TestSomeoneWithAForkLearnsWhichReviewersMayWrite(t *testing.T) {
	s := newScene(t)
	s.forge = s.Connect(s.Token(stranger))
	pull := s.openPull()
	writers := func() []string {
		s.read()
		return slices.DeleteFunc([]string{owner, reviewer, stranger}, func(user string) bool {
			can, err := s.forge.CanWrite(t.Context(), "owner/app", user)
			require.NoError(t, err)
			return !can
		})
	}
	assert.Equal(t, []string{owner}, writers(), "GitHub does not say yet")
	pull.Thread(reviewer, "a.txt", 1, "Why?").Reply(stranger, "Because.")
	assert.Equal(t, []string{owner, reviewer}, writers())
	s.repo.Grant(reviewer, "read")
	assert.Equal(t, []string{owner}, writers())
}

func TestARepositoryThatWasHandedOverIsFollowed(t *testing.T) {
	s := newScene(t)
	s.repo.Rename("reviewer/product")
	for range 2 {
		number, err := s.forge.Open(t.Context(), "owner/app", s.proposal)
		require.NoError(t, err)
		assert.Equal(t, 1, number)
	}
	assert.Equal(t, "owner/app", s.read().HeadRepository)
}

func TestWhereTheAPIsAre(t *testing.T) {
	for site, wanted := range map[string][2]string{
		"https://github.com":           {"https://api.github.com/", "https://api.github.com/graphql"},
		"https://example.ghe.com":      {"https://api.example.ghe.com/", "https://api.example.ghe.com/graphql"},
		"https://api.example.com:8443": {"https://api.example.com:8443/api/v3/", "https://api.example.com:8443/api/graphql"},
	} {
		parsed, err := url.Parse(site)
		require.NoError(t, err)
		rest, graph := apiURLs(parsed)
		assert.Equal(t, wanted, [2]string{rest, graph})
	}
}
