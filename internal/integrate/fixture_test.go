package integrate_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/worktree"
)

// scene is a user's checkout, and an agent with a worktree of it.
type scene struct {
	t          *testing.T
	user, work *gitrepo.Repo
	agent      api.Agent
	log        *oplog.Log
	store      *store.Store
	home       string
	others     []api.Agent
}

func (s *scene) agents(context.Context) ([]api.Agent, error) {
	return append([]api.Agent{s.agent}, s.others...), nil
}

// start gives the user a commit of twenty-line files a.txt and b.txt, and starts an agent from it.
func start(t *testing.T, prepare ...func(user *gitrepo.Repo)) *scene {
	t.Helper()
	t.Parallel()
	user := gitrepo.Init(t)
	user.Write("a.txt", text("a"))
	user.Write("b.txt", text("b"))
	for _, step := range prepare {
		step(user)
	}
	user.Commit("Start")
	return startIn(t, user, user.Dir)
}

func startIn(t *testing.T, user *gitrepo.Repo, root string) *scene {
	t.Helper()
	s := &scene{t: t, user: user, home: gitrepo.TempDir(t), agent: api.Agent{ID: api.NewID(), Title: "Task"}}
	st, err := store.Open(t.Context(), filepath.Join(s.home, "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	s.store, s.log = st, oplog.New(st, filepath.Join(s.home, "journal"), idlegate.Gate{Store: st})
	s.work = s.addRoot(root)
	return s
}

func (s *scene) addRoot(root string) *gitrepo.Repo {
	s.t.Helper()
	repo, err := git.Open(s.t.Context(), root)
	require.NoError(s.t, err)
	w, err := worktree.Create(s.t.Context(), repo, worktree.Options{Home: filepath.Join(s.home, "worktrees"), Title: s.agent.Title})
	require.NoError(s.t, err)
	checkout, err := w.Checkout(root)
	require.NoError(s.t, err)
	s.agent.Checkouts = append(s.agent.Checkouts, checkout)
	return gitrepo.At(s.t, w.Path)
}

// apply must succeed, and leave the user's index, config, stash and HEAD, and the worktree, alone.
func (s *scene) apply() api.ApplyResult {
	s.t.Helper()
	return s.applyWith(api.Apply{})
}

func (s *scene) applyWith(request api.Apply) api.ApplyResult {
	s.t.Helper()
	before, work := s.user.Fingerprint(), s.work.Files()
	result, err := integrate.Apply(s.t.Context(), s.log, s.agents, s.agent, request)
	require.NoError(s.t, err)
	assert.Equal(s.t, before, s.user.Fingerprint())
	assert.Equal(s.t, work, s.work.Files())
	return result
}

// refuse expects an apply to fail with this code and change nothing.
func (s *scene) refuse(code api.Code, paths ...string) (message string) {
	s.t.Helper()
	return s.refuseWith(api.Apply{}, code, paths...)
}

func (s *scene) refuseWith(request api.Apply, code api.Code, paths ...string) (message string) {
	s.t.Helper()
	files, before := s.user.Files(), s.user.Fingerprint()
	_, err := integrate.Apply(s.t.Context(), s.log, s.agents, s.agent, request)
	require.True(s.t, api.HasCode(err, code), "%v", err)
	assert.Equal(s.t, paths, api.AsError(err).Paths)
	assert.Equal(s.t, files, s.user.Files())
	assert.Equal(s.t, before, s.user.Fingerprint())
	return err.Error()
}

func (s *scene) undo(id string) api.Operation {
	s.t.Helper()
	before := s.user.Fingerprint()
	op, err := s.log.Undo(s.t.Context(), id)
	require.NoError(s.t, err)
	assert.Equal(s.t, before, s.user.Fingerprint())
	return op
}

func (s *scene) resolve() string {
	s.t.Helper()
	files := s.user.Files()
	_, prompt, err := integrate.Resolve(s.t.Context(), s.log, s.agents, s.agent)
	require.NoError(s.t, err)
	assert.Equal(s.t, files, s.user.Files())
	return prompt
}

// text returns twenty lines, "a1" to "a20", with pairs of old and new lines replaced.
func text(prefix string, edits ...string) string {
	var content strings.Builder
	for i := 1; i <= 20; i++ {
		fmt.Fprintf(&content, "%s%d\n", prefix, i)
	}
	result := content.String()
	for i := 0; i < len(edits); i += 2 {
		result = strings.Replace(result, edits[i]+"\n", edits[i+1]+"\n", 1)
	}
	return result
}

func edit(r *gitrepo.Repo, name, from, to string) {
	r.Write(name, strings.Replace(r.Read(name), from, to, 1))
}

func written(result api.ApplyResult) []string {
	var paths []string
	if result.Operation != nil {
		for _, file := range result.Operation.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func warnings(result api.ApplyResult) string { return strings.Join(result.Warnings, "\n") }
