// Package transfer moves agents between hosts, each with its subagents, files and conversation.
//
// A move is a transaction that the user's daemon runs, with a journal at both ends. The agent is frozen and copied, and
// the copy is compared. Only then does its owner durably let go, and only after that does the other end take it, so no
// two daemons ever run it. A move that is cut short before the letting go is called off, and one after it is finished.
// A move between two other hosts is two such legs, through this machine, with the agent frozen throughout.
package transfer

import (
	"context"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/handoff"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

// Parts is what a Mover works with.
type Parts struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Harnesses  *catalog.Catalog
	Terminals  *terminal.Pool
	Checks     *check.Runner
	Cleaner    *cleanup.Cleaner
	Fleet      *fleet.Fleet
	Equipper   *equip.Equipper
	Carrier    *carry.Carrier
	Mirror     *mirror.Mirror
	Copies     *copies.Keeper
	// OutputDir and CheckDir each hold a folder for an agent's files.
	OutputDir, CheckDir string
	// Observe, if set, is called at each point where a crash or a cut link leaves something different behind.
	Observe func(point string)
}

// Mover runs this daemon's moves, and its part in those of the daemon that links to it.
type Mover struct {
	// Prepare, if set, completes or refuses the start of each agent that has no parent. onHost is empty for this machine.
	Prepare func(ctx context.Context, request api.StartAgent, birth agent.Birth, onHost string) (api.StartAgent, agent.Birth, error)

	parts     Parts
	onLeaving []func(ctx context.Context, agentID string, to host.Site) error
	// run tells the moves that this process began from those that it found.
	run string
	// admitting is held from finding that no relative is moving to marking an agent so.
	admitting sync.Mutex
	// news holds a value while there may be a journal that no lane has seen.
	news    chan struct{}
	guests  guestLocks
	workers sync.WaitGroup

	mu    sync.Mutex
	lanes map[string]*lane
	// waiters and calledOff go by the ID that the agent shows for its move.
	waiters   map[string][]chan error
	calledOff map[string]bool
	stopped   bool
}

// New returns a Mover, which moves nothing until Watch runs.
func New(parts Parts) *Mover {
	m := &Mover{
		parts: parts, run: api.NewID(), news: make(chan struct{}, 1),
		guests: guestLocks{news: make(chan struct{}, 1), held: map[string]chan struct{}{}},
		lanes:  map[string]*lane{}, waiters: map[string][]chan error{}, calledOff: map[string]bool{},
	}
	parts.Fleet.OnChange(func(_ host.Site, status fleet.Status) {
		if status.Link == api.LinkConnected {
			m.nudge()
		}
	})
	return m
}

// OnLeaving has fn called for a frozen agent just before it is copied to another host. Call it before Watch.
func (m *Mover) OnLeaving(fn func(ctx context.Context, agentID string, to host.Site) error) {
	m.onLeaving = append(m.onLeaving, fn)
}

// Resolve returns the name of the host that a user's word stands for.
func (m *Mover) Resolve(_ context.Context, name string) (string, error) {
	site, err := m.siteFor(name, "")
	return nameOf(site), err
}

// here is the site that stands for this machine.
var here = host.Site{}

func (m *Mover) siteFor(name, agentID string) (host.Site, error) {
	if name == "" || name == api.HostLocal {
		return here, nil
	}
	return m.parts.Fleet.SiteFor(name, agentID)
}

func siteOf(a api.Agent) host.Site {
	if a.Remote == nil {
		return here
	}
	return host.SiteOf(a)
}

func nameOf(site host.Site) string {
	if site == here {
		return api.HostLocal
	}
	return site.Host
}

// spoken names a host in a sentence.
func spoken(name string) string {
	if name == api.HostLocal {
		return "this machine"
	}
	return name
}

func (m *Mover) agent(ctx context.Context, id string) (api.Agent, error) {
	state, err := m.parts.Agents.Get(ctx, id)
	return state.Agent, err
}

func (m *Mover) handoff() handoff.Mover {
	return handoff.Mover{Store: m.parts.Store, Agents: m.parts.Agents, Operations: m.parts.Operations}
}

func (m *Mover) reached(point string) {
	if m.parts.Observe != nil {
		m.parts.Observe("move: " + point)
	}
}

func idsOf(agents []api.Agent) (ids []string) {
	for _, a := range agents {
		ids = append(ids, a.ID)
	}
	return ids
}

// write is one part of a transaction.
type write = func(*store.Tx) error

func all(writes ...write) write {
	return func(tx *store.Tx) error {
		for _, w := range writes {
			if err := w(tx); err != nil {
				return err
			}
		}
		return nil
	}
}
