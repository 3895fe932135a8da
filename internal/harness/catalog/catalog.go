// Package catalog knows which harnesses there are, whether each can start and who will pay, and
// installs and starts them. Of a harness's own files it writes only a conversation that has come from another
// machine. It runs a vendor's program only to start it or to move a conversation, and never reports a whole secret.
package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/acp"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
)

// Options configures a Catalog.
type Options struct {
	// Dir holds the adapters that Spinney installs.
	Dir     string
	Tracker *proc.Tracker
	// Custom returns the harnesses now in settings.
	Custom func() map[string]settings.Harness
	// Demo is the command of the demo's harness, which is left out if there is none.
	Demo []string
	// Builtin is Spinney's own harness, which is left out if it is nil.
	Builtin Builtin
	// BuiltinDir is where that keeps its conversations.
	BuiltinDir string
	// Changed reports the progress of an install or a login, a few times a second at most, and its end.
	Changed func(api.Harness)
}

// Catalog is the presets and the harnesses in settings. It is safe for concurrent use.
type Catalog struct {
	opts Options
	// ctx and work own the installs and the sessions that list models.
	ctx     context.Context
	cancel  context.CancelFunc
	work    sync.WaitGroup
	listing singleflight.Group

	mu     sync.Mutex
	tasks  map[string]task
	models map[string]cachedModels
}

// New returns a catalog. Its owner must call Close.
func New(opts Options) *Catalog {
	if opts.Custom == nil {
		opts.Custom = func() map[string]settings.Harness { return nil }
	}
	if opts.Changed == nil {
		opts.Changed = func(api.Harness) {}
	}
	c := &Catalog{opts: opts, tasks: map[string]task{}, models: map[string]cachedModels{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// Close ends installs and model listings, and waits for them. Sessions belong to those who started them.
func (c *Catalog) Close() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.work.Wait()
}

// begin counts a piece of work for Close to wait for. The caller holds mu.
func (c *Catalog) begin() error {
	if c.ctx.Err() != nil {
		return api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again in a moment.")
	}
	c.work.Add(1)
	return nil
}

// List looks afresh at every harness: the presets, the built-in one, those in settings, the terminal, then the demo's.
func (c *Catalog) List(ctx context.Context) []api.Harness {
	custom := c.opts.Custom()
	names := c.names(custom)
	list := make([]api.Harness, len(names))
	var looking sync.WaitGroup
	for i, name := range names {
		looking.Go(func() { list[i] = c.inspect(ctx, name, custom[name]).Harness })
	}
	looking.Wait()
	return list
}

func (c *Catalog) names(custom map[string]settings.Harness) []string {
	var names []string
	for _, p := range presets {
		names = append(names, p.name)
	}
	if c.opts.Builtin != nil {
		names = append(names, api.HarnessBuiltin)
	}
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		if !slices.Contains(names, name) && name != demoName && name != api.HarnessTerminal {
			names = append(names, name)
		}
	}
	names = append(names, api.HarnessTerminal)
	if len(c.opts.Demo)+len(custom[demoName].Command) > 0 {
		names = append(names, demoName)
	}
	return names
}

// Check says why a harness cannot start. A login that seems to be missing is left for the harness to judge.
func (c *Catalog) Check(ctx context.Context, name string) error {
	_, err := c.startable(ctx, name)
	return err
}

func (c *Catalog) find(ctx context.Context, name string) (entry, error) {
	custom := c.opts.Custom()
	if names := c.names(custom); !slices.Contains(names, name) {
		return entry{}, api.Errorf(api.CodeInvalid, "There is no harness named %q. Choose one of: %s.", name, strings.Join(names, ", "))
	}
	return c.inspect(ctx, name, custom[name]), nil
}

func (c *Catalog) startable(ctx context.Context, name string) (entry, error) {
	e, err := c.find(ctx, name)
	switch {
	case err != nil || e.State == api.HarnessReady || e.State == api.HarnessNeedsLogin || e.State == api.HarnessLoggingIn:
		return e, err
	case ctx.Err() != nil: // which may be why Node did not answer
		return e, ctx.Err()
	default:
		return e, api.Errorf(api.CodeHarnessMissing, "%s cannot start. %s %s", e.Label, e.Detail, advice(e.Fix, e.Command))
	}
}

func advice(fix, command string) string {
	if command == "" {
		return fix
	}
	return strings.TrimSuffix(fix, ".") + ": " + command
}

// Start runs a harness and opens a session. ctx bounds only the start.
func (c *Catalog) Start(ctx context.Context, name string, spec harness.Spec) (harness.Session, error) {
	e, err := c.startable(ctx, name)
	if err != nil {
		return nil, err
	}
	if e.Terminal {
		return nil, api.Errorf(api.CodeRefused, "%s is a command in a terminal, which cannot be asked anything on the side.", e.Label)
	}
	if e.Builtin {
		return c.opts.Builtin.Start(ctx, spec)
	}
	return c.start(ctx, e, spec)
}

func (c *Catalog) start(ctx context.Context, e entry, spec harness.Spec) (harness.Session, error) {
	config, err := c.configFor(e, spec)
	if err != nil {
		return nil, err
	}
	session, err := acp.Start(ctx, config, spec)
	if err == nil && !session.Resumed() { // a resumed session's model is not the default
		c.rememberModels(e, session.Models())
	}
	return session, err
}
