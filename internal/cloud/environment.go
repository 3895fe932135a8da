package cloud

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// startPatience is how long terminals wait for a start command, which may be a server that never ends.
const startPatience = 10 * time.Second

// keepEnvironments boots each top agent's projects once: when it is here, and they are installed and approved.
func (r *Resident) keepEnvironments(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	booted, changed := map[string]context.CancelFunc{}, map[string]api.Agent{}
	follower := &store.Follower{
		Store: r.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin: func(tx *store.Tx) error {
			agents, err := allAgents(tx)
			for _, a := range agents {
				changed[a.ID] = a
			}
			return err
		},
		Handle: func(event api.Event) error { changed[event.AgentID] = *event.Agent; return nil },
	}
	round := func(ctx context.Context) error {
		if err := follower.CatchUp(ctx); err != nil {
			return err
		}
		for id, a := range changed {
			if end := booted[id]; end != nil && (a.Host != api.HostLocal || a.Discarded != nil) {
				end()
				delete(booted, id)
			} else if end == nil {
				boots, err := r.dueBoots(ctx, a)
				if err != nil {
					return err
				}
				if len(boots) > 0 {
					here, end := context.WithCancel(ctx)
					booted[id] = end
					for _, boot := range boots {
						running.Go(func() { r.boot(here, a, boot) })
					}
				}
			}
			delete(changed, id)
		}
		return nil
	}
	for ctx.Err() == nil {
		select {
		case <-r.opts.Store.Round(ctx, "cannot start an agent's environment", round):
		case <-ctx.Done():
		}
	}
}

func (r *Resident) dueBoots(ctx context.Context, a api.Agent) ([]setup.Boot, error) {
	if a.Parent != nil || !agent.RunsHere(a) || a.Discarded != nil || slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Setup != "" }) {
		return nil, nil
	}
	boots := setup.FindBoots(a.Checkouts)
	for _, boot := range boots {
		if left, err := workspace.Unapproved(ctx, r.opts.Store, boot.Grants); err != nil || len(left) > 0 {
			return nil, err
		}
	}
	return boots, nil
}

// boot keeps whatever the start command leaves running, until ctx ends.
func (r *Resident) boot(ctx context.Context, a api.Agent, boot setup.Boot) {
	var starting sync.WaitGroup
	defer starting.Wait()
	if len(boot.Commands) > 0 {
		exited := make(chan struct{})
		starting.Go(func() {
			last, end, err := setup.Runner{Tracker: r.opts.Tracker}.Run(ctx, boot.Plan, boot.Recipe)
			close(exited)
			if err != nil {
				lines := strings.Split(strings.TrimSpace(last.Output), "\n")
				r.warn(ctx, a, "The start command in %s failed.\n%s", boot.Source, strings.Join(lines[max(0, len(lines)-10):], "\n"))
				return
			}
			<-ctx.Done()
			end()
		})
		select {
		case <-exited:
		case <-time.After(startPatience):
		}
	}
	for _, ref := range boot.Terminals {
		if _, err := r.opts.Runs.Start(ctx, a, api.StartScript{ScriptRef: ref}); err != nil {
			r.warn(ctx, a, "The terminal %q was not started. %v", ref.Name, err)
		}
	}
}

func (r *Resident) warn(ctx context.Context, a api.Agent, format string, args ...any) {
	if ctx.Err() != nil {
		return
	}
	if err := r.opts.Agents.Tell(ctx, a.ID, fmt.Sprintf(format, args...), ""); err != nil {
		slog.Warn("cannot tell an agent about its environment", "agent", a.ID, "error", err)
	}
}
