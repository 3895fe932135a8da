package update_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestASparseWorktreeStaysSparseButShowsItsConflicts(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) {
		user.Write("out/clash", "1\n")
		user.Write("out/edited", "1\n")
		user.Commit("Folders")
	})
	s.work.Write("out/clash", "agent\n")
	s.work.Commit("Work")
	s.work.Git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
	for _, name := range []string{"in/new", "out/clash", "out/edited", "out/new"} {
		s.user.Write(name, name+"\n")
	}
	s.user.Commit("Moved on")
	before := s.work.State()

	done := must(s.update(true))(t)
	assert.Equal(t, "H in/new\nH out/clash\nS out/edited\nS out/new", s.work.Git("ls-files", "-t", "in", "out"))
	assert.True(t, s.work.Exists("in/new") && !s.work.Exists("out/edited") && !s.work.Exists("out/new"))
	assert.Regexp(t, `(?s)^<<<.*out/clash.*agent`, s.work.Read("out/clash"))
	assert.Equal(t, " M out/clash", s.work.Git("status", "--porcelain"))
	must(s.log.Undo(t.Context(), done.Operation.ID))(t)
	assert.Equal(t, before, s.work.State())
}

func TestASubmoduleThatAnUpdateLeftBehindIsNotTheAgentsChange(t *testing.T) {
	var lib *gitrepo.Repo
	s := start(t, func(user *gitrepo.Repo) {
		lib = gitrepo.InitAt(t, user.Path("lib"))
		lib.Commit("First")
		user.Git("submodule", "add", lib.Dir, "lib")
		user.Commit("Add the library")
	})
	s.work.Git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
	first := lib.Head()
	for range 2 {
		lib.Commit("Later")
		s.user.Commit("Move the library on")
		assert.Contains(t, must(s.update(false))(t).Operation.Warnings[0], "git submodule update")
	}
	s.work.Write("new", "x\n")
	assert.Contains(t, must(s.commit())(t).Commits[0].Warning, `earlier commit: "lib"`)
	assert.Equal(t, lib.Head(), s.work.Git("rev-parse", "HEAD:lib"))

	s.work.Git("add", "lib")
	must(s.commit())(t)
	assert.Equal(t, first, s.work.Git("rev-parse", "HEAD:lib"), "staged, it is meant")
}

func TestTheMergeCommitIsSignedOrNotMade(t *testing.T) {
	s := start(t)
	s.work.Write("a", "agent\n")
	s.work.Commit("Work")
	s.user.Write("b", "base\n")
	s.user.Commit("Moved on")
	// A script stands in for gpg, so that the test needs no keyring.
	s.user.Hook("signer", "echo no secret key >&2; exit 2")
	s.user.Git("config", "gpg.program", s.user.Path(".git/hooks/signer"))
	s.user.Git("config", "commit.gpgSign", "true")
	before := s.work.State()

	_, err := s.update(false)
	require.True(t, api.HasCode(err, api.CodeGitFailed), err)
	assert.Contains(t, api.AsError(err).Output, "failed to sign")
	assert.Equal(t, before, s.work.State())

	s.user.Hook("signer", `cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo the signature`)
	must(s.update(false))(t)
	assert.Contains(t, s.work.Git("cat-file", "commit", "HEAD"), "gpgsig the signature")
}
