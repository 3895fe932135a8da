package real

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	vendor "github.com/spinney-app/spinney/internal/forge/gitea"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/forgetest"
	"github.com/spinney-app/spinney/internal/testkit/gitea"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// site is one test's repository on the shared server.
type site struct {
	*testing.T
	server *gitea.Server
	repo   *gitea.Repo
}

func (s site) Repo() string             { return s.repo.Name }
func (s site) URL() string              { return s.server.URL }
func (s site) Token(user string) string { return s.server.Token(user) }
func (s site) Close(number int)         { s.repo.Close(number) }

func (s site) Status(commit, name string, state api.CIState) { s.repo.Status(commit, name, state, "") }
func (s site) OpenIssue(user, title, body string) int        { return s.repo.OpenIssue(user, title, body) }

func (s site) Review(number int, user string, verdict api.ReviewVerdict, body string) {
	s.repo.Review(number, user, verdict, body)
}

func (s site) Thread(number int, user, path string, line int, body string) {
	s.repo.Thread(number, user, path, line, body)
}

func (s site) Connect(token string) forge.Forge { return s.through(forge.NewClient(), token) }

func (s site) through(client *http.Client, token string) forge.Forge {
	f, err := vendor.New(forge.Endpoint{URL: s.server.URL, Token: token, HTTP: client})
	require.NoError(s, err)
	return f
}

// as has only the scopes that the docs ask for.
func (s site) as(user string) forge.Forge {
	return s.Connect(s.server.NewToken(s, user, gitea.Scopes...))
}

func (s site) open(f forge.Forge, branch, path, content string) (forge.Pull, string) {
	s.repo.Branch(branch)
	head := s.repo.Commit(gitea.Owner, branch, path, content)
	number, err := f.Open(s.Context(), s.repo.Name, forge.Proposal{Head: forge.Branch{Repo: s.repo.Name, Name: branch}, Base: "main", Title: branch})
	require.NoError(s, err)
	return forge.Pull{Repo: s.repo.Name, Number: number}, head
}

func (s site) read(f forge.Forge, pull forge.Pull, until func(api.PullRequest) bool) (read api.PullRequest) {
	s.Helper()
	gitea.Await(s, "the pull request to change", func() bool {
		var err error
		read, err = f.Read(s.Context(), pull)
		require.NoError(s, err)
		return until(read)
	})
	return read
}

func worked(read api.PullRequest) bool { return read.Mergeable != api.MergeUnknown }

func (s site) refused(err error, code api.Code, words string) {
	s.Helper()
	require.ErrorContains(s, err, words)
	assert.Equal(s, code, api.AsError(err).Code)
}

func TestGitea(t *testing.T) {
	t.Setenv(secret.KeyringVariable, "off")
	server := gitea.Start(t, "")
	newSite := func(t *testing.T) site { return site{t, server, server.NewRepo(t, nil)} }
	forgetest.Run(t, func(t *testing.T) forgetest.Site { return newSite(t) })
	for name, test := range map[string]func(site){
		"Protection": testProtection, "Threads": testThreads, "Actions": testActions, "Scopes": testScopes,
		"Teams": testTeams, "LostAnswers": testLostAnswers, "Files": testFiles, "Registry": testRegistry,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newSite(t))
		})
	}
}

