package review_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func commit(t *testing.T, a api.Agent) api.NewCommit {
	t.Helper()
	result, err := commitAs(t.Context(), a, api.Commit{Message: "Subject\n\n# kept"})
	require.NoError(t, err)
	require.Len(t, result.Commits, 1)
	return result.Commits[0]
}

func committedFiles(r *gitrepo.Repo) string { return r.Git("show", "--name-only", "--format=") }

func TestCommitRunsHooksAsTheUsersGitWould(t *testing.T) {
	user := gitrepo.New(t)
	user.Git("config", "commit.cleanup", "strip")
	a, work := inWorktree(t, user)
	user.Hook("pre-commit", `echo checking $(git diff --cached --name-only -- '*.go'); echo formatted >a.go; git add a.go`)
	work.Write("a.go", "raw\n")

	made := commit(t, a)
	assert.Equal(t, []string{work.Head(), a.Checkouts[0].Branch, user.Dir}, []string{made.Commit, made.Branch, made.Root})
	assert.Contains(t, made.Output, "checking a.go")
	assert.Equal(t, "Test Subject\n\n# kept\n", work.Git("show", "--no-patch", "--format=%an %B"))
	assert.Equal(t, "formatted", work.Git("show", "HEAD:a.go"))
	assert.Empty(t, work.Git("status", "--porcelain"))

	_, err := commitAs(t.Context(), a, api.Commit{Message: "Again"})
	assert.True(t, api.HasCode(err, api.CodeRefused), err)
	_, err = commitAs(t.Context(), a, api.Commit{Message: " \n"})
	assert.True(t, api.HasCode(err, api.CodeInvalid), err)
}

func TestAFailedCommitLeavesStagingAsItWas(t *testing.T) {
	for output, breakIt := range map[string]func(*gitrepo.Repo){
		"lint failed": func(r *gitrepo.Repo) { r.Hook("pre-commit", "git add -A; echo lint failed >&2; exit 1") },
		"failed to sign": func(r *gitrepo.Repo) {
			r.Git("config", "commit.gpgSign", "true")
			r.Git("config", "gpg.program", "false")
		},
	} {
		t.Run(output, func(t *testing.T) {
			user := gitrepo.New(t)
			breakIt(user)
			a := inMain(t, user)
			user.Write("new", "x\n")
			before := user.Fingerprint()
			_, err := commitAs(t.Context(), a, api.Commit{Message: "Work"})
			require.True(t, api.HasCode(err, api.CodeGitFailed), err)
			assert.Contains(t, api.AsError(err).Output, output)
			assert.Equal(t, before, user.Fingerprint())
		})
	}
}

func TestCommitInAMainCheckoutTakesOnlyTheAgentsFiles(t *testing.T) {
	user := gitrepo.New(t)
	user.Write("secrets", "placeholder\n")
	user.Write("shared", "1\n")
	user.Write(".git/info/exclude", ".env\n")
	user.Write(".env", "a key\n")
	user.Commit("More")
	user.Git("update-index", "--assume-unchanged", "secrets")
	user.Write("README.md", "unstaged\n")
	user.Write("staged", "x\n")
	user.Write("shared", "only staged\n")
	user.Git("add", "staged", "shared")
	user.Write("shared", "1\nmine\n")
	user.Write("untracked", "x\n")
	a := inMain(t, user)
	user.Write("shared", "1\nmine\nthe agent's\n")
	user.Write("new", "y\n")
	user.Write("secrets", "real key\n")
	user.Remove(".git/info/exclude")

	made := commit(t, a)
	assert.Equal(t, "new\nshared", committedFiles(user))
	assert.Equal(t, " M README.md\nA  staged\n?? .env\n?? untracked", user.Git("status", "--porcelain"))
	assert.Equal(t, "h secrets", user.Git("ls-files", "-v", "secrets"))
	assert.Contains(t, made.Warning, `before the agent started in "shared"`)
	assert.Contains(t, made.Warning, `skip-worktree: "secrets"`)
	assert.Contains(t, made.Warning, `ignores them: ".env"`)
	saved := regexp.MustCompile(`saved in commit (\w+)`).FindStringSubmatch(made.Warning)[1]
	assert.Equal(t, "only staged", user.Git("show", saved+":shared"))

	user.Write("shared", "more\n")
	assert.NotContains(t, commit(t, a).Warning, "before the agent started")
}

func TestTheFirstCommit(t *testing.T) {
	user := gitrepo.Init(t)
	user.Write("mine", "x\n")
	a := inMain(t, user)
	user.Write("new", "y\n")
	assert.Equal(t, 1, commit(t, a).Files)
	assert.Equal(t, "?? mine", user.Git("status", "--porcelain"))
}

func TestCommitSaysWhatItLeftOut(t *testing.T) {
	user := gitrepo.New(t)
	user.Git("config", "core.hooksPath", ".husky/_")
	user.Write(".husky/_/.gitignore", "*")
	a, work := inWorktree(t, user)
	work.Write("small", "x\n")
	work.Write("huge", "")
	require.NoError(t, os.Truncate(work.Path("huge"), snapshot.MaxUntrackedBytes+1))

	made := commit(t, a)
	assert.Equal(t, "small", committedFiles(work))
	assert.Contains(t, made.Warning, `"huge" was left out`)
	assert.Contains(t, made.Warning, "No git hooks ran")
}

func TestCommitRefusals(t *testing.T) {
	for code, prepare := range map[api.Code]func(*gitrepo.Repo){
		api.CodeBusy:    func(r *gitrepo.Repo) { r.Write(".git/index.lock", "") },
		api.CodeRefused: func(r *gitrepo.Repo) { r.Write(".git/MERGE_HEAD", r.Head()) },
	} {
		user := gitrepo.New(t)
		a, head := inMain(t, user), user.Head()
		user.Write("new", "x\n")
		prepare(user)
		_, err := commitAs(t.Context(), a, api.Commit{Message: "Work"})
		assert.True(t, api.HasCode(err, code), err)
		assert.Equal(t, head, user.Head())
	}
}
