package oplog_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

func TestAnEditByHandWaitsForAnOperation(t *testing.T) {
	f := newFixture(t)
	repo, err := git.Open(t.Context(), f.Dir)
	require.NoError(t, err)
	edits := 0
	edit := func() error {
		edits++
		return nil
	}
	_, err = f.run(func() {
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.True(t, api.HasCode(f.log.Between(impatient, repo, edit), api.CodeBusy))
	})
	require.NoError(t, err)
	require.NoError(t, f.log.Between(t.Context(), repo, edit))
	assert.Equal(t, 1, edits)
}
