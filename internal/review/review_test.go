package review_test

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/worktree"
)

func open(t *testing.T, r *gitrepo.Repo) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	return repo
}

func save(t *testing.T, r *gitrepo.Repo) string {
	t.Helper()
	snap, err := snapshot.Save(t.Context(), open(t, r), snapshot.RefPrefix+api.NewID())
	require.NoError(t, err)
	return snap.Commit
}

func inWorktree(t *testing.T, user *gitrepo.Repo) (api.Agent, *gitrepo.Repo) {
	t.Helper()
	w, err := worktree.Create(t.Context(), open(t, user), worktree.Options{Home: gitrepo.TempDir(t)})
	require.NoError(t, err)
	c, err := w.Checkout(user.Dir)
	require.NoError(t, err)
	return api.Agent{ID: api.NewID(), Checkouts: []api.Checkout{c}}, gitrepo.At(t, w.Path)
}

func inMain(t *testing.T, user *gitrepo.Repo) api.Agent {
	t.Helper()
	return api.Agent{ID: api.NewID(), Checkouts: []api.Checkout{{Root: user.Dir, Path: user.Dir, Kind: api.CheckoutMain, Base: save(t, user)}}}
}

func changed(t *testing.T, a api.Agent, last *api.Turn, scope api.Scope) (paths []string) {
	t.Helper()
	changes, err := review.Changes(t.Context(), a, review.Query{Scope: scope, Turn: last})
	require.NoError(t, err)
	for _, file := range changes.Files {
		assert.Equal(t, a.Checkouts[0].Root, file.Root)
		paths = append(paths, file.Path)
	}
	return paths
}

func TestScopes(t *testing.T) {
	user := gitrepo.New(t)
	a, work := inWorktree(t, user)
	work.Write("committed", "1\n")
	work.Commit("Work")
	work.Write("earlier", "2\n")
	turn := &api.Turn{Checkpoints: []api.Checkpoint{{Root: user.Dir, Before: save(t, work)}}}
	work.Write("in turn", "3\n")
	assert.Equal(t, []string{"in turn"}, changed(t, a, turn, api.ScopeTurn))
	turn.Checkpoints[0].After = save(t, work)
	work.Write("later", "4\n")

	assert.Equal(t, []string{"in turn"}, changed(t, a, turn, api.ScopeTurn))
	assert.Empty(t, changed(t, a, nil, api.ScopeTurn))
	assert.Equal(t, []string{"earlier", "in turn", "later"}, changed(t, a, turn, api.ScopeUncommitted))
	assert.Equal(t, []string{"committed", "earlier", "in turn", "later"}, changed(t, a, turn, api.ScopeAll))

	turn.Checkpoints[0].Before = ""
	_, err := review.Changes(t.Context(), a, review.Query{Scope: api.ScopeTurn, Turn: turn})
	assert.ErrorContains(t, err, "unknown")
	_, err = review.Changes(t.Context(), a, review.Query{Scope: "everything", Turn: turn})
	assert.True(t, api.HasCode(err, api.CodeInvalid), err)
}

func TestChangesInAMainCheckoutLeaveOutTheUsersEarlierOnes(t *testing.T) {
	user := gitrepo.Init(t)
	user.Write("mine", "x\n")
	a := inMain(t, user)
	user.Write("the agent's", "y\n")
	assert.Equal(t, []string{"the agent's"}, changed(t, a, nil, api.ScopeAll))
	assert.Equal(t, []string{"mine", "the agent's"}, changed(t, a, nil, api.ScopeUncommitted))
}

func TestPatchOfEachFileAsAClientNamesIt(t *testing.T) {
	a, work := inWorktree(t, gitrepo.New(t))
	names := []string{"*", "--cached", ":!x", "[ab]", "a", "new\nline"}
	if runtime.GOOS == "linux" {
		names = append(names, "bad-\xff\xfe")
	}
	for _, name := range names {
		work.Write(name, "content\n")
	}
	changes, err := review.Changes(t.Context(), a, review.Query{})
	require.NoError(t, err)
	sent, err := json.Marshal(changes)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(sent, &changes))
	require.Len(t, changes.Files, len(names))
	for _, file := range changes.Files {
		var patch strings.Builder
		opts := review.PatchOptions{From: changes.Ranges[0].From, To: changes.Ranges[0].To, Paths: []string{file.Path}}
		require.NoError(t, review.Patch(t.Context(), a.Checkouts[0], opts, &patch))
		assert.Equal(t, 1, strings.Count(patch.String(), "+content"), file.Path)
	}
}

func TestPatchTakesOnlyObjectIDsAndPathsInside(t *testing.T) {
	a, _ := inWorktree(t, gitrepo.New(t))
	id := a.Checkouts[0].Base
	for _, c := range []struct {
		opts review.PatchOptions
		code api.Code
	}{
		{review.PatchOptions{From: "HEAD", To: id}, api.CodeInvalid},
		{review.PatchOptions{From: id, To: "--output=x"}, api.CodeInvalid},
		{review.PatchOptions{From: id, To: id, Paths: []string{"../x"}}, api.CodeInvalid},
		{review.PatchOptions{From: id, To: id, Paths: []string{"/x"}}, api.CodeInvalid},
		{review.PatchOptions{From: id, To: strings.Repeat("1", 40)}, api.CodeNotFound},
	} {
		var patch strings.Builder
		assert.True(t, api.HasCode(review.Patch(t.Context(), a.Checkouts[0], c.opts, &patch), c.code), c.opts)
		assert.Empty(t, patch.String())
	}
}
