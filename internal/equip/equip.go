// Package equip adds, tests and removes hosts, and gives their daemons what agents need there: a kit of settings,
// rules, approvals, definitions, MCP servers and secrets. A kit travels only over the link and only outwards, and holds no
// secret that the user has not named for that host.
package equip

import (
	"context"
	"log/slog"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

// The paths on which one daemon equips another.
const (
	KitPath       = link.Prefix + "equip/kit"
	WorkspacePath = link.Prefix + "equip/workspace"
	SurveyPath    = link.Prefix + "equip/survey"
	PreparePath   = link.Prefix + "equip/prepare"
	TerminalPath  = link.Prefix + "equip/terminal"
)

// Options is what an Equipper works with.
type Options struct {
	Home      string
	Store     *store.Store
	Settings  *settings.File
	Keys      *secret.Store
	Providers *provider.Registry
	Forges    *forge.Registry
	Harnesses *catalog.Catalog
	Agents    *agent.Manager
	Terminals *terminal.Pool
	Fleet     *fleet.Fleet
	// CheckCluster tests a cluster without making anything in it.
	CheckCluster func(context.Context, api.KubernetesSpec) []api.Finding
}

// Equipper is both ends: it equips this daemon's hosts, and takes in what another daemon gives this one. It is safe for concurrent use.
type Equipper struct {
	opts     Options
	received *received
	// changing is held while a host is added or removed, or its secrets change.
	changing sync.Mutex
	// unreadable holds why the keyring did not give a host's secret.
	unreadable sync.Map

	mu             sync.Mutex
	supplies       map[host.Site]*supply
	activities     map[string]string
	secretsChanged []func(context.Context, string) error
}

// New puts back in force what this daemon was last given, so call it before any agent runs.
func New(opts Options) *Equipper {
	e := &Equipper{opts: opts, received: newReceived(opts), supplies: map[host.Site]*supply{}, activities: map[string]string{}}
	if err := e.received.recall(); err != nil {
		slog.Error("cannot use what this host was last given; it is given again on the next link", "error", err)
	}
	opts.Fleet.OnConnect(e.connected)
	return e
}

// current is the last good settings, since a broken file is reported where it stops something.
func (e *Equipper) current() settings.Settings {
	lastGood, _ := e.opts.Settings.Current()
	return lastGood
}

// find takes a host's name, or api.HostCloud. A broken file may be why there is no such host.
func (e *Equipper) find(name string) (string, settings.Host, error) {
	current, broken := e.opts.Settings.Current()
	if broken != nil {
		return "", settings.Host{}, broken
	}
	return current.Host(name)
}

// reporter shows what is being done on a host in the list of hosts, until it is told of nothing.
func (e *Equipper) reporter(name string) func(activity string) {
	return func(activity string) {
		e.mu.Lock()
		same := e.activities[name] == activity
		e.activities[name] = activity
		e.mu.Unlock()
		if !same {
			e.announce()
		}
	}
}

func (e *Equipper) announce() {
	if err := e.opts.Store.Emit(context.Background(), api.Event{Kind: api.EventHostsUpdated}); err != nil {
		slog.Warn("cannot announce a change to the hosts", "error", err)
	}
}
