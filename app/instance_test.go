package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachHomeHasOneWindow(t *testing.T) {
	home := t.TempDir()
	first, err := claimInstance(home)
	require.NoError(t, err)
	_, err = claimInstance(home)
	require.ErrorIs(t, err, errAlreadyOpen)

	other, err := claimInstance(t.TempDir())
	require.NoError(t, err)
	other.release()

	first.release()
	next, err := claimInstance(home)
	require.NoError(t, err)
	next.release()
}

func TestRequestsReachTheWindow(t *testing.T) {
	home := t.TempDir()
	only, err := claimInstance(home)
	require.NoError(t, err)
	require.NoError(t, askToRaise(home, "while-starting"))

	raised := make(chan string)
	go func() {
		defer close(raised)
		only.serve(func(agent string) { raised <- agent })
	}()
	assert.Equal(t, "while-starting", <-raised)
	require.NoError(t, askToRaise(home, "later"))
	assert.Equal(t, "later", <-raised)

	only.release()
	_, more := <-raised
	assert.False(t, more, "each request is served once")
}
