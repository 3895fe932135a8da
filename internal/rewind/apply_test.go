package rewind_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
)

func (a *actor) apply() error {
	_, err := integrate.Apply(a.t.Context(), a.records.Log, a.records.Agents, a.Agent, api.Apply{})
	return err
}

func TestTheNextApplyTakesBackAppliedWorkThatWasRewound(t *testing.T) {
	a := newScene(t).inWorktree()
	a.writes("a", "one\n")
	require.NoError(t, a.apply())
	a.writes("a", "two\n")
	assert.Empty(t, a.rewind(1))
	assert.Contains(t, a.rewind(0), "Some of this work was applied")
	assert.Equal(t, "one\n", a.user.Read("a"))
	require.NoError(t, a.apply())
	assert.Equal(t, "a\n", a.user.Read("a"))
}

func TestRewindingPastAResolveBringsTheConflictBack(t *testing.T) {
	a := newScene(t).inWorktree()
	a.user.Write("a", "mine\n")
	a.writes("a", "theirs\n")
	_, _, err := integrate.Resolve(t.Context(), a.records.Log, a.records.Agents, a.Agent)
	require.NoError(t, err)
	a.writes("a", "both\n")

	a.rewind(1)
	a.undo()
	require.NoError(t, a.apply())
	assert.Equal(t, "both\n", a.user.Read("a"))

	a.rewind(1)
	assert.True(t, api.HasCode(a.apply(), api.CodeConflict), "the agent's old version must not replace the user's unasked")
	assert.Equal(t, "both\n", a.user.Read("a"))
}

func TestRewindingPastAMergeDoesNotRevertTheUsersCommits(t *testing.T) {
	a := newScene(t).inWorktree()
	a.writes("one", "x\n")
	a.user.Write("a", "the user's\n")
	a.user.Commit("Later")
	a.turn(func() {
		a.work.Git("merge", "main")
		a.work.Write("two", "x\n")
	})

	for _, turn := range []int{1, 0, 2} {
		a.rewind(turn)
		require.NoError(t, a.apply())
		assert.Equal(t, "the user's\n", a.user.Read("a"))
		assert.Equal(t, []bool{turn > 0, turn > 1}, []bool{a.user.Exists("one"), a.user.Exists("two")})
	}
}