func testProtection(s site) {
	ctx, owner := s.Context(), s.as(gitea.Owner)
	pull, head := s.open(owner, "change", "a.txt", "a\n")
	s.repo.Commit(gitea.Owner, "main", "b.txt", "b\n")
	s.repo.Protect("main", gitea.Fields{"required_approvals": 1, "enable_status_check": true, "status_check_contexts": []string{"ci*"}})
	s.repo.Status(head, "ci / test", api.CIFailed, "2 failed")
	s.repo.Status(head, "optional", api.CIFailed, "")
	for _, f := range []forge.Forge{owner, s.as(gitea.Reviewer)} {
		read := s.read(f, pull, func(read api.PullRequest) bool { return read.Mergeable == api.MergeBlocked })
		assert.Equal(s, "It needs 1 more approval. These checks must pass: ci / test.", read.Blocked)
		assert.Equal(s, "2 failed", read.CI[0].Summary)
	}
	s.refused(owner.Merge(ctx, pull, api.LandMerge, head), api.CodeBranchProtected, "status checks")

	s.repo.Status(head, "ci / test", api.CIPassed, "")
	s.repo.Review(pull.Number, gitea.Reviewer, api.ReviewApproved, "")
	assert.Equal(s, api.MergeClean, s.read(owner, pull, worked).Mergeable)
	s.repo.Call(gitea.Owner, "PATCH /branch_protections/main", gitea.Fields{"block_on_outdated_branch": true}, nil)
	assert.Equal(s, api.MergeBehind, s.read(owner, pull, worked).Mergeable)
	s.repo.Call(gitea.Owner, "PATCH /branch_protections/main", gitea.Fields{"block_on_outdated_branch": false}, nil)

	s.repo.Call(gitea.Owner, "PATCH ", gitea.Fields{"has_pull_requests": true, "allow_merge_commits": false, "default_merge_style": "rebase"}, nil)
	repo, err := owner.Repository(ctx, pull.Repo)
	require.NoError(s, err)
	assert.Equal(s, []api.LandMethod{api.LandRebase, api.LandSquash}, repo.MergeMethods)
	s.refused(owner.Merge(ctx, pull, api.LandMerge, head), api.CodeRefused, "does not allow")
	require.NoError(s, owner.Merge(ctx, pull, api.LandSquash, head))
	assert.Equal(s, "a\n", s.repo.File("main", "a.txt"))
}

func testThreads(s site) {
	ctx, owner := s.Context(), s.as(gitea.Owner)
	pull, head := s.open(owner, "change", "README.md", "one\ntwo\nthree\n")
	s.repo.Thread(pull.Number, gitea.Reviewer, "README.md", 3, "Drop this.")
	s.repo.Thread(pull.Number, gitea.Reviewer, "README.md", -1, "Keep the heading.")
	next := s.repo.Commit(gitea.Owner, "change", "README.md", "one\n")
	read := s.read(owner, pull, func(read api.PullRequest) bool { return read.HeadCommit == next && worked(read) })
	require.Len(s, read.Threads, 2)
	for _, thread := range read.Threads {
		require.NoError(s, owner.Reply(ctx, pull, thread.ID, "Done."), "even on a line that has gone")
	}
	var found []string
	for _, thread := range s.read(owner, pull, worked).Threads {
		found = append(found, fmt.Sprintln(thread.Side, thread.Line, thread.Commit == head, thread.Outdated, len(thread.Comments)))
	}
	assert.Equal(s, []string{"new 3 true true 2\n", "old 1 true false 2\n"}, found)

	s.repo.Resolve(gitea.Reviewer, read.Threads[0].ID)
	threads := s.read(owner, pull, worked).Threads
	assert.Equal(s, []bool{true, false}, []bool{threads[0].Resolved, threads[1].Resolved})

	s.repo.Call(gitea.Owner, fmt.Sprintf("POST /pulls/%d/reviews", pull.Number), gitea.Fields{
		"event": "PENDING", "body": "Not yet sent.", "comments": []gitea.Fields{{"path": "README.md", "new_position": 1, "body": "A note to self."}},
	}, nil)
	s.refused(owner.Reply(ctx, pull, threads[1].ID, "More."), api.CodeRefused, "You have begun a review")
	assert.Len(s, s.read(owner, pull, worked).Threads, 2, "what is not submitted is not shown")
}

