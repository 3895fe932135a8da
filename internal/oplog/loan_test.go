package oplog_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

type lender func(oplog.Need) (oplog.Loan, error)

func (l lender) Borrow(_ context.Context, need oplog.Need) (oplog.Loan, error) { return l(need) }

func (f *fixture) runUnlisted() error {
	ctx := f.t.Context()
	repo, err := git.Open(ctx, f.Dir)
	require.NoError(f.t, err)
	_, err = f.log.Run(ctx, oplog.Spec{Kind: api.OperationMerge, Writes: []*git.Repo{repo}, Unlisted: true}, func(d *oplog.Draft) error {
		return d.Checkouts[0].WriteTree(ctx, d.Checkouts[0].Snapshot.Tree, "next")
	})
	return err
}

func TestAnOperationOnACopyIsLentItAndCanBeRetracted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx, tops, before := t.Context(), []string{f.Dir}, f.Files()
	require.NoError(t, f.store.Write(ctx, func(tx *store.Tx) error { // an undo on its copy changes the agent
		return errors.Join(tx.PutWorkspace(api.Workspace{ID: "workspace"}), tx.PutAgent(api.Agent{ID: "agent", Workspace: "workspace"}))
	}))
	f.log.Lender = lender(func(oplog.Need) (oplog.Loan, error) { return oplog.Loan{}, api.Errorf(api.CodeBusy, "In a turn.") })
	_, err := f.run()
	require.True(t, api.HasCode(err, api.CodeBusy), "%v", err)
	require.Equal(t, before, f.Files())

	var returnedWith []string
	f.log.Lender = lender(func(need oplog.Need) (oplog.Loan, error) {
		assert.Equal(t, tops, need.Writes)
		return oplog.Loan{Warnings: []string{"It is stale."}, Return: func(context.Context) error {
			returnedWith = append(returnedWith, f.Read("z-last"))
			return nil
		}}, nil
	})
	mark, err := f.log.Now(ctx)
	require.NoError(t, err)
	op := f.mustRun()
	assert.Equal(t, []string{"It is stale."}, op.Warnings)
	assert.Equal(t, []string{"changed\n"}, returnedWith)
	f.undo(f.undo(op.ID).ID)
	require.True(t, f.baseMoved())
	wrote, err := f.log.Wrote(ctx, mark, []string{"elsewhere"})
	require.NoError(t, err)
	assert.False(t, wrote)

	summaries, err := f.log.Retract(ctx, mark, tops)
	require.NoError(t, err)
	assert.Equal(t, []string{"Redo: Apply", "Undo: Apply", "Apply"}, summaries)
	assert.False(t, f.baseMoved())
	assert.Equal(t, "changed\n", f.Read("z-last"), "the files are the lender's to replace")
	_, err = f.log.Undo(ctx, f.operations()[0].ID)
	assert.ErrorContains(t, err, "cannot be undone")
	summaries, err = f.log.Retract(ctx, mark, tops)
	require.NoError(t, err)
	assert.Empty(t, summaries, "as after a crash")
	assert.False(t, f.baseMoved())
}

func TestAnUnlistedOperationLeavesNoTraceUnlessItKeptAFile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.log.Lender = lender(func(oplog.Need) (oplog.Loan, error) {
		return oplog.Loan{}, api.Errorf(api.CodeBusy, "It must not borrow.")
	})
	f.at("step done", 1, func() { assert.Empty(t, f.operations()) })
	require.NoError(t, f.runUnlisted())
	assert.Equal(t, "changed\n", f.Read("z-last"))
	assert.Empty(t, f.operations())
	assert.Empty(t, f.Git("for-each-ref", "refs/spinney/"))
	journals, err := os.ReadDir(filepath.Join(f.home, "journal"))
	require.NoError(t, err)
	assert.Empty(t, journals)

	f.Write("edited", "again\n")
	f.at("step done", 1, func() { f.Write("edited", "the user's\n") })
	require.NoError(t, f.runUnlisted())
	assert.Equal(t, "the user's\n", f.Read("edited"))
	require.Len(t, f.operations(), 1)
	assert.Contains(t, f.operations()[0].Warnings[0], "was edited during the operation")
}
