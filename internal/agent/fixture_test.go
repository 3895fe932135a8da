package agent

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
	"github.com/spinney-app/spinney/internal/workspace"
)

// TestMain hides the user's own hooks, servers and keys from the agents that run in this process.
func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	home, err := os.MkdirTemp("", "user")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	kept := map[string]string{"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0"}
	for _, name := range []string{"PATH", "TMPDIR", "TEMP", "SystemRoot"} {
		kept[name] = os.Getenv(name)
	}
	os.Clearenv()
	for name, value := range kept {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// fixture is a Manager with a real store, repository and harness process.
type fixture struct {
	*Manager
	t         *testing.T
	ctx       context.Context
	repo      *gitrepo.Repo
	workspace string
}

func newFixture(t *testing.T, adjust ...func(*settings.Settings)) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute) // only turns a hang into a failure
	t.Cleanup(cancel)
	home, current := gitrepo.TempDir(t), settings.Defaults()
	current.DefaultHarness, current.Sandbox = "scripted", "off"
	current.Harnesses = map[string]settings.Harness{
		"scripted": {Command: scriptedagent.Command("-state", t.TempDir(), "-modes", "default,plan,ask")},
		"script":   {Command: []string{"sh"}, Terminal: true},
	}
	for _, change := range adjust {
		change(&current)
	}
	st, err := store.Open(ctx, filepath.Join(home, "spinney.db"))
	require.NoError(t, err)
	tracker := proc.NewTracker(filepath.Join(home, "processes"))
	harnesses := catalog.New(catalog.Options{
		Dir: filepath.Join(home, "harnesses"), Tracker: tracker, Custom: func() map[string]settings.Harness { return current.Harnesses },
	})
	f := &fixture{t: t, ctx: ctx, repo: gitrepo.New(t), Manager: NewManager(Options{
		Store: st, Harnesses: harnesses, Tracker: tracker, Settings: func() (settings.Settings, error) { return current, nil },
		Terminals: terminal.NewPool(terminal.Options{Tracker: tracker, Dir: filepath.Join(home, "terminals"), Changed: func(string) {}}),
		OwnServer: func(context.Context, api.Agent) (*repoconfig.MCPServer, error) {
			return &repoconfig.MCPServer{Name: "spinney", Command: []string{"never-started"}}, nil
		},
		Home: home, WorktreeDir: filepath.Join(home, "worktrees"), OutputDir: filepath.Join(home, "outputs"),
	})}
	t.Cleanup(func() {
		f.Close()
		harnesses.Close()
		require.NoError(t, st.Close())
	})
	f.SetLimit(current.MaxWorkingAgents)
	f.useRoots(f.repo.Dir)
	return f
}

func (f *fixture) useRoots(roots ...string) {
	added, err := workspace.Add(f.ctx, f.opts.Store, api.AddWorkspace{Roots: roots, Trust: true})
	require.NoError(f.t, err)
	f.workspace = added.ID
}

func (f *fixture) restart() {
	f.Close()
	f.Manager = NewManager(f.opts)
	require.NoError(f.t, f.Recover(f.ctx))
}

// did requires a request to have succeeded.
func (f *fixture) did(state api.AgentState, err error) api.Agent {
	f.t.Helper()
	require.NoError(f.t, err)
	return state.Agent
}

func (f *fixture) try(birth Birth, request api.StartAgent) (api.AgentState, error) {
	request.Workspace = f.workspace
	return f.StartAs(f.ctx, request, birth)
}

func (f *fixture) start(birth Birth, steps ...string) api.Agent {
	f.t.Helper()
	return f.did(f.try(birth, api.StartAgent{Prompt: strings.Join(steps, "\n")}))
}

// idle starts an agent that has its checkouts and no harness.
func (f *fixture) idle(birth Birth, request api.StartAgent) api.Agent {
	f.t.Helper()
	birth.NoTurn, request.Prompt = true, "The task"
	return f.expect(f.did(f.try(birth, request)), api.StatusDone)
}

// run gives an agent a turn, and returns the last thing that it said.
func (f *fixture) run(agent api.Agent, steps ...string) string {
	f.t.Helper()
	f.expect(f.send(agent, steps...), api.StatusDone)
	said := f.texts(agent, api.ItemMessage)
	return strings.Join(said[max(len(said)-1, 0):], "")
}

func (f *fixture) send(agent api.Agent, steps ...string) api.Agent {
	f.t.Helper()
	return f.did(f.Send(f.ctx, agent.ID, api.SendMessage{Text: strings.Join(steps, "\n")}))
}

func (f *fixture) now(agent api.Agent) api.Agent {
	f.t.Helper()
	return f.did(f.Get(f.ctx, agent.ID))
}

func (f *fixture) until(agent api.Agent, met func(api.Agent) bool) api.Agent {
	f.t.Helper()
	for {
		changed := f.opts.Store.Changed()
		if agent = f.now(agent); met(agent) {
			return agent
		}
		select {
		case <-changed:
		case <-f.ctx.Done():
			f.t.Fatalf("the agent was last %+v", agent)
		}
	}
}

func (f *fixture) expect(agent api.Agent, status api.Status) api.Agent {
	f.t.Helper()
	agent = f.until(agent, func(a api.Agent) bool { return a.Status == status || !a.Status.Busy() })
	require.Equal(f.t, status, agent.Status, "activity %q, error %+v", agent.Activity, agent.Error)
	return agent
}

func (f *fixture) texts(agent api.Agent, kind api.ItemKind) (texts []string) {
	items, err := store.Get(f.ctx, f.opts.Store, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(agent.ID, 1, historyPage) })
	require.NoError(f.t, err)
	for _, item := range items {
		if item.Kind == kind {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

func (f *fixture) outstanding(agent api.Agent, work api.Outstanding) api.Agent {
	f.t.Helper()
	work.Source = "plan"
	return f.did(f.Amend(f.ctx, agent.ID, func(a *api.Agent) error { SetOutstanding(a, work); return nil }))
}

func (f *fixture) files(agent api.Agent) *gitrepo.Repo {
	return gitrepo.At(f.t, agent.Checkouts[0].Path)
}

// gate returns a step that blocks, and the function that lets it go on.
func (f *fixture) gate() (step string, open func()) {
	path := filepath.Join(f.t.TempDir(), "gate")
	return "wait " + path, func() { require.NoError(f.t, os.WriteFile(path, nil, 0o600)) }
}

func (f *fixture) refused(code api.Code, words string) func(api.AgentState, error) {
	return func(_ api.AgentState, err error) {
		f.t.Helper()
		require.ErrorContains(f.t, err, words)
		require.Equal(f.t, code, api.AsError(err).Code)
	}
}

func asStep(parent api.Agent) Birth {
	return Birth{Parent: parent.ID, Prepare: func(a *api.Agent) { a.Subagent.Step = "step" }}
}

// watchedHarnesses calls after once a harness has answered a prompt, before its turn ends.
type watchedHarnesses struct {
	Harnesses
	after func(context.Context, harness.Message)
}

type watchedSession struct {
	harness.Session
	after func(context.Context, harness.Message)
}

func (h watchedHarnesses) Start(ctx context.Context, name string, spec harness.Spec) (harness.Session, error) {
	session, err := h.Harnesses.Start(ctx, name, spec)
	if err != nil {
		return nil, err
	}
	return watchedSession{session, h.after}, nil
}

func (s watchedSession) Prompt(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	defer s.after(ctx, message)
	return s.Session.Prompt(ctx, message)
}