func testActions(s site) {
	owner := s.as(gitea.Owner)
	const workflow = "on: push\njobs:\n  first: {runs-on: linux, steps: [{run: make}]}\n  second: {runs-on: linux, steps: [{run: make}]}\n"
	pull, head := s.open(owner, "change", ".gitea/workflows/ci.yml", workflow)
	s.repo.FinishJob(true, "all well")
	s.repo.FinishJob(false, "compiling", "--- FAIL: TestCart")
	s.repo.Status(head, "outside", api.CIFailed, "")
	read := s.read(owner, pull, func(read api.PullRequest) bool {
		return len(read.CI) == 3 && read.CI[0].State != api.CIPending && read.CI[1].State != api.CIPending
	})
	logs := map[api.CIState]string{}
	for _, check := range read.CI[:2] {
		assert.True(s, check.HasLog && strings.HasPrefix(check.URL, s.server.URL+"/"+pull.Repo+"/actions/runs/"), "%+v", check)
		var err error
		logs[check.State], err = owner.Log(s.Context(), pull, check.ID)
		require.NoError(s, err)
	}
	assert.Equal(s, map[api.CIState]string{api.CIPassed: "all well\n", api.CIFailed: "compiling\n--- FAIL: TestCart\n"}, logs)
	assert.False(s, read.CI[2].HasLog)
	for _, id := range []string{read.CI[2].ID, "none", "../../x-1"} {
		_, err := owner.Log(s.Context(), pull, id)
		s.refused(err, api.CodeNotFound, "has no log")
	}
	writer := s.as(gitea.Reviewer)
	log, err := writer.Log(s.Context(), pull, read.CI[1].ID)
	require.NoError(s, err, "a public repository's need no administrator")
	assert.Equal(s, logs[read.CI[1].State], log)
	s.repo.Call(gitea.Owner, "PATCH ", gitea.Fields{"private": true}, nil)
	_, err = writer.Log(s.Context(), pull, read.CI[1].ID)
	s.refused(err, api.CodeForgeScope, "read the logs")
}

func testScopes(s site) {
	ctx := s.Context()
	pull, _ := s.open(s.as(gitea.Owner), "change", "a.txt", "a\n")
	narrow := s.Connect(s.server.NewToken(s, gitea.Owner, "read:repository"))
	_, err := narrow.User(ctx)
	s.refused(err, api.CodeForgeScope, "lacks the scope read:user")
	s.refused(narrow.SetBody(ctx, pull, "More."), api.CodeForgeScope, "lacks the scope write:repository")
	s.refused(s.Connect("").SetBody(ctx, pull, "More."), api.CodeForgeLogin, "not signed in")
	s.refused(s.as(gitea.Stranger).SetBody(ctx, pull, "More."), api.CodeForgeScope, "does not let you change")
	for user, wanted := range map[string]bool{gitea.Owner: true, gitea.Reviewer: true, gitea.Stranger: false} {
		can, err := s.as(gitea.Reviewer).CanWrite(ctx, pull.Repo, user)
		require.NoError(s, err)
		assert.Equal(s, wanted, can, "%s, as one who is no administrator sees it", user)
	}
	s.repo.Call(gitea.Owner, "PATCH ", gitea.Fields{"private": true}, nil)
	_, err = s.Connect("").Read(ctx, pull)
	s.refused(err, api.CodeNotFound, "sign in")
	s.repo.Call(gitea.Owner, "PATCH ", gitea.Fields{"archived": true}, nil)
	s.refused(s.as(gitea.Owner).Reply(ctx, pull, "", "More."), api.CodeRefused, "archived")
}

func testTeams(s site) {
	s.server.Call(s, gitea.Owner, "POST /orgs", gitea.Fields{"username": "firm"}, nil)
	s.server.Call(s, gitea.Owner, "POST /orgs/firm/repos", gitea.Fields{"name": "app"}, nil)
	for user, access := range map[string]string{gitea.Reviewer: "write", gitea.Stranger: "read"} {
		var team struct{ ID int }
		s.server.Call(s, gitea.Owner, "POST /orgs/firm/teams", gitea.Fields{
			"name": access, "includes_all_repositories": true, "units_map": gitea.Fields{"repo.code": access, "repo.pulls": access},
		}, &team)
		s.server.Call(s, gitea.Owner, fmt.Sprintf("PUT /teams/%d/members/%s", team.ID, user), nil, nil)
	}
	for _, asker := range []string{gitea.Owner, gitea.Reviewer} {
		for user, wanted := range map[string]bool{gitea.Owner: true, gitea.Reviewer: true, gitea.Stranger: false} {
			can, err := s.as(asker).CanWrite(s.Context(), "firm/app", user)
			require.NoError(s, err)
			assert.Equal(s, wanted, can, "%s asks about %s", asker, user)
		}
	}
}

