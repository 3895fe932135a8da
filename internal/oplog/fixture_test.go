package oplog_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
)

const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

type gate struct {
	idlegate.Gate
	refusal error
	held    []string
}

func (g *gate) Hold(_ context.Context, tops []string) (func(), error) {
	g.held = tops
	return func() { g.held = nil }, g.refusal
}

// fixture is a checkout whose branch "next" changes it in every way that a path can change.
type fixture struct {
	*gitrepo.Repo
	t     *testing.T
	home  string
	gate  *gate
	store *store.Store
	log   *oplog.Log
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	r := gitrepo.Init(t)
	for _, name := range []string{"edited", "gone/deleted", "was-file", "was-folder/inside", "z-last"} {
		r.Write(name, name+"\n"+lines)
	}
	r.Commit("Start")
	r.Git("switch", "--quiet", "-c", "next")
	r.Write("edited", "changed\n"+lines)
	r.Remove("gone")
	r.Remove("was-file")
	r.Write("was-file/added", "new\n")
	r.Remove("was-folder")
	r.Link("was-folder", "edited")
	r.Write("z-last", "changed\n")
	r.Commit("Next")
	r.Git("switch", "--quiet", "main")
	r.Chmod("edited", 0o600)
	r.Chmod("gone", 0o750)
	return openFixture(t, r, gitrepo.TempDir(t))
}

func openFixture(t *testing.T, r *gitrepo.Repo, home string) *fixture {
	t.Helper()
	st, err := store.Open(t.Context(), filepath.Join(home, "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	f := &fixture{Repo: r, t: t, home: home, gate: &gate{Gate: idlegate.Gate{Store: st}}, store: st}
	f.log = oplog.New(st, filepath.Join(home, "journal"), f.gate)
	return f
}

// run writes the branch "next" into the checkout, calling meanwhile after the snapshot.
func (f *fixture) run(meanwhile ...func()) (*api.Operation, error) {
	ctx := f.t.Context()
	repo, err := git.Open(ctx, f.Dir)
	require.NoError(f.t, err)
	spec := oplog.Spec{Kind: api.OperationApply, Summary: "Apply", Agent: "agent", Writes: []*git.Repo{repo}}
	return f.log.Run(ctx, spec, func(d *oplog.Draft) error {
		for _, interfere := range meanwhile {
			interfere()
		}
		c := d.Checkouts[0]
		c.MoveBase("root", oplog.Base{Tree: c.Snapshot.Tree, Fork: c.Snapshot.Head}, oplog.Base{Tree: f.Git("rev-parse", "next^{tree}"), Fork: c.Snapshot.Head})
		return c.WriteTree(ctx, c.Snapshot.Tree, "next")
	})
}

func (f *fixture) mustRun() *api.Operation {
	f.t.Helper()
	op, err := f.run()
	require.NoError(f.t, err)
	return op
}

func (f *fixture) undo(id string) api.Operation {
	f.t.Helper()
	op, err := f.log.Undo(f.t.Context(), id)
	require.NoError(f.t, err)
	return op
}

func (f *fixture) operations() []api.Operation {
	f.t.Helper()
	list, err := f.log.List(f.t.Context(), "", 0)
	require.NoError(f.t, err)
	return list.Operations
}

func (f *fixture) states() (states []api.OperationState) {
	for _, op := range f.operations() {
		states = append(states, op.State)
	}
	return states
}

// baseMoved reports whether the stored apply base is the one that run sets.
func (f *fixture) baseMoved() bool {
	ctx := f.t.Context()
	repo, err := git.Open(ctx, f.Dir)
	require.NoError(f.t, err)
	var base oplog.Base
	_, err = f.log.Run(ctx, oplog.Spec{Agent: "agent", Writes: []*git.Repo{repo}}, func(d *oplog.Draft) (err error) {
		base, _, err = d.Checkouts[0].Base(ctx, "root")
		return err
	})
	require.NoError(f.t, err)
	return base.Tree == f.Git("rev-parse", "next^{tree}")
}

// at calls act once, the nth time that the log reaches a point.
func (f *fixture) at(point string, n int, act func()) {
	f.log.Observe = func(reached string) {
		if reached == point {
			if n--; n == 0 {
				act()
			}
		}
	}
}
