package rewind_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestEditsBetweenTurnsAreForeign(t *testing.T) {
	a := newScene(t, "b", "b\n").inWorktree()
	a.work.Write("earlier", "before the first turn\n")
	a.writes("a", "one\n", "own", "one\n")
	a.work.Write("a", "by hand\n")
	a.writes("a", "two\n", "own", "two\n")
	a.work.Remove("b")

	assert.Equal(t, []string{"a", "b"}, a.foreign(0))
	assert.Equal(t, []string{"b"}, a.foreign(2))
	assert.Contains(t, a.rewindWith(api.Rewind{Turn: 0, KeepForeign: true}), `Not rewound, because they hold changes that may not be this agent's: "a", "b"`)
	assert.Equal(t, "two\n", a.work.Read("a"))
	assert.False(t, a.work.Exists("own") || a.work.Exists("b"))

	assert.Contains(t, a.rewind(0), `"a", "b" that may not be this agent's: edited outside its turns`)
	assert.Equal(t, "a\nb\nbefore the first turn\n", a.work.Read("a")+a.work.Read("b")+a.work.Read("earlier"))
	assert.Empty(t, a.foreign(1), "the edits are no longer in the files")
}

func TestAnotherAgentsOverlappingTurnIsForeign(t *testing.T) {
	s := newScene(t)
	a, other, isolated := s.inMain("Task"), s.inMain("Other"), s.inWorktree()
	a.writes("alone", "x\n")
	a.turn(func() {
		a.work.Write("own", "x\n")
		other.writes("theirs", "x\n")
		isolated.writes("own", "in its own worktree\n")
	})
	other.writes("later", "x\n")

	assert.Equal(t, []string{"later", "theirs"}, a.foreign(0))
	assert.Contains(t, a.rewind(0), `"theirs" that may not be this agent's: edited while the agent "Other" also worked`)
	a.undo()
	assert.True(t, a.work.Exists("theirs"))
}

func TestACheckpointFromBeforeAMoveKeepsWhatStayedBehind(t *testing.T) {
	s := newScene(t, "shared", "1\n2\n3\n4\n5\n")
	a := s.inMain("Task")
	a.writes("shared", "1\n2\n3\n4\none\n")
	s.user.Write("shared", "mine\n2\n3\n4\n5\n")
	inMain := a.Checkouts
	a.Checkouts = []api.Checkout{s.worktreeOf(s.user.Dir)}
	a.Checkouts[0].Base, a.work = s.save(s.user.Dir), gitrepo.At(t, a.Checkouts[0].Path)
	a.work.Write("shared", "mine\n2\n3\n4\none\n")
	a.writes("shared", "mine\n2\n3\n4\ntwo\n")

	assert.Contains(t, a.rewind(1), `"shared" stayed in your main checkout`)
	assert.Equal(t, "mine\n2\n3\n4\none\n", a.work.Read("shared"))

	a.Checkouts, a.work = inMain, s.user // the move was undone
	a.rewind(2)
	assert.Equal(t, "mine\n2\n3\n4\ntwo\n", a.work.Read("shared"))
}