// lossy loses the answer to the next change that succeeds.
type lossy struct{ armed atomic.Bool }

func (l *lossy) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && request.Method == http.MethodPost && response.StatusCode < 300 && l.armed.Swap(false) {
		return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
	}
	return response, err
}

func testLostAnswers(s site) {
	line := &lossy{}
	ctx, owner := s.Context(), s.through(&http.Client{Transport: line}, s.Token(gitea.Owner))
	line.armed.Store(true)
	pull, _ := s.open(owner, "change", "a.txt", "a\n")
	s.repo.Thread(pull.Number, gitea.Reviewer, "a.txt", 1, "Why?")
	for _, thread := range []string{"", s.read(owner, pull, worked).Threads[0].ID} {
		line.armed.Store(true)
		require.Error(s, owner.Reply(ctx, pull, thread, "Because."))
		require.NoError(s, owner.Reply(ctx, pull, thread, "Because."))
	}
	assert.Equal(s, []string{"Because.", "Because."}, s.repo.Said(pull.Number, gitea.Owner), "one on the whole, and one on the line")
	assert.Equal(s, 1, pull.Number)
}

func testFiles(s site) {
	ctx, owner := s.Context(), s.as(gitea.Owner)
	pull, _ := s.open(owner, "change", "a.txt", "a\n")
	link, err := owner.Attach(ctx, pull, "my run.log", strings.NewReader("it ran\n"))
	require.NoError(s, err)
	again, err := owner.Attach(ctx, pull, "my run.log", strings.NewReader("it ran\n"))
	require.NoError(s, err)
	assert.Equal(s, link, again)
	response, err := http.Get(link)
	require.NoError(s, err)
	content, err := io.ReadAll(response.Body)
	require.NoError(s, errors.Join(err, response.Body.Close()))
	assert.Equal(s, "it ran\n", string(content))
	_, err = owner.Attach(ctx, pull, "page.exe", strings.NewReader("MZ"))
	s.refused(err, api.CodeRefused, "does not take page.exe")
	assert.ErrorIs(s, err, errors.ErrUnsupported)

	_, name, _ := strings.Cut(pull.Repo, "/")
	s.server.Call(s, gitea.Stranger, "POST /user/repos", gitea.Fields{"name": name}, nil)
	for range 2 {
		fork, err := s.as(gitea.Stranger).Fork(ctx, pull.Repo)
		require.NoError(s, err)
		assert.Equal(s, "stranger/owner-"+name, fork.Name, "its own name is taken")
	}
}

func testRegistry(s site) {
	ctx, home := s.Context(), s.TempDir()
	forges := forge.NewRegistry(forge.Options{
		Settings: settings.Open(filepath.Join(home, "settings.json"), func(api.Settings) {}), Keys: secret.Open(home),
		APIs: map[api.ForgeKind]func(forge.Endpoint) (forge.Forge, error){api.ForgeGitea: vendor.New},
	})
	repo, kind, err := forges.Locate(ctx, s.repo.URL)
	require.NoError(s, err)
	assert.Equal(s, []any{api.Repository{Forge: s.server.URL, Name: s.repo.Name}, api.ForgeGitea}, []any{repo, kind}, "with nothing in the settings")

	local := gitrepo.New(s)
	opened, err := git.Open(ctx, local.Dir)
	require.NoError(s, err)
	push := func() error {
		return opened.Command("push", s.repo.URL, "main:refs/heads/pushed").Env(forges.GitLogin(ctx, repo.Forge)...).AsUser().Run(ctx)
	}
	require.Error(s, push())
	_, err = forges.Save(ctx, api.SaveForge{URL: s.server.URL, Token: "made-up-and-wrong"})
	s.refused(err, api.CodeForgeLogin, "Nothing was saved")
	saved, err := forges.Save(ctx, api.SaveForge{URL: s.server.URL, Token: s.server.NewToken(s, gitea.Reviewer, gitea.Scopes...)})
	require.NoError(s, err)
	assert.Equal(s, []string{gitea.Reviewer, "file"}, []string{saved.User, saved.Token})
	require.NoError(s, push())
	assert.Equal(s, local.Head(), s.repo.Tip("pushed"))
}
