//go:build unix

package preview_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/preview"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/workspace"
)

// TestMain makes the test binary the server that scripts start, as: $SERVE ADDRESS [WHAT TO PRINT, with %d for the port].
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		serve(os.Args[2], strings.Join(os.Args[3:], " "))
		return
	}
	m.Run()
}

// serve answers /pid with its process ID and /NAME with that variable. /quit ends it.
func serve(address, announcement string) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		panic(err)
	}
	if announcement != "" {
		fmt.Printf(announcement+"\n", listener.Addr().(*net.TCPAddr).Port)
	}
	_ = os.Setenv("pid", fmt.Sprint(os.Getpid()))
	_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/quit" {
			_ = listener.Close()
		}
		if options := os.Getenv("FRAMES"); options != "" {
			w.Header().Set("X-Frame-Options", options)
		}
		_, _ = io.WriteString(w, os.Getenv(r.URL.Path[1:]))
	}))
}

// ranges hands each agent ports far above those of other packages' tests.
var ranges atomic.Int64

type fixture struct {
	t          *testing.T
	ctx        context.Context
	store      *store.Store
	repo       *gitrepo.Repo
	workspace  api.Workspace
	runs       *preview.Runs
	changed    chan struct{}
	daemonPort int
}

func newFixture(t *testing.T, patience time.Duration) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	home := t.TempDir()
	f := &fixture{t: t, ctx: ctx, repo: gitrepo.New(t), changed: make(chan struct{}, 1)}
	var err error
	f.store, err = store.Open(ctx, filepath.Join(home, "db"))
	require.NoError(t, err)
	f.workspace = api.Workspace{ID: "w", Roots: []string{f.repo.Dir}}
	require.NoError(t, f.store.Write(ctx, func(tx *store.Tx) error { return tx.PutWorkspace(f.workspace) }))
	_, err = workspace.Trust(ctx, f.store, "w")
	require.NoError(t, err)
	pool := terminal.NewPool(terminal.Options{Tracker: proc.NewTracker(filepath.Join(home, "processes")), Dir: home})
	f.runs = preview.New(preview.Options{
		Store: f.store, Terminals: pool, Patience: patience, DaemonPort: func() int { return f.daemonPort },
		WhileIn: func(_ context.Context, _ string, _ api.Checkout, start func() error) error { return start() },
		Changed: func(string) {
			select {
			case f.changed <- struct{}{}:
			default:
			}
		},
	})
	t.Cleanup(func() {
		f.runs.Close()
		pool.Close()
		assert.NoError(t, f.store.Close())
	})
	return f
}

// agent makes one with a worktree.
func (f *fixture) agent() api.Agent {
	id, port := api.NewID(), 28000+10*ranges.Add(1)
	path := filepath.Join(f.t.TempDir(), "it's here")
	f.repo.Git("worktree", "add", "--detach", path)
	agent := api.Agent{ID: id, Workspace: "w", Checkouts: []api.Checkout{{Root: f.repo.Dir, Path: path, Kind: api.CheckoutWorktree, Port: int(port)}}}
	require.NoError(f.t, f.store.Write(f.ctx, func(tx *store.Tx) error {
		if err := tx.PutAgent(agent); err != nil {
			return err
		}
		return tx.ReservePort(f.ctx, db.ReservePortParams{Port: port, AgentID: id})
	}))
	return agent
}

// write takes names and commands in turn.
func (f *fixture) write(dir string, scripts ...string) {
	program, err := os.Executable()
	require.NoError(f.t, err)
	var members []string
	for i := 0; i < len(scripts); i += 2 {
		command, _ := json.Marshal(strings.ReplaceAll(scripts[i+1], "$SERVE", "'"+program+"' serve"))
		members = append(members, fmt.Sprintf("%q: %s", scripts[i], command))
	}
	gitrepo.At(f.t, dir).Write(".spinney/project.json", `{"run": {`+strings.Join(members, ",")+"}}")
}

// approved gives the main checkout some scripts, as `spinney trust` then finds them.
func (f *fixture) approved(scripts ...string) {
	f.write(f.repo.Dir, scripts...)
	_, err := workspace.ApproveCurrent(f.ctx, f.store, "w")
	require.NoError(f.t, err)
}

func (f *fixture) script(agent api.Agent, name string) api.RunScript {
	f.t.Helper()
	list, err := f.runs.List(f.ctx, agent)
	require.NoError(f.t, err)
	script, err := list.Find(api.ScriptRef{Name: name})
	require.NoError(f.t, err)
	return script
}

func (f *fixture) try(agent api.Agent, name, approve string) error {
	_, err := f.runs.Start(f.ctx, agent, api.StartScript{ScriptRef: api.ScriptRef{Name: name}, Approve: approve, Restart: true})
	return err
}

func (f *fixture) start(agent api.Agent, name string, then api.RunState) api.ScriptRun {
	f.t.Helper()
	require.NoError(f.t, f.try(agent, name, ""))
	return f.expect(agent, name, then)
}

func (f *fixture) expect(agent api.Agent, name string, state api.RunState) api.ScriptRun {
	f.t.Helper()
	return f.until(agent, name, func(run api.ScriptRun) bool { return run.State == state })
}

func (f *fixture) until(agent api.Agent, name string, met func(api.ScriptRun) bool) api.ScriptRun {
	f.t.Helper()
	for {
		run := *f.script(agent, name).Run
		if met(run) {
			return run
		}
		require.False(f.t, run.State.Ended() || f.ctx.Err() != nil, "%+v", run)
		select {
		case <-f.changed:
		case <-f.ctx.Done():
		}
	}
}

func (f *fixture) get(port int, name string) (string, error) {
	request, err := http.NewRequestWithContext(f.ctx, http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/%s", port, name), nil)
	require.NoError(f.t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func (f *fixture) variable(run api.ScriptRun, name string) string {
	f.t.Helper()
	value, err := f.get(run.Port, name)
	require.NoError(f.t, err)
	return value
}

// stranger is a server that no script started. It returns its port.
func (f *fixture) stranger(port int) int {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	require.NoError(f.t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { f.t.Error("another program was sent a request") })}
	go func() { _ = server.Serve(listener) }()
	f.t.Cleanup(func() { _ = server.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}
