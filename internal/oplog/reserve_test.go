package oplog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

func TestACommitKeepsOutOnlyTheOperationsOnItsCheckout(t *testing.T) {
	f := newFixture(t)
	repo, err := git.Open(t.Context(), f.Dir)
	require.NoError(t, err)
	release, err := f.log.Reserve(t.Context(), []*git.Repo{repo})
	require.NoError(t, err)
	run := func(spec oplog.Spec) error {
		_, err := f.log.Run(t.Context(), spec, func(*oplog.Draft) error { return nil })
		return err
	}
	for _, spec := range []oplog.Spec{{Writes: []*git.Repo{repo}}, {Holds: []string{repo.Top}}, {Reads: []string{repo.Top}}} {
		assert.True(t, api.HasCode(run(spec), api.CodeBusy), spec)
	}
	require.NoError(t, run(oplog.Spec{Locks: []*git.Repo{repo}}))
	release()
	assert.NoError(t, run(oplog.Spec{Reads: []string{repo.Top}}))
}
