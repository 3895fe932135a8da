// Package daemon puts Spinney's parts together and runs them, once for each home.
//
// Before it answers anyone, it ends what the last daemon left running, settles its open
// operations, commits and worktrees, and marks its unfinished turns as interrupted.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/artifact"
	"github.com/spinney-app/spinney/internal/autopilot"
	"github.com/spinney-app/spinney/internal/bestof"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/cloud"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/desktop"
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/forecast"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/handoff"
	"github.com/spinney-app/spinney/internal/harness/builtin"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/history"
	"github.com/spinney-app/spinney/internal/landing"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/model/anthropic"
	"github.com/spinney-app/spinney/internal/model/openai"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/model/wire"
	"github.com/spinney-app/spinney/internal/notify"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/origin"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/preview"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/server"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/spread"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/subagent"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/transfer"
)

// requestPatience is how long a shutdown lets requests finish before it cancels them.
const requestPatience = 5 * time.Second

// Options says how to run a daemon.
type Options struct {
	Home string
	// DemoAgent is the command that runs the demo's scripted harness.
	DemoAgent []string
	Assets    fs.FS
	// Ready, if set, is called once clients can connect.
	Ready func(api.Daemon)
	// Observe, if set, is called at each point of an operation or its recovery where a crash leaves something different on disk.
	Observe func(point string)
}

type daemon struct {
	Options
	tracker    *proc.Tracker
	store      *store.Store
	settings   *settings.File
	keys       *secret.Store
	providers  *provider.Registry
	harnesses  *catalog.Catalog
	agents     *agent.Manager
	operations *oplog.Log
	cleaner    *cleanup.Cleaner
	terminals  *terminal.Pool
	runs       *preview.Runs
	notifier   *notify.Notifier
	checks     *check.Runner
	gatherer   *gather.Gatherer
	forecaster *forecast.Forecaster
	landings   *landing.Queue
	contests   *bestof.Contests
	plans      *plan.Scheduler
	subagents  *subagent.Service
	fleet      *fleet.Fleet
	equipper   *equip.Equipper
	mirror     *mirror.Mirror
	carrier    *carry.Carrier
	copies     *copies.Keeper
	mover      *transfer.Mover
	cloud      *cloud.Tender
	resident   *cloud.Resident
	spreader   *spread.Spreader
	forges     *forge.Registry
	pulls      *pullrequest.Service
	origins    *origin.Service
	pilot      *autopilot.Pilot
	artifacts  *artifact.Service
	desktops   *desktop.Service
	demoLock   sync.Mutex
	stopOnce   sync.Once
}

// Run serves until ctx ends or a client asks it to stop. If the home has a daemon, it fails with api.CodeRefused.
func Run(ctx context.Context, opts Options) (err error) {
	if opts.Home, err = prepareHome(opts.Home); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(opts.Home, client.LockFile))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	} else if !locked {
		return api.Errorf(api.CodeRefused, "A daemon is already running for %s.", opts.Home)
	}
	defer func() { _ = lock.Unlock() }()

	d := &daemon{Options: opts}
	tracker := proc.NewTracker(d.path("processes"))
	d.tracker = tracker
	if ended, err := tracker.EndLeftovers(); err != nil || ended > 0 {
		slog.Warn("looked for the last daemon's processes", "ended", ended, "error", err)
	}
	unmark, err := tracker.MarkOwn()
	if err != nil {
		return err
	}
	defer unmark()
	if d.store, err = store.Open(ctx, d.path("spinney.db")); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.store.Close()) }()

	d.assemble(tracker)
	defer d.stopWork()
	err = errors.Join(d.operations.Recover(ctx), handoff.Recover(ctx, d.store, d.operations), review.RecoverCommits(ctx, d.store, d.agents), d.agents.Recover(ctx))
	if err != nil {
		return err
	}
	return d.serve(ctx)
}

func (d *daemon) path(name string) string { return filepath.Join(d.Home, name) }

func (d *daemon) assemble(tracker *proc.Tracker) {
	d.settings = settings.Open(d.path("settings.json"), func(changed api.Settings) {
		d.agents.SetLimit(changed.MaxWorkingAgents)
		d.cleaner.SettingsChanged()
		d.fleet.SettingsChanged()
		d.emit(api.Event{Kind: api.EventSettingsUpdated, Settings: &changed})
	})
	d.fleet, d.keys = d.newFleet(), secret.Open(d.Home)
	d.forges = d.newForges()
	d.providers = provider.New(provider.Options{
		Settings: d.settings, Keys: d.keys,
		APIs: map[api.ProviderAPI]func(wire.Endpoint) wire.API{
			api.APIAnthropic: anthropic.New, api.APIOpenAIResponses: openai.NewResponses, api.APIOpenAIChat: openai.NewChat,
		},
		KeyChanged: func() { d.emit(api.Event{Kind: api.EventSettingsUpdated, Settings: new(d.settings.Public())}) },
	})
	d.terminals = terminal.NewPool(terminal.Options{
		Tracker: tracker, Dir: d.path("terminals"),
		Changed: func(agentID string) { d.emit(api.Event{Kind: api.EventTerminalsUpdated, AgentID: agentID}) },
	})
	d.harnesses = catalog.New(catalog.Options{
		Dir: d.path("harnesses"), Tracker: tracker, Demo: d.DemoAgent, BuiltinDir: d.path("sessions"),
		Builtin: builtin.New(builtin.Options{Dir: d.path("sessions"), Models: d.providers, Tracker: tracker}),
		Custom: func() map[string]settings.Harness {
			lastGood, _ := d.settings.Current()
			return lastGood.Harnesses
		},
		Changed: func(changed api.Harness) { d.emit(api.Event{Kind: api.EventHarnessUpdated, Harness: &changed}) },
	})
	d.agents = agent.NewManager(agent.Options{
		Store: d.store, Harnesses: d.startable(), Tracker: tracker, Terminals: d.terminals, Settings: d.settings.Current, OwnServer: d.ownServer,
		Home: d.Home, WorktreeDir: d.path("worktrees"), OutputDir: d.path("outputs"), Supervised: repoconfig.InPod(),
	})
	d.operations = oplog.New(d.store, d.path("operations"), d.agents)
	d.operations.Observe = d.Observe
	d.carrier = carry.New(carry.Options{Store: d.store, Operations: d.operations, Dir: d.path("carried"), WorktreeDir: d.path("worktrees"), Observe: d.Observe})
	d.cleaner = cleanup.New(cleanup.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Settings: d.settings.Current,
		Home: d.Home, WorktreeDir: d.path("worktrees"), JournalDir: d.path("operations"),
	})
	d.runs, d.notifier = d.newRuns(), d.newNotifier()
	d.equipper = d.newEquipper()
	d.mirror = d.newMirror()
	d.copies = d.newCopies()
	d.checks, d.gatherer, d.forecaster = d.newChecks(), d.newGatherer(), d.newForecaster()
	d.spreader = d.newSpreader()
	d.landings, d.contests, d.plans = d.newLandings(), d.newContests(), d.newPlans()
	d.pulls = d.newPulls()
	d.origins, d.pilot, d.artifacts = d.newOrigins(), d.newPilot(), d.newArtifacts()
	d.desktops = d.newDesktops()
	d.subagents = d.newSubagents()
	d.mover = d.newMover()
	d.cloud, d.resident = d.newCloud(), d.newResident()
	d.joinSpreader()
	d.agents.SetLimit(d.settings.Public().MaxWorkingAgents)
}

