package agent

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRaisingTheLimitAdmitsInOrder(t *testing.T) {
	a := newAdmission(1)
	first, second, third := a.join("", nil), a.join("", nil), a.join("", nil)
	a.setLimit(2)
	assert.Equal(t, []bool{true, true, false}, []bool{first.isAdmitted(), second.isAdmitted(), third.isAdmitted()})

	a.close()
	a.leave(first)
	assert.False(t, third.isAdmitted())
}

func TestAHoldKeepsTurnsOutOfItsCheckoutOnly(t *testing.T) {
	a := newAdmission(8)
	release, err := a.hold(t.Context(), []string{"/main"})
	require.NoError(t, err)
	inMain, elsewhere := a.join("", []string{"/main"}), a.join("", []string{"/worktree"})
	assert.False(t, inMain.isAdmitted())
	assert.True(t, elsewhere.isAdmitted())

	release()
	assert.True(t, inMain.isAdmitted())
}

func TestAHoldWaitsForTheRunningTurn(t *testing.T) {
	a := newAdmission(8)
	running := a.join("", []string{"/main"})

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := a.hold(cancelled, []string{"/main"})
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, a.held)

	go a.leave(running)
	_, err = a.hold(t.Context(), []string{"/main"})
	assert.NoError(t, err)
}
