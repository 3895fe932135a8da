package fakegithub

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestWhoMayPushWhere(t *testing.T) {
	t.Parallel()
	s, local := Start(t), gitrepo.New(t).With("GIT_TERMINAL_PROMPT=0")
	repo := s.Create("owner/app", local)
	repo.Protect("main", Protection{})
	fork := repo.Fork(Stranger)
	fork.Commit(Stranger, "lent", "Add b", map[string]string{"b.txt": "b\n"})
	pull := repo.OpenPull(Stranger, "stranger:lent", "main", "Add b", "")
	local.Git("pull", "--quiet", repo.URL, "refs/pull/1/head")
	local.Write(".github/workflows/ci.yml", "on: push\n")
	head := local.Commit("Add a workflow")
	expired, outside := s.NewToken(Owner, "repo"), s.NewToken(Owner, "repo")
	s.Expire(expired)
	s.RequireSSO(outside)

	for _, c := range []struct {
		to                     *Repo
		token, branch, refusal string
	}{
		{repo, expired, "change", "Authentication failed"},
		{repo, outside, "change", "SAML SSO"},
		{repo, s.NewToken(Owner, "gist"), "change", "Permission to owner/app.git denied to owner"},
		{repo, s.Token(Stranger), "change", "denied to stranger"},
		{repo, s.NewToken(Owner, "repo"), "change", "workflow `.github/workflows/ci.yml` without `workflow` scope"},
		{repo, s.Token(Owner), "main", "GH006: Protected branch update failed for refs/heads/main"},
		{repo, s.Token(Reviewer), "change", ""},
		{fork, s.Token(Owner), "other", "permission denied"},
		{fork, s.Token(Owner), "lent", ""},
	} {
		output, err := local.TryGit("push", strings.Replace(c.to.URL, "//", "//user:"+c.token+"@", 1), "HEAD:refs/heads/"+c.branch)
		assert.Contains(t, output, c.refusal)
		assert.Equal(t, []bool{c.refusal == "", c.refusal == ""}, []bool{err == nil, c.to.Tip(c.branch) == head}, "%+v: %s", c, output)
	}
	assert.Equal(t, head, pull.View().HeadCommit)
	assert.Equal(t, "on: push\n", repo.File("refs/pull/1/head", ".github/workflows/ci.yml"))
}
