package review_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestPatchesOfSeveralRootsApplyFromTheirParent(t *testing.T) {
	parent := gitrepo.At(t, gitrepo.TempDir(t))
	app, lib := gitrepo.InitAt(t, parent.Path("app")), gitrepo.InitAt(t, parent.Path("deep/my lib"))
	app.Write("web/page", "old\n")
	app.Commit("Start")
	lib.Write("old name", "content\n")
	lib.Commit("Start")
	a, appWork := inWorktree(t, app)
	second, libWork := inWorktree(t, lib)
	web := a.Checkouts[0]
	web.Root, web.Path = app.Path("web"), appWork.Path("web")
	a.Checkouts = append(a.Checkouts, api.Checkout{Root: parent.Dir, Path: parent.Dir, Kind: api.CheckoutMain, NotIsolated: true}, second.Checkouts[0], web)
	appWork.Write("web/page", "new\n")
	appWork.Write("website", "\x00")
	libWork.Git("mv", "old name", "new name")

	changes, err := review.Changes(t.Context(), a, review.Query{})
	require.NoError(t, err)
	var listed []string
	for _, file := range changes.Files {
		listed = append(listed, filepath.Base(file.Root)+": "+file.Path)
	}
	assert.Equal(t, []string{"app: website", "web: web/page", "my lib: new name"}, listed)
	assert.Equal(t, parent.Dir, changes.Parent)

	var patch bytes.Buffer
	for i, c := range []api.Checkout{a.Checkouts[0], web, second.Checkouts[0]} {
		span := changes.Ranges[i]
		require.Equal(t, c.Root, span.Root)
		require.NoError(t, review.Patch(t.Context(), c, review.PatchOptions{From: span.From, To: span.To, Binary: true, Parent: changes.Parent}, &patch))
	}
	parent.Write("all.patch", patch.String())
	parent.Git("apply", "all.patch")
	assert.Equal(t, appWork.Files(), app.Files())
	assert.Equal(t, libWork.Files(), lib.Files())
}

func TestChangesOfAnEarlierTurn(t *testing.T) {
	user := gitrepo.New(t)
	a, work := inWorktree(t, user)
	var turns []api.Turn
	for i, name := range []string{"one", "two", "three"} {
		before := save(t, work)
		work.Write(name, name)
		turns = append(turns, api.Turn{Number: i + 1, Checkpoints: []api.Checkpoint{{Root: user.Dir, Before: before, After: save(t, work)}}})
		work.Write("after "+name, "by hand")
	}
	pick := func(number int) *api.Turn {
		turn, err := review.PickTurn(turns, number)
		require.NoError(t, err)
		return turn
	}
	assert.Equal(t, []string{"two"}, changed(t, a, pick(2), api.ScopeTurn))
	assert.Equal(t, []string{"three"}, changed(t, a, pick(0), api.ScopeTurn))
	turns[0].Checkpoints[0].After = ""
	assert.Equal(t, []string{"after one", "one"}, changed(t, a, pick(1), api.ScopeTurn), "a turn cut off by a crash ends where the next begins")
	_, err := review.PickTurn(turns, 4)
	assert.ErrorContains(t, err, "no turn 4")

	turns[2].Checkpoints[0].Before = strings.Repeat("1", 40)
	_, err = review.Changes(t.Context(), a, review.Query{Scope: api.ScopeTurn, Turn: pick(3)})
	assert.ErrorContains(t, err, "past their retention")

	other := gitrepo.New(t)
	a.Checkouts = append(a.Checkouts, inMain(t, other).Checkouts...)
	turns[2].Checkpoints = append(turns[2].Checkpoints, api.Checkpoint{Root: other.Dir, Before: save(t, other)})
	other.Write("known", "x")
	changes, err := review.Changes(t.Context(), a, review.Query{Scope: api.ScopeTurn, Turn: pick(3)})
	require.NoError(t, err, "one root's missing checkpoint does not hide another's changes")
	assert.Equal(t, "known", changes.Files[0].Path)
	assert.Equal(t, user.Dir, changes.Skipped[0].Root)
}
