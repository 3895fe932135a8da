package forecast_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forecast"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

var lines = idleagents.Lines

type scene struct {
	*idleagents.Home
	*forecast.Forecaster
	t    *testing.T
	user *gitrepo.Repo
	off  atomic.Bool
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// start gives the repository a name that git's own variables would split.
func start(t *testing.T, files ...string) *scene {
	t.Parallel()
	s := &scene{t: t, user: idleagents.Repo(t, filepath.Join(gitrepo.TempDir(t), "my; shop"+string(filepath.ListSeparator)), files...)}
	s.Home = idleagents.New(t, s.user.Dir)
	s.restart()
	return s
}

func (s *scene) restart() {
	s.Forecaster = forecast.New(forecast.Options{
		Store: s.Store, Agents: s.Agents, Operations: s.Operations, Dir: filepath.Join(s.Dir, "forecast"),
		Enabled: func() bool { return !s.off.Load() },
	})
}

func (s *scene) watch() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { s.Watch(ctx) })
	stop = func() { cancel(); watching.Wait() }
	s.t.Cleanup(stop)
	return stop
}

// conflicts lists each as "Title with Title: paths".
func (s *scene) conflicts() (found []string) {
	s.t.Helper()
	all := must(s.Forecast(s.t.Context()))(s.t)
	require.Empty(s.t, all.Warnings)
	for _, c := range all.Conflicts {
		names := []string{"", c.Branch}
		for i, id := range c.Agents {
			names[i] = s.Get(idleagents.Agent{ID: id}).Title
		}
		found = append(found, fmt.Sprintf("%s with %s: %s", names[0], names[1], strings.Join(c.Paths, ", ")))
	}
	slices.Sort(found)
	return found
}

// edit is an edit that the agent's survey has seen.
func (s *scene) edit(a idleagents.Agent, path, text string) {
	a.Write(path, text)
	must(s.Agents.Refresh(s.t.Context(), a.ID))(s.t)
}

func (s *scene) untilWarnings(a idleagents.Agent, count int) []api.Clash {
	s.t.Helper()
	return s.Until(a, func(now api.Agent) bool { return len(now.Clashes) == count }).Clashes
}

// endTurn makes an agent's files as they are now its last turn's checkpoint.
func (s *scene) endTurn(a idleagents.Agent) {
	saved := must(snapshot.Save(s.t.Context(), must(git.Open(s.t.Context(), a.Dir))(s.t), snapshot.RefPrefix+"test"))(s.t)
	turn := api.Turn{Number: 1, Status: api.StatusDone, Checkpoints: []api.Checkpoint{{Root: s.user.Dir, After: saved.Commit}}}
	require.NoError(s.t, s.Store.Write(s.t.Context(), func(tx *store.Tx) error { return tx.PutTurn(a.ID, turn) }))
}

func (s *scene) distrust() {
	s.Workspace.Trusted = false
	require.NoError(s.t, s.Store.Write(s.t.Context(), func(tx *store.Tx) error { return tx.PutWorkspace(s.Workspace) }))
}
