package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/workspace"
)

var (
	pod    = host.Site{Host: "cluster", Pod: "pod"}
	commit = strings.Repeat("a", 40)
)

// scriptedSite is the far end of real links, with a log that holds whatever a test writes in it.
type scriptedSite struct {
	ctx    context.Context
	server *httptest.Server

	mu     sync.Mutex
	log    []string
	grown  chan struct{}
	link   *link.Link
	status fleet.Status
	// dials holds "asked" or "background" for each try at a link.
	dials      []string
	deliveries chan agent.Delivery
	onChange   func(host.Site, fleet.Status)
}

func newScriptedSite(ctx context.Context, t *testing.T) *scriptedSite {
	s := &scriptedSite{ctx: ctx, grown: make(chan struct{}), status: fleet.Status{Link: api.LinkIdle}, deliveries: make(chan agent.Delivery, 100)}
	routes := http.NewServeMux()
	routes.Handle("POST "+logPath, link.Handle(func(*http.Request, LogQuery) (LogEnd, error) {
		log, _ := s.after(0)
		return LogEnd{Cursor: int64(len(log))}, nil
	}))
	routes.Handle("POST "+spendingPath, link.Handle(func(*http.Request, agent.Spending) (none struct{}, _ error) { return none, nil }))
	routes.Handle("POST "+deliveryPath+"{id}", link.Handle(func(_ *http.Request, d agent.Delivery) (none struct{}, _ error) {
		s.deliveries <- d
		return none, nil
	}))
	routes.HandleFunc("GET /v1/agents/{id}/items/1/output", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "the whole") })
	routes.HandleFunc("GET /v1/agents/{id}/attachments/{file}", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "a log, and more") })
	routes.HandleFunc("POST /echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	routes.HandleFunc("GET /v1/events", func(w http.ResponseWriter, r *http.Request) {
		for cursor, _ := strconv.Atoi(r.FormValue("after")); r.Context().Err() == nil; {
			log, grown := s.after(cursor)
			for _, doc := range log {
				_, _ = fmt.Fprintf(w, "data: %s\n\n", doc)
			}
			cursor += len(log)
			_ = http.NewResponseController(w).Flush()
			select {
			case <-grown:
			case <-r.Context().Done():
			}
		}
	})
	s.server = httptest.NewServer(routes)
	t.Cleanup(func() {
		s.become(api.LinkIdle)
		s.server.CloseClientConnections()
		s.server.Close()
	})
	return s
}

func (s *scriptedSite) after(cursor int) ([]string, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log[cursor:], s.grown
}

// emit logs an event, with any more fields given as JSON.
func (s *scriptedSite) emit(event api.Event, more ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	event.Cursor, event.Time = int64(len(s.log)+1), cmp.Or(event.Time, time.Now())
	doc, _ := json.Marshal(event)
	s.log = append(s.log, strings.Join(append([]string{strings.TrimSuffix(string(doc), "}")}, more...), ",")+"}")
	close(s.grown)
	s.grown = make(chan struct{})
}

// become ends the link.
func (s *scriptedSite) become(state api.LinkState) {
	s.mu.Lock()
	if s.link != nil {
		s.link.Close()
	}
	s.link, s.status = nil, fleet.Status{Link: state}
	changed := s.onChange
	s.mu.Unlock()
	changed(pod, fleet.Status{})
}

func (s *scriptedSite) dial(how string) (l *link.Link, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		return s.link, nil
	}
	if s.dials = append(s.dials, how); how == "background" && s.status.Link == api.LinkAsleep {
		return nil, api.Errorf(api.CodeHostUnreachable, "It is asleep.")
	}
	near, far := net.Pipe()
	go func() {
		_ = link.Serve(s.ctx, far, func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", s.server.Listener.Addr().String())
		})
	}()
	s.link, err = link.Open(pod.Host, link.Hello{Token: "token", About: link.About{ID: "log", Platform: "any", Link: link.Version, Oldest: link.Oldest}}, near)
	s.status = fleet.Status{Link: api.LinkConnected}
	go s.onChange(pod, s.status)
	return s.link, err
}

func (s *scriptedSite) Connect(context.Context, host.Site, func(string)) (*link.Link, error) {
	return s.dial("asked")
}

func (s *scriptedSite) Reconnect(context.Context, host.Site) (*link.Link, error) {
	return s.dial("background")
}

func (s *scriptedSite) Current(host.Site) *link.Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

func (s *scriptedSite) Status(host.Site) fleet.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

func (s *scriptedSite) Sleep(context.Context, host.Site) error {
	s.become(api.LinkAsleep)
	return nil
}

func (s *scriptedSite) OnConnect(func(context.Context, host.Site, *link.Link) error) {}

