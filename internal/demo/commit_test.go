package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACommitMessageNamesTheTaskThatWasDone(t *testing.T) {
	dir := newWorktree(t, newSample(t))
	startIn(t, dir).prompt(t, cacheSearch.Prompt)
	aside := startIn(t, dir)
	aside.prompt(t, "This is a side question.\n\nWrite a commit message for the changes below, and only those.")
	assert.Equal(t, cacheSearch.Title, aside.said.String())
}
