// Package preview starts a project's run scripts, and finds the page that each serves.
//
// Only an approved command runs, on a port that no other run has. A page counts as a script's only
// if the script's own processes listen on its port. Nothing is polled while a script prints nothing.
// The scripts of an agent on another host run there, and their pages come here through tunnels.
package preview

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Options is what Runs works with.
type Options struct {
	Store     *store.Store
	Terminals *terminal.Pool
	// WhileIn calls start only if the agent is still in the checkout, and keeps it there meanwhile.
	WhileIn func(ctx context.Context, agentID string, checkout api.Checkout, start func() error) error
	// Display, if set, returns the variables that lead to an agent's desktop.
	Display func(agentID string) []string
	// Changed is told when an agent's runs change, or with no ID when anyone's approvals may have.
	Changed func(agentID string)
	// DaemonPort is never offered as a page.
	DaemonPort func() int
	// Sites reaches the scripts of agents on other hosts.
	Sites Sites
	// Patience is how long a script that has no page counts as starting.
	Patience time.Duration
}

// Runs owns the scripts that are running, and remembers the latest run of each. It is safe for concurrent use.
type Runs struct {
	opts     Options
	watchers sync.WaitGroup
	tunnels  *tunnels

	mu     sync.Mutex
	agents map[string]*agentRuns
	closed bool
}

type agentRuns struct {
	// changing is held through a start or a stop, which may take seconds.
	changing sync.Mutex
	latest   []*run // under the lock of Runs
}

// New returns Runs. Its owner must call Close.
func New(opts Options) *Runs {
	return &Runs{opts: opts, agents: map[string]*agentRuns{}, tunnels: &tunnels{store: opts.Store, sites: opts.Sites, ofAgent: map[string]*agentTunnels{}}}
}

func (r *Runs) of(agentID string) (*agentRuns, []*run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.agents[agentID] == nil {
		r.agents[agentID] = &agentRuns{}
	}
	return r.agents[agentID], slices.Clone(r.agents[agentID].latest)
}

// List returns the scripts that an agent's checkouts now name, and any others that still run.
func (r *Runs) List(ctx context.Context, agent api.Agent) (api.RunScripts, error) {
	if agent.Remote != nil {
		return r.listRemote(ctx, agent)
	}
	scripts, warnings := findScripts(agent)
	listed, err := r.describe(ctx, agent.ID, scripts)
	return api.RunScripts{Scripts: listed, Warnings: warnings}, err
}

func findScripts(agent api.Agent) ([]setup.Script, []string) {
	if agent.Discarded != nil || agent.Host == api.HostHome {
		return nil, nil
	}
	return setup.FindScripts(agent.Checkouts)
}

// describe keeps the order of scripts, and adds the removed ones after them.
func (r *Runs) describe(ctx context.Context, agentID string, scripts []setup.Script) ([]api.RunScript, error) {
	var grants []repoconfig.Grant
	for _, script := range scripts {
		grants = append(grants, script.Grant())
	}
	unapproved, err := workspace.Unapproved(ctx, r.opts.Store, grants)
	if err != nil {
		return nil, err
	}
	_, runs := r.of(agentID)
	listed := []api.RunScript{}
	for _, script := range scripts {
		entry := entryOf(script, runOf(runs, script.Checkout.Root, script.Name))
		entry.Approved = !slices.ContainsFunc(unapproved, func(g repoconfig.Grant) bool { return g.Digest == entry.Digest && g.From.Main == script.MainDir })
		listed = append(listed, entry)
	}
	for _, each := range runs {
		if !each.ended() && !slices.ContainsFunc(scripts, func(s setup.Script) bool { return each.is(s.Checkout.Root, s.Name) }) {
			entry := entryOf(each.script, each)
			entry.Approved, entry.Removed = true, true
			listed = append(listed, entry)
		}
	}
	return listed, nil
}

func entryOf(script setup.Script, latest *run) api.RunScript {
	entry := api.RunScript{Root: script.Checkout.Root, Name: script.Name, Command: script.Command, Source: script.Source, Digest: script.Digest()}
	if latest != nil {
		entry.Run = new(latest.describe())
	}
	return entry
}

func runOf(runs []*run, root, name string) *run {
	if i := slices.IndexFunc(runs, func(each *run) bool { return each.is(root, name) }); i >= 0 {
		return runs[i]
	}
	return nil
}

// Stop ends a script and all that it started, and waits for that. One that is not running is left as it is.
func (r *Runs) Stop(ctx context.Context, agent api.Agent, ref api.ScriptRef) (api.RunScript, error) {
	if agent.Remote != nil {
		return r.stopRemote(ctx, agent, ref)
	}
	own, _ := r.of(agent.ID)
	own.changing.Lock()
	defer own.changing.Unlock()
	list, err := r.List(ctx, agent)
	if err != nil {
		return api.RunScript{}, err
	}
	chosen, err := list.Find(ref)
	if err != nil {
		return chosen, err
	}
	if _, runs := r.of(agent.ID); chosen.Run != nil {
		latest := runOf(runs, chosen.Root, chosen.Name)
		latest.stop("You stopped the script.")
		chosen.Run = new(latest.describe())
	}
	return chosen, nil
}

// Close ends them all, and waits for that.
func (r *Runs) Close() {
	r.mu.Lock()
	r.closed = true
	for _, own := range r.agents {
		for _, each := range own.latest {
			r.watchers.Go(func() { each.stop("The daemon was stopped.") })
		}
	}
	r.mu.Unlock()
	r.tunnels.close()
	r.watchers.Wait()
}