func (s *scriptedSite) OnChange(fn func(host.Site, fleet.Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onChange = fn
}

// takeDials returns the tries at a link since it was last called.
func (s *scriptedSite) takeDials() (dials []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dials, s.dials = s.dials, nil
	return dials
}

// fixture is a daemon's store, agents and mirror, with one agent that is on the site and one that is not.
type fixture struct {
	*Mirror
	t           *testing.T
	ctx         context.Context
	site        *scriptedSite
	store       *store.Store
	agents      *agent.Manager
	halt        func()
	outputs     string
	mine, local api.Agent
	// theirs is mine as the site has it, and seq the number of its last event.
	theirs api.Agent
	seq    int64
	// unequipped has the site refuse its settings.
	unequipped atomic.Bool
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute) // only turns a hang into a failure
	t.Cleanup(cancel)
	st, err := store.Open(ctx, filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, st.Close()) })
	place, err := workspace.Add(ctx, st, api.AddWorkspace{Roots: []string{gitrepo.New(t).Dir}, Trust: true})
	require.NoError(t, err)
	f := &fixture{t: t, ctx: ctx, store: st, outputs: t.TempDir(), site: newScriptedSite(ctx, t)}
	f.local = api.Agent{
		ID: api.NewID(), Title: "Mine", Status: api.StatusDone, Harness: "scripted", Host: api.HostLocal, Epoch: 2, Workspace: place.ID,
		Permissions: api.PermissionsEdits, Budget: api.Budget{USD: 5}, Queue: []api.Message{},
		Checkouts: []api.Checkout{{Root: place.Roots[0], Path: "/site/worktree", Kind: api.CheckoutWorktree, Branch: "spinney/a", Base: commit, BaseBranch: "main"}},
	}
	f.mine, f.theirs = f.local, f.local
	f.mine.ID, f.mine.Host, f.mine.Remote = api.NewID(), pod.Host, &api.Remote{Pod: pod.Pod, Link: api.LinkIdle}
	f.mine.Checkouts, f.theirs.Checkouts = []api.Checkout{f.local.Checkouts[0]}, []api.Checkout{f.local.Checkouts[0]}
	f.theirs.ID, f.theirs.Checkouts[0].Root, f.mine.Checkouts[0].Copy = f.mine.ID, "/site/repository", "/home/copy"
	f.put(f.mine)
	f.put(f.local)
	f.start()
	t.Cleanup(func() { f.halt() })
	return f
}

func (f *fixture) put(a api.Agent) {
	require.NoError(f.t, f.store.Write(f.ctx, func(tx *store.Tx) error { return tx.PutAgent(a) }))
}

func (f *fixture) start() {
	current := func() (settings.Settings, error) { return settings.Defaults(), nil }
	harnesses := catalog.New(catalog.Options{Dir: f.t.TempDir(), Custom: func() map[string]settings.Harness { return nil }})
	terminals := terminal.NewPool(terminal.Options{Dir: f.t.TempDir(), Changed: func(string) {}})
	f.agents = agent.NewManager(agent.Options{Store: f.store, Settings: current, Harnesses: harnesses, OutputDir: f.outputs, Terminals: terminals})
	f.Mirror = New(Options{Store: f.store, Agents: f.agents, Fleet: f.site, Settings: current, Equip: func(context.Context, host.Site) error {
		if f.unequipped.Load() {
			return api.Errorf(api.CodeHostFailed, "It has no settings.")
		}
		return nil
	}})
	require.NoError(f.t, f.agents.Recover(f.ctx))
	ctx, cancel := context.WithCancel(f.ctx)
	var watching sync.WaitGroup
	mirror, agents := f.Mirror, f.agents
	watching.Go(func() { mirror.Watch(ctx) })
	f.halt = func() {
		cancel()
		watching.Wait()
		agents.Close()
		harnesses.Close()
	}
}

func (f *fixture) restart() {
	f.halt()
	f.start()
}

// say logs the site's next event about its agent.
func (f *fixture) say(event api.Event, more ...string) {
	f.seq++
	event.AgentID, event.Seq = f.mine.ID, f.seq
	f.site.emit(event, more...)
}

// sayAgent logs the agent with a change that the site then forgets.
func (f *fixture) sayAgent(change func(*api.Agent)) {
	changed := f.theirs
	changed.Checkouts = []api.Checkout{changed.Checkouts[0]}
	change(&changed)
	f.say(api.Event{Kind: api.EventAgentUpdated, Agent: &changed})
}

// heard catches up, and returns an agent as it then is.
func (f *fixture) heard(id string) api.Agent {
	f.t.Helper()
	require.NoError(f.t, f.CatchUp(f.ctx, pod))
	return f.until(id, func(api.Agent) bool { return true })
}

func (f *fixture) until(id string, met func(api.Agent) bool) api.Agent {
	f.t.Helper()
	for {
		changed := f.store.Changed()
		state, err := f.agents.Get(f.ctx, id)
		if require.NoError(f.t, err); met(state.Agent) {
			return state.Agent
		}
		select {
		case <-changed:
		case <-f.ctx.Done():
			f.t.Fatalf("the agent was last %+v", state.Agent)
		}
	}
}

// numbered returns the stored events of the site's agent that have a sequence number.
func (f *fixture) numbered() (docs []string) {
	rows, err := f.store.Events(f.ctx, 0, f.mine.ID)
	require.NoError(f.t, err)
	for _, row := range rows {
		if row.Seq.Valid {
			docs = append(docs, row.Doc)
		}
	}
	return docs
}

func read[T any](f *fixture, fn func(*store.Tx) (T, error)) T {
	f.t.Helper()
	value, err := store.Get(f.ctx, f.store, fn)
	require.NoError(f.t, err)
	return value
}
