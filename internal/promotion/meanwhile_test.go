package promotion_test

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func said(op api.Operation) string { return strings.Join(op.Warnings, " ") }

func TestTheUsersIgnoredFilesStayTheirsUnderTheAgentsRules(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write(".gitignore", "node_modules/\n") })
	s.user.Write(".gitignore", "node_modules/\n.env\ngen/\n")
	for _, name := range []string{".env", "gen/old.ts", "node_modules/x/index.js", ".venv/bin/python"} {
		s.user.Write(name, "the user's\n")
	}
	s.user.Write(".venv/.gitignore", "*\n")
	user := s.user.State()
	preview, err := s.Preview(t.Context(), s.id)
	require.NoError(t, err)
	require.Len(t, preview.Warnings, 1)
	assert.Contains(t, preview.Warnings[0], `does not ignore ".env", "gen/" in`)
	assert.Equal(t, preview.Warnings, s.promote(s.id).Warnings)
	assert.Equal(t, "the user's\n", s.user.Read(".env"))

	s.user.Write("gen/new.ts", "the agent's\n")
	repo, err := git.Open(t.Context(), s.user.Dir)
	require.NoError(t, err)
	snap, err := snapshot.Take(t.Context(), repo)
	require.NoError(t, err)
	assert.Equal(t, "gen/new.ts", s.user.Git("diff-tree", "-r", "--name-only", "HEAD", snap.Tree), "diffs and commits are made from this")

	s.user.Remove(".env")
	assert.Contains(t, said(s.demote(s.id)), `are back as they were: ".env"`)
	assert.Equal(t, "?? gen/new.ts", statusOf(s.work))
	assert.Equal(t, user, s.user.State())
	assert.NoFileExists(t, snapshot.ShieldFile(repo))
}

func TestRulesThatChangeWhileAnAgentIsPromoted(t *testing.T) {
	s := start(t, func(user *gitrepo.Repo) { user.Write(".gitignore", "secret\n") })
	s.user.Write("secret", "the user's\n")
	s.work.Write("conf.json", "{}\n")
	s.promote(s.id)
	s.user.Write(".gitignore", "conf.json\nout\n")
	s.user.Write("conf.json", "a key\n")
	s.user.Write("out", "built\n")
	warnings := said(s.demote(s.id))
	assert.Contains(t, warnings, `Your own branch ignores "secret"`)
	assert.Contains(t, warnings, `"out", which stay in`)
	assert.Equal(t, "a key\n", s.work.Read("conf.json"))
	assert.False(t, s.work.Exists("secret"))
	assert.Equal(t, "?? out", statusOf(s.user))
}

func TestTidyingTheStaleWorktreeLosesNothing(t *testing.T) {
	for name, tidy := range map[string]func(*scene){
		"reset and clean": func(s *scene) {
			s.work.Git("reset", "--quiet", "--hard")
			s.work.Git("clean", "-qfd")
		},
		"delete": func(s *scene) { require.NoError(s.t, os.RemoveAll(s.work.Dir)) },
		"remove, with an editor open": func(s *scene) {
			s.user.Git("worktree", "remove", "--force", s.work.Dir)
			s.work.Write(".idea/state", "open\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			dirty(s.user)
			user := s.user.State()
			s.work.Write("a.txt", "agent\n")
			s.work.Write("n.txt", "agent\n")
			s.promote(s.id)
			tidy(s)
			s.user.Write("b.txt", "meanwhile\n")
			promoted := s.user.State()
			demote := s.demote(s.id)
			assert.Equal(t, user, s.user.State())
			assert.Equal(t, " M a.txt\n M b.txt\n?? n.txt", statusOf(s.work))
			s.undo(demote)
			assert.Equal(t, promoted, s.user.State())
		})
	}
}

func TestADemoteFollowsARenamedBranch(t *testing.T) {
	s := start(t)
	s.promote(s.id)
	commit := s.user.Commit("While promoted")
	s.user.Git("branch", "--move", "feature")
	s.demote(s.id)
	assert.Equal(t, []string{"feature", commit, "feature"}, []string{branchOf(s.work), s.work.Head(), s.agent(s.id).Checkouts[0].Branch})
}

func TestCommitsOnADetachedHeadGetABranch(t *testing.T) {
	s := start(t)
	s.promote(s.id)
	s.user.Git("switch", "--quiet", "--detach")
	commit := s.user.Commit("Detached")
	assert.Contains(t, said(s.must(s.Demote(t.Context(), s.id, true))), "spinney-detached-")
	assert.Equal(t, commit, s.user.Git("rev-parse", "spinney-detached-"+commit[:10]))
}

func TestTheUsersOwnSwitchAfterACrashDoesNotPassForTheDemote(t *testing.T) {
	s := start(t)
	dirty(s.user)
	user := s.user.State()
	s.promote(s.id)
	// Ending the goroutine leaves on disk what a crash would.
	s.Log.Observe = func(point string) {
		if point == "step done" {
			runtime.Goexit()
		}
	}
	var crashing sync.WaitGroup
	crashing.Go(func() { _, _ = s.Demote(t.Context(), s.id, false) })
	crashing.Wait()
	s.Log.Observe = nil
	s.user.Git("switch", "--quiet", "main")

	require.NoError(t, s.Log.Recover(t.Context()))
	require.NotNil(t, s.agent(s.id).Promotion)
	s.demote(s.id)
	assert.Equal(t, user, s.user.State())
}

func TestADemoteKeepsTheUsersPermissionsOutOfTheWorktree(t *testing.T) {
	s := start(t)
	s.user.Write("a.txt", "the same on both sides\n")
	s.user.Chmod("a.txt", 0o600)
	s.work.Write("a.txt", "the same on both sides\n")
	s.work.Chmod("a.txt", 0o644)
	s.work.Commit("Work")
	user, work := s.user.State(), s.work.Files()
	s.promote(s.id)
	s.demote(s.id)
	assert.Equal(t, work, s.work.Files())
	assert.Equal(t, user, s.user.State())
}
