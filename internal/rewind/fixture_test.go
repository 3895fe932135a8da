package rewind_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/rewind"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/worktree"
)

// scene is a user's repository and agents in it. The test plays their turns, between real checkpoints.
type scene struct {
	t       *testing.T
	user    *gitrepo.Repo
	home    string
	records rewind.Records
	store   *store.Store
	actors  []*actor
}

type actor struct {
	*scene
	api.Agent
	work  *gitrepo.Repo // its first checkout
	turns []api.Turn
}

func newScene(t *testing.T, files ...string) *scene {
	t.Parallel()
	s := &scene{t: t, user: gitrepo.Init(t), home: gitrepo.TempDir(t)}
	s.user.Write("a", "a\n")
	for i := 0; i < len(files); i += 2 {
		s.user.Write(files[i], files[i+1])
	}
	s.user.Commit("Start")
	var err error
	s.store, err = store.Open(t.Context(), filepath.Join(s.home, "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.store.Close()) })
	s.records = rewind.Records{
		Log: oplog.New(s.store, filepath.Join(s.home, "journal"), s),
		Agents: func(context.Context) (agents []api.Agent, _ error) {
			for _, a := range s.actors {
				agents = append(agents, a.Agent)
			}
			return agents, nil
		},
		Turns: func(_ context.Context, id string) ([]api.Turn, error) { return s.actor(id).turns, nil },
	}
	return s
}

func (s *scene) Hold(context.Context, []string) (func(), error) { return func() {}, nil }

func (s *scene) Change(ctx context.Context, changes []oplog.AgentChange, write func(*store.Tx) error) error {
	for _, change := range changes {
		change.ApplyTo(&s.actor(change.Agent).Agent)
	}
	return s.store.Write(ctx, write)
}

func (s *scene) actor(id string) *actor {
	for _, a := range s.actors {
		if a.ID == id {
			return a
		}
	}
	return nil
}

func (s *scene) open(dir string) *git.Repo {
	repo, err := git.Open(s.t.Context(), dir)
	require.NoError(s.t, err)
	return repo
}

func (s *scene) save(dir string) string {
	snap, err := snapshot.Save(s.t.Context(), s.open(dir), snapshot.RefPrefix+"agents/"+api.NewID())
	require.NoError(s.t, err)
	return snap.Commit
}

func (s *scene) worktreeOf(root string) api.Checkout {
	made, err := worktree.Create(s.t.Context(), s.open(root), worktree.Options{Home: filepath.Join(s.home, "worktrees"), Title: "Task"})
	require.NoError(s.t, err)
	checkout, err := made.Checkout(root)
	require.NoError(s.t, err)
	return checkout
}

func (s *scene) newActor(title string, checkouts ...api.Checkout) *actor {
	a := &actor{scene: s, work: gitrepo.At(s.t, checkouts[0].Path)}
	a.Agent = api.Agent{ID: api.NewID(), Title: title, Status: api.StatusDone, Checkouts: checkouts, CreatedAt: time.Now()}
	s.actors = append(s.actors, a)
	return a
}

func (s *scene) inWorktree() *actor { return s.newActor("Task", s.worktreeOf(s.user.Dir)) }

func (s *scene) inMain(title string) *actor {
	return s.newActor(title, api.Checkout{Root: s.user.Dir, Path: s.user.Dir, Kind: api.CheckoutMain, Base: s.save(s.user.Dir)})
}

func (a *actor) turn(work func()) {
	turn := api.Turn{Number: len(a.turns) + 1, StartedAt: time.Now()}
	for _, c := range a.Checkouts {
		turn.Checkpoints = append(turn.Checkpoints, api.Checkpoint{Root: c.Root, Path: c.Path, Base: c.Base, Before: a.save(c.Path)})
	}
	work()
	for i, c := range a.Checkouts {
		turn.Checkpoints[i].After = a.save(c.Path)
	}
	a.StatusAt = time.Now()
	turn.EndedAt = new(a.StatusAt)
	a.turns = append(a.turns, turn)
}

// writes is a turn that writes pairs of names and contents.
func (a *actor) writes(files ...string) {
	a.turn(func() {
		for i := 0; i < len(files); i += 2 {
			a.work.Write(files[i], files[i+1])
		}
	})
}

// rewindWith must succeed, and leave the index, config, stash and HEAD alone. It returns the warnings.
func (a *actor) rewindWith(request api.Rewind) string {
	a.t.Helper()
	before := a.work.Fingerprint()
	op, err := rewind.Run(a.t.Context(), a.records, a.Agent, request)
	require.NoError(a.t, err)
	require.NotNil(a.t, op)
	assert.Equal(a.t, before, a.work.Fingerprint())
	return strings.Join(op.Warnings, "\n")
}

func (a *actor) rewind(turn int) string {
	a.t.Helper()
	return a.rewindWith(api.Rewind{Turn: turn})
}

func (a *actor) refuse(turn int, code api.Code) string {
	a.t.Helper()
	files := a.work.Files()
	_, err := rewind.Run(a.t.Context(), a.records, a.Agent, api.Rewind{Turn: turn})
	require.True(a.t, api.HasCode(err, code), "%v", err)
	assert.Equal(a.t, files, a.work.Files())
	return err.Error()
}

func (a *actor) preview(turn int) api.RewindPreview {
	a.t.Helper()
	files := a.work.Files()
	preview, err := rewind.Preview(a.t.Context(), a.records, a.Agent, turn)
	require.NoError(a.t, err)
	assert.Equal(a.t, files, a.work.Files())
	return preview
}

func (a *actor) foreign(turn int) (paths []string) {
	a.t.Helper()
	for _, file := range a.preview(turn).Foreign {
		paths = append(paths, file.Path)
	}
	return paths
}

func (s *scene) undo() {
	s.t.Helper()
	_, err := s.records.Log.Undo(s.t.Context(), oplog.Latest)
	require.NoError(s.t, err)
}
