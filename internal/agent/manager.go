// Package agent runs agents: their turns, queues, approvals and checkpoints.
//
// One goroutine, a runner, owns each agent that is in use, and every change to the agent goes
// through it. A request is on disk before it is answered. An agent runs only in the checkouts
// that it shows; if one cannot be opened, its turn fails.
package agent

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Harnesses starts harnesses by name.
type Harnesses interface {
	// Check fails if the harness is unknown or plainly cannot start.
	Check(ctx context.Context, name string) error
	// CheckChoices also fails if the harness is sure to refuse the model or the mode.
	CheckChoices(ctx context.Context, name string, choices harness.Choices) error
	Start(ctx context.Context, name string, spec harness.Spec) (harness.Session, error)
	// Preset names the preset behind a harness, or is empty for a custom one.
	Preset(name string) string
	// ResumesElsewhere reports whether the harness can carry on a session in another folder.
	ResumesElsewhere(name string) bool
	// InTerminal reports whether the harness is a command, which StartInTerminal starts.
	InTerminal(name string) bool
	StartInTerminal(ctx context.Context, name string, spec harness.Spec, screen *terminal.Terminal) (harness.Session, error)
}

// Options is what a Manager works with.
type Options struct {
	Store     *store.Store
	Harnesses Harnesses
	Tracker   *proc.Tracker
	Terminals *terminal.Pool
	Settings  func() (settings.Settings, error)
	// OwnServer gives an agent's harness Spinney's own MCP server, if it is to have one.
	OwnServer func(context.Context, api.Agent) (*repoconfig.MCPServer, error)
	// Home is the folder that holds everything, which a sandbox hides.
	Home string
	// WorktreeDir holds the worktrees, and OutputDir the tool output that is too long for an item.
	WorktreeDir, OutputDir string
	// Supervised means that the daemon is started again whenever it ends, as in a pod. See CarryOn.
	Supervised bool
}

// Manager is the way to every agent. Its methods take an agent's ID or a prefix of it.
type Manager struct {
	opts      Options
	admission *admission

	// counting is held while a turn is judged against the day's budget and added to it.
	counting sync.Mutex

	// kin guards the agents that are being made, and how many stops are under way for each agent.
	kin      sync.Mutex
	expected map[string]*expected
	stopping map[string]int

	hosts Hosts
	day   atomic.Pointer[toldDay]

	desktops Desktops
	// quietening holds the IDs of frozen agents whose other work is being brought to rest, which may still save an artifact.
	quietening sync.Map

	aroundTurn []func(agentID string) (end func())
	onFreeze   []func(context.Context, api.Agent) error
	onStop     []func(context.Context, api.Agent) error
	onContinue []func(context.Context, api.Agent) (bool, error)

	mu      sync.Mutex
	runners map[string]*runner
	closed  bool
}

var errStopping = api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")

// NewManager returns a Manager with no runners yet. Call Recover before anything else.
func NewManager(opts Options) *Manager {
	return &Manager{
		opts:      opts,
		admission: newAdmission(settings.Defaults().MaxWorkingAgents),
		desktops:  noDesktops{},
		runners:   map[string]*runner{},
		expected:  map[string]*expected{},
		stopping:  map[string]int{},
	}
}

// SetLimit sets how many agents may be in a turn at once.
func (m *Manager) SetLimit(agents int) { m.admission.setLimit(agents) }

// lastGoodSettings is for work under way, which a broken file does not stop.
func (m *Manager) lastGoodSettings() settings.Settings {
	lastGood, _ := m.opts.Settings()
	return lastGood
}

// Hold waits briefly for the turns running in these checkouts, named by their top
// folders, and keeps new ones from starting there until release is called.
func (m *Manager) Hold(ctx context.Context, tops []string) (release func(), err error) {
	return m.admission.hold(ctx, tops)
}

// Get returns an agent as it is stored.
func (m *Manager) Get(ctx context.Context, id string) (state api.AgentState, err error) {
	err = m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		if state.Agent, err = tx.Agent(id); err != nil {
			return err
		}
		state.Cursor, err = tx.Cursor()
		return err
	})
	return state, err
}

// Recover takes back the worktrees and refs that the last daemon left without an agent, marks its unfinished turns as interrupted,
// and lets the agents that were set to continue or wake later do so.
func (m *Manager) Recover(ctx context.Context) error {
	takeBack := func(ctx context.Context, claim worktree.Claim) error { return claim.TakeBack(ctx) }
	if err := worktreeIntent.Settle(ctx, m.opts.Store, takeBack); err != nil {
		return err
	}
	if err := baseRefsIntent.Settle(ctx, m.opts.Store, deleteBaseRefs); err != nil {
		return err
	}
	agents, err := store.Get(ctx, m.opts.Store, (*store.Tx).AgentsInTurn)
	if err != nil {
		return err
	}
	for _, agent := range agents {
		if !isLocal(agent) {
			continue
		}
		if _, err := m.call(ctx, agent.ID, (*runner).recoverTurn); err != nil {
			return err
		}
		if err := m.visit(ctx, agent.ID, m.Ancestors, (*runner).followTree); err != nil { // the last of its usage may not have reached them
			return err
		}
	}
	if err := m.setAlarms(ctx); err != nil {
		return err
	}
	return errors.Join(m.armResumes(ctx), m.emptyOutboxes(ctx))
}

func (m *Manager) armResumes(ctx context.Context) error {
	agents, err := store.Get(ctx, m.opts.Store, (*store.Tx).UnfinishedAgents)
	for _, agent := range agents {
		if agent.Status == api.StatusWaiting && err == nil {
			_, err = m.call(ctx, agent.ID, func(r *runner) error { r.resumeIfDue(); return nil })
		}
	}
	return err
}

// Close interrupts every turn, ends every harness and waits for both.
func (m *Manager) Close() {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	m.admission.close()

	var all sync.WaitGroup
	for _, r := range m.runners { // no longer written to
		all.Go(r.close)
	}
	all.Wait()
}

// call runs fn on an agent's own goroutine, and returns the agent as it is afterwards.
func (m *Manager) call(ctx context.Context, id string, fn func(*runner) error) (api.AgentState, error) {
	r, err := m.runner(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	if err := r.call(func() error { return fn(r) }); err != nil {
		return api.AgentState{}, err
	}
	return m.Get(ctx, r.id)
}

func (m *Manager) runner(ctx context.Context, id string) (*runner, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errStopping
	}
	return store.Get(ctx, m.opts.Store, func(tx *store.Tx) (*runner, error) {
		agent, err := tx.Agent(id)
		if err != nil {
			return nil, err
		}
		if m.runners[agent.ID] == nil {
			found, err := load(ctx, tx, agent)
			if err != nil {
				return nil, err
			}
			m.runners[agent.ID] = newRunner(m, found)
		}
		return m.runners[agent.ID], nil
	})
}
