package real

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/worktree"
)

// nearby is a site in this process.
type nearby struct{ *carry.Carrier }

func (n nearby) Stream(ctx context.Context, _, path string, body io.Reader) (io.ReadCloser, error) {
	var answer bytes.Buffer
	err := n.Answer(ctx, strings.TrimPrefix(path, carry.Route), body, &answer)
	return io.NopCloser(&answer), err
}

func newCarrier(t *testing.T) *carry.Carrier {
	dir, gate := gitrepo.TempDir(t), idlegate.With(t, &api.Agent{ID: api.NewID()})
	return carry.New(carry.Options{
		Store: gate.Store, Operations: oplog.New(gate.Store, filepath.Join(dir, "operations"), gate),
		Dir: filepath.Join(dir, "carried"), WorktreeDir: filepath.Join(dir, "worktrees"),
	})
}

// Both ends share the disk. Each way is tried with more and more room, so it runs out at many points.
func TestAFullDiskStopsFilesFromBeingCarriedAndSpoilsNothing(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	home, site, main := newCarrier(t), nearby{newCarrier(t)}, gitrepo.New(t)
	repo, err := git.Open(t.Context(), main.Dir)
	require.NoError(t, err)
	made, err := worktree.Create(t.Context(), repo, worktree.Options{Home: gitrepo.TempDir(t), Title: "Full"})
	require.NoError(t, err)
	checkout, err := made.Checkout(main.Dir)
	require.NoError(t, err)
	request := carry.Request{Agent: api.Agent{ID: api.NewID(), Checkouts: []api.Checkout{checkout}}, Moving: true}
	here := gitrepo.At(t, checkout.Path)
	work := func(r *gitrepo.Repo) {
		for _, name := range []string{"staged", "untracked"} {
			r.Git("add", "--all")
			noise := make([]byte, 40<<10)
			_, _ = rand.Read(noise)
			r.Write(name, string(noise))
		}
	}
	untilItFits := func(try func() (carry.Result, error)) carry.Result {
		before := here.State()
		for free := int64(0); ; free += 12 << 10 {
			require.Less(t, free, int64(4<<20))
			release := leave(t, free)
			result, err := try()
			if release(); err == nil {
				assert.Positive(t, free)
				return result
			}
			assert.Regexp(t, "disk on .* is full|free disk space", err.Error(), api.AsError(err).Output)
			if now := here.State(); !assert.ObjectsAreEqual(before, now) { // all was written, and only reading it back failed
				result, err = try()
				require.NoError(t, err)
				return result
			}
		}
	}

	work(here)
	left := untilItFits(func() (carry.Result, error) { return home.Push(t.Context(), site, request) })
	there := gitrepo.At(t, left.There[0].Path)
	assert.Equal(t, "full", filepath.Base(there.Dir))
	assert.Equal(t, here.Files(), there.Files())

	work(there)
	untilItFits(func() (carry.Result, error) { return home.Pull(t.Context(), site, request) })
	assert.Equal(t, there.Files(), here.Files())
	assert.Equal(t, there.State().Index, here.State().Index)
	main.Git("fsck", "--no-dangling")
	there.Git("fsck", "--no-dangling")
}
