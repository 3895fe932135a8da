package integrate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/oplog"
)

func TestCommitsThatTheAgentTookFromTheUserAreNotItsWork(t *testing.T) {
	for _, command := range []string{"merge", "rebase"} {
		t.Run(command, func(t *testing.T) {
			s := start(t)
			edit(s.work, "a.txt", "a3\n", "first\n")
			s.work.Commit("First")
			s.apply()
			edit(s.user, "b.txt", "b3\n", "upstream\n")
			s.user.Write("mistake.txt", "x\n")
			s.user.Git("add", "b.txt", "mistake.txt")
			s.user.Git("commit", "-m", "Upstream")
			s.work.Git(command, "main")
			edit(s.user, "b.txt", "upstream\n", "changed again\n")
			s.user.Remove("mistake.txt")
			edit(s.work, "a.txt", "first\n", "second\n")

			assert.Equal(t, []string{"a.txt"}, written(s.apply()))
			s.undo(oplog.Latest)
			assert.Equal(t, []string{"a.txt"}, written(s.apply()))
			assert.Equal(t, text("a", "a3", "second"), s.user.Read("a.txt"))
		})
	}
}

func TestAnAgentThatDropsItsMergeDoesNotRevertTheUsersCommits(t *testing.T) {
	s := start(t)
	s.user.Write("upstream.txt", "x\n")
	s.user.Commit("Upstream")
	s.work.Git("merge", "main")
	s.work.Write("one.txt", "1\n")
	s.apply()
	s.work.Git("reset", "--hard", s.agent.Checkouts[0].Base)
	s.work.Write("two.txt", "2\n")
	assert.Equal(t, []string{"two.txt"}, written(s.apply()))
}

func TestTheUserCommitsAppliedWork(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	s.apply()
	s.user.Commit("Keep it")
	assert.Nil(t, s.apply().Operation)
	edit(s.work, "a.txt", "first\n", "second\n")
	assert.Empty(t, s.apply().Warnings)
	assert.Equal(t, text("a", "a3", "second"), s.user.Read("a.txt"))

	head := s.user.Commit("And this")
	assert.Contains(t, s.undo(oplog.Latest).Warnings[0], "left its commits alone")
	assert.Equal(t, text("a", "a3", "first"), s.user.Read("a.txt"))
	assert.Equal(t, head, s.user.Head())
}

func TestTheUserMergesTheAgentsBranch(t *testing.T) {
	s := start(t)
	edit(s.work, "a.txt", "a3\n", "first\n")
	s.work.Commit("First")
	s.user.Git("merge", s.agent.Checkouts[0].Branch)
	edit(s.work, "a.txt", "first\n", "second\n")
	s.apply()
	assert.Equal(t, text("a", "a3", "second"), s.user.Read("a.txt"))

	s.undo(oplog.Latest)
	s.user.Git("reset", "--hard", "HEAD~1")
	s.apply()
	assert.Equal(t, text("a", "a3", "second"), s.user.Read("a.txt"), "a merge that was taken back is offered again")
}

func TestTheUserSwitchesBranch(t *testing.T) {
	s := start(t)
	s.user.Git("branch", "release")
	s.user.Write("only-on-main.txt", "x\n")
	s.user.Commit("Upstream")
	s.work.Git("merge", "main")
	s.user.Git("switch", "release")
	edit(s.work, "a.txt", "a3\n", "fix\n")

	result := s.apply()
	assert.Equal(t, []string{"a.txt"}, written(result))
	assert.Contains(t, warnings(result), "started from main")

	s.user.Commit("Fix")
	s.user.Git("switch", "main")
	assert.Contains(t, warnings(s.apply()), "undo that apply and then apply")
	s.undo(result.Operation.ID)
	assert.Equal(t, []string{"a.txt"}, written(s.apply()))
}
