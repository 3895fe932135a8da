package oplog_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// switchToNext plans files, index, a ref, a rename and then HEAD, as one operation.
func (f *fixture) switchToNext() (*api.Operation, error) {
	ctx := f.t.Context()
	repo, err := git.Open(ctx, f.Dir)
	require.NoError(f.t, err)
	next := f.Git("rev-parse", "next")
	require.NoError(f.t, os.MkdirAll(filepath.Join(f.home, "from"), 0o700))
	return f.log.Run(ctx, oplog.Spec{Kind: api.OperationPromote, Writes: []*git.Repo{repo}}, func(d *oplog.Draft) error {
		c := d.Checkouts[0]
		index, err := repo.TreeIndex(ctx, next)
		require.NoError(f.t, err)
		defer index.Close()
		require.NoError(f.t, c.WriteTree(ctx, c.Snapshot.Tree, next))
		require.NoError(f.t, c.SetIndex(ctx, index))
		d.MoveRef(repo, "refs/heads/made", "", next)
		d.Rename(filepath.Join(f.home, "from"), filepath.Join(f.home, "trash", "to"))
		return c.SetHead(ctx, git.Head{Branch: "next", Commit: next})
	})
}

func TestActionsFollowTheFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	op, err := f.switchToNext()
	require.NoError(t, err)
	assert.Equal(t, "## next", f.Git("status", "--porcelain", "--branch"))
	assert.Equal(t, f.Head(), f.Git("rev-parse", "made"))
	assert.DirExists(t, filepath.Join(f.home, "trash", "to"))
	_, err = f.log.Undo(t.Context(), op.ID)
	assert.ErrorContains(t, err, "running its opposite")
}

func TestAFailedActionRollsBackAndKeepsWhatWasStagedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Write("late", "late\n")
	f.Write(".git/info/exclude", "late\n")
	files := f.Files()
	f.at("action done", 3, func() {
		f.Git("add", "--force", "late")
		f.Git("branch", "--force", "next", "main") // the last action expects it where it was
	})
	_, err := f.switchToNext()
	require.True(t, api.HasCode(err, api.CodeRefused), err)
	assert.Equal(t, files, f.Files())
	assert.Equal(t, "## main\nA  late", f.Git("status", "--porcelain", "--branch"))
	assert.Empty(t, f.Git("branch", "--list", "made"))
	assert.DirExists(t, filepath.Join(f.home, "from"))
}

func TestStagingDuringAnOperationIsNotOverwritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.at("intent recorded", 1, func() {
		f.Write("late", "late\n")
		f.Git("add", "late")
	})
	_, err := f.switchToNext()
	require.ErrorContains(t, err, "the index")
	assert.Equal(t, "## main\nA  late", f.Git("status", "--porcelain", "--branch"))
}

func TestAnExpiredOperationSaysWhyItCannotBeUndone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	op := f.mustRun()
	keepNone := func(api.Operation) bool { return false }
	for _, c := range []struct {
		before time.Time
		want   int
	}{{op.CreatedAt, 0}, {time.Now(), 1}, {time.Now(), 0}} {
		expired, err := f.log.Expire(t.Context(), c.before, keepNone)
		require.NoError(t, err)
		assert.Equal(t, c.want, expired)
	}
	assert.NoDirExists(t, filepath.Join(f.home, "journal", op.ID))
	f.Git("gc", "--quiet", "--prune=now")
	assert.Equal(t, "refs/spinney/operations/"+op.ID+"/base-0", f.Git("for-each-ref", "--format=%(refname)", "refs/spinney/"))
	assert.True(t, f.baseMoved())
	_, err := f.log.Undo(t.Context(), op.ID)
	assert.ErrorContains(t, err, "snapshotRetentionDays")
}
