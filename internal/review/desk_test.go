package review_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/worktree"
)

// desk is a stored agent in a worktree, with its notes and a log of operations.
type desk struct {
	review.Notes
	t     *testing.T
	work  *gitrepo.Repo
	log   *oplog.Log
	turns []api.Turn
}

// newDesk starts the agent from a commit of these names and contents.
func newDesk(t *testing.T, files ...string) *desk {
	t.Helper()
	t.Parallel()
	user := gitrepo.New(t)
	for i := 0; i < len(files); i += 2 {
		user.Write(files[i], files[i+1])
	}
	user.Commit("Files")
	d := &desk{t: t}
	d.Agent, d.work = inWorktree(t, user)
	d.Agent.Title = "Task"
	gate := idlegate.With(t, &d.Agent)
	d.Store, d.log = gate.Store, oplog.New(gate.Store, filepath.Join(gitrepo.TempDir(t), "journal"), gate)
	return d
}

func (d *desk) changes(q review.Query) api.Changes {
	d.t.Helper()
	listing, err := review.Changes(d.t.Context(), d.Agent, q)
	require.NoError(d.t, err)
	return listing.Changes
}

func (d *desk) revert(ranges []api.Range, path string, hunks ...api.Hunk) (*api.Operation, error) {
	request := api.Revert{Ranges: ranges, Files: []api.FileChoice{{Path: path, Hunks: hunks}}}
	return review.Revert(d.t.Context(), d.log, d.Agent, d.turns, request, func([]worktree.Opened) error { return nil })
}

func assertCode(t *testing.T, code api.Code, err error) {
	t.Helper()
	assert.True(t, api.HasCode(err, code), "want %s, got %v", code, err)
}

// lines returns "line 1" to "line 20", with pairs of old and new text replaced.
func lines(edits ...string) string {
	var text strings.Builder
	for i := 1; i <= 20; i++ {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	return strings.NewReplacer(edits...).Replace(text.String())
}

// at is the hunk of one line that is replaced by another.
func at(line int) api.Hunk { return api.Hunk{OldStart: line, OldLines: 1, NewStart: line, NewLines: 1} }