func (d *daemon) emit(event api.Event) {
	if err := d.store.Emit(context.Background(), event); err != nil {
		slog.Error("cannot record an event", "kind", event.Kind, "error", err)
	}
}

func (d *daemon) stopWork() {
	d.stopOnce.Do(func() {
		d.agents.Close()
		d.runs.Close()
		d.terminals.Close()
		d.harnesses.Close()
		d.providers.Close()
	})
}

func (d *daemon) serve(ctx context.Context) error {
	token, err := ownerToken(d.Home)
	if err != nil {
		return err
	}
	doors, err := listen(d.Home)
	if err != nil {
		return err
	}
	defer doors.close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	about := api.Daemon{PID: os.Getpid(), URL: "http://" + doors.loopback.Addr().String(), Version: api.Version, Home: d.Home}
	workStopped := make(chan struct{})
	handler := server.New(server.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Cleaner: d.cleaner,
		Harnesses: d.harnesses, Settings: d.settings, Providers: d.providers, Assets: d.Assets,
		Terminals: d.terminals, Runs: d.runs, Notifier: d.notifier,
		Checks: d.checks, Gatherer: d.gatherer, Forecaster: d.forecaster, Landings: d.landings, Contests: d.contests, Plans: d.plans, Subagents: d.subagents,
		Fleet: d.fleet, Equipper: d.equipper, Mirror: d.mirror, Carrier: d.carrier, Copies: d.copies, Mover: d.mover, Spreader: d.spreader, Resident: d.resident,
		Forges: d.forges, Pulls: d.pulls, Origins: d.origins, Pilot: d.pilot, Artifacts: d.artifacts, Desktops: d.desktops,
		Daemon: about, OwnerToken: token, Diagnose: d.diagnose, Demo: d.startDemo, ParallelDemo: d.startParallelDemo, Stop: stop, Done: workStopped,
	})
	handler = d.resident.Guard(handler)

	// Closing a server does not wait for its handlers, and one may be in the middle of an operation.
	var handlers sync.RWMutex
	web := &http.Server{ReadHeaderTimeout: 30 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handlers.TryRLock() {
			defer handlers.RUnlock()
			handler.ServeHTTP(w, r)
		}
	})}
	var running sync.WaitGroup
	for _, listener := range []net.Listener{doors.socket, doors.loopback} {
		running.Go(func() {
			if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				slog.Error("cannot accept connections", "error", err)
				stop()
			}
		})
	}
	running.Go(func() {
		if err := d.settings.Watch(ctx); err != nil {
			slog.Warn("cannot watch the settings; they are still read before each use", "error", err)
		}
	})
	running.Go(func() { d.notifier.Watch(ctx) })
	running.Go(func() { history.Index(ctx, d.store) })
	var operating sync.WaitGroup
	for _, watch := range []func(context.Context){
		d.cleaner.Watch, d.checks.Watch, d.forecaster.Watch, d.landings.Watch, d.plans.Watch, d.subagents.Watch,
		d.fleet.Watch, d.equipper.Watch, d.mirror.Watch, d.copies.Watch, d.mover.Watch, d.cloud.Watch, d.resident.Watch, d.spreader.Watch,
		d.pulls.Watch, d.pulls.WatchFinishes, d.pilot.Watch, d.artifacts.Watch, d.desktops.Watch,
	} {
		operating.Go(func() { watch(ctx) })
	}
	slog.Info("started", "pid", about.PID, "url", about.URL, "version", about.Version)
	if d.Ready != nil {
		d.Ready(about)
	}

	operating.Wait() // until ctx has ended, and any operation that had begun has been recorded with its agent
	d.stopWork()     // first, so that waiting clients see their turns end
	close(workStopped)
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestPatience)
	defer cancel()
	if web.Shutdown(patience) != nil {
		_ = web.Close()
	}
	handlers.Lock()
	defer handlers.Unlock()
	running.Wait()
	slog.Info("stopped")
	return nil
}
