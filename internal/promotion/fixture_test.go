package promotion_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/promotion"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

const oddName = "odd \"\\\n\xff"

type idleAgents struct{}

func (idleAgents) Suspend(context.Context, string) (func(), error) { return func() {}, nil }

// scene is a user's checkout with a.txt, b.txt and c.txt committed, and an agent with a worktree of it.
type scene struct {
	promotion.Promoter
	t          *testing.T
	home       string
	user, work *gitrepo.Repo
	id         string
}

func start(t *testing.T, prepare ...func(user *gitrepo.Repo)) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{t: t, home: gitrepo.TempDir(t), user: newRepository(t, prepare...)}
	st, err := store.Open(t.Context(), filepath.Join(s.home, "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	s.Promoter = promotion.Promoter{Store: st, Log: oplog.New(st, filepath.Join(s.home, "journal"), idlegate.Gate{Store: st}), Agents: idleAgents{}}
	id, works := s.addAgent("task", s.user.Dir)
	s.id, s.work = id, works[0]
	return s
}

func newRepository(t *testing.T, prepare ...func(user *gitrepo.Repo)) *gitrepo.Repo {
	user := gitrepo.Init(t)
	for _, name := range []string{"a.txt", "b.txt", "c.txt"} {
		user.Write(name, lines)
	}
	for _, step := range prepare {
		step(user)
	}
	user.Commit("Start")
	return user
}

func (s *scene) addAgent(title string, roots ...string) (id string, works []*gitrepo.Repo) {
	s.t.Helper()
	ctx := s.t.Context()
	place, err := workspace.Add(ctx, s.Store, api.AddWorkspace{Roots: roots, Trust: true})
	require.NoError(s.t, err)
	agent := api.Agent{ID: api.NewID(), Title: title, Workspace: place.ID, Status: api.StatusDone}
	for _, root := range roots {
		repo, err := git.Open(ctx, root)
		require.NoError(s.t, err)
		w, err := worktree.Create(ctx, repo, worktree.Options{Home: filepath.Join(s.home, "worktrees"), Title: title})
		require.NoError(s.t, err)
		checkout, err := w.Checkout(root)
		require.NoError(s.t, err)
		agent.Checkouts, works = append(agent.Checkouts, checkout), append(works, gitrepo.At(s.t, w.Path))
	}
	s.put(agent)
	return agent.ID, works
}

func (s *scene) put(agent api.Agent) {
	s.t.Helper()
	require.NoError(s.t, s.Store.Write(s.t.Context(), func(tx *store.Tx) error { return tx.PutAgent(agent) }))
}

func (s *scene) agent(id string) api.Agent {
	s.t.Helper()
	agent, err := store.Get(s.t.Context(), s.Store, func(tx *store.Tx) (api.Agent, error) { return tx.Agent(id) })
	require.NoError(s.t, err)
	return agent
}

func (s *scene) must(op *api.Operation, err error) api.Operation {
	s.t.Helper()
	require.NoError(s.t, err)
	require.NotNil(s.t, op)
	return *op
}

func (s *scene) promote(id string) api.Operation {
	s.t.Helper()
	return s.must(s.Promote(s.t.Context(), id))
}

func (s *scene) demote(id string) api.Operation {
	s.t.Helper()
	return s.must(s.Demote(s.t.Context(), id, false))
}

func (s *scene) undo(op api.Operation) api.Operation {
	s.t.Helper()
	return s.must(s.Undo(s.t.Context(), op))
}

// refused requires an attempt to fail with this code, and to leave these checkouts and the scene's own as they were.
func (s *scene) refused(code api.Code, attempt func() (*api.Operation, error), others ...*gitrepo.Repo) *api.Error {
	s.t.Helper()
	states := func() (all []gitrepo.State) {
		for _, repo := range append(others, s.user, s.work) {
			all = append(all, repo.State())
		}
		return all
	}
	before, agent := states(), s.agent(s.id)
	_, err := attempt()
	require.Error(s.t, err)
	require.Equal(s.t, code, api.AsError(err).Code, err.Error())
	assert.Equal(s.t, before, states())
	assert.Equal(s.t, agent, s.agent(s.id))
	return api.AsError(err)
}

func (s *scene) promoting(id string) func() (*api.Operation, error) {
	return func() (*api.Operation, error) { return s.Promote(s.t.Context(), id) }
}

func (s *scene) demoting(id string) func() (*api.Operation, error) {
	return func() (*api.Operation, error) { return s.Demote(s.t.Context(), id, false) }
}

// dirty gives a checkout every kind of uncommitted work that git's objects alone would not bring back.
func dirty(r *gitrepo.Repo) {
	r.Write("a.txt", "staged\n"+lines)
	r.Git("add", "a.txt")
	r.Write("a.txt", "staged\n"+lines+"unstaged\n")
	r.Git("update-index", "--assume-unchanged", "b.txt")
	r.Write("b.txt", "hidden\n")
	r.Chmod("c.txt", 0o600)
	r.Write("notes/private.txt", "one\r\ntwo\n")
	r.Chmod("notes/private.txt", 0o400)
	r.Chmod("notes", 0o700)
	r.Write("intended.txt", "soon\n")
	r.Git("add", "--intent-to-add", "intended.txt")
	r.Link("link", "a.txt")
	r.Write("new/deep/gone", "")
	r.Remove("new/deep/gone")
	r.Write("empty/gone", "")
	r.Remove("empty/gone")
	r.Write(oddName, "odd\n")
}

func branchOf(r *gitrepo.Repo) string { return r.Git("branch", "--show-current") }

func statusOf(r *gitrepo.Repo) string { return r.Git("status", "--porcelain", "--untracked-files=all") }

// withoutRefs allows for commits that the agent has made on its own branch.
func withoutRefs(state gitrepo.State) gitrepo.State {
	state.Refs = ""
	return state
}
