package forecast

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// settleTime lets a burst of edits, or the two halves of an operation's news, gather.
	settleTime = 200 * time.Millisecond
	// longestRest bounds the pause after a slow forecast, so that warnings stay prompt.
	longestRest = time.Second
	retryTime   = 5 * time.Second
)

// Watch keeps the warnings up to date until ctx ends, starting with those that the last daemon left.
func (f *Forecaster) Watch(ctx context.Context) {
	defer f.close()
	var due <-chan time.Time
	rest := settleTime
	for ctx.Err() == nil {
		changed := f.opts.Store.Changed()
		stale := true // unless the log can be read
		if err := f.locked(ctx, func() error { stale = f.stale; return nil }); err != nil {
			rest = retryTime
		}
		if stale && due == nil {
			due = time.After(rest)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-f.branches.moved:
			_ = f.locked(ctx, func() error { f.stale = true; return nil }) // a failure makes a forecast due too
		case <-due:
			started := time.Now()
			err := f.locked(ctx, func() error { return f.update(ctx) })
			due, rest = nil, min(max(settleTime, time.Since(started)), longestRest)
			if err != nil && ctx.Err() == nil {
				slog.Error("cannot forecast conflicts", "error", err)
				rest = retryTime
			}
		}
	}
}

func (f *Forecaster) close() {
	f.busy <- struct{}{}
	defer func() { <-f.busy }()
	f.branches.close()
	clear(f.repos)
	_ = os.RemoveAll(f.opts.Dir) // or else at the next start
}

func (f *Forecaster) update(ctx context.Context) error {
	if !f.stale {
		return nil
	}
	if f.enabled = f.opts.Enabled(); !f.enabled {
		f.watchBranches(nil)
		return f.publish(ctx, nil)
	}
	if err := f.refreshHosts(ctx); err != nil {
		return err
	}
	found, err := f.find(ctx)
	if err != nil {
		return err
	}
	// Nothing watches an idle agent's files, so a new warning could rest on lines that have since been edited by hand.
	if idle := f.newlyWarnedIdle(found.clashes); len(idle) > 0 {
		f.refresh(ctx, idle)
		if found, err = f.find(ctx); err != nil {
			return err
		}
	}
	for _, warning := range found.warnings {
		slog.Debug("left out of the conflict forecast", "reason", warning)
	}
	return f.publish(ctx, found.clashes)
}

func (f *Forecaster) newlyWarnedIdle(clashes []clash) []api.Agent {
	idle := map[string]api.Agent{}
	for _, c := range clashes {
		if slices.ContainsFunc(f.warned[c.first.agent.ID], func(known api.Clash) bool { return known.With == c.second.agent.ID }) {
			continue
		}
		for _, s := range []*side{c.first, c.second} {
			if s.branch == "" && !s.agent.InTurn() {
				idle[s.agent.ID] = s.agent
			}
		}
	}
	return slices.Collect(maps.Values(idle))
}

// refreshHosts looks again at each checkout that a subagent has changed for its parent, whose own survey knows nothing of that.
func (f *Forecaster) refreshHosts(ctx context.Context) error {
	if len(f.guests) == 0 {
		return nil
	}
	agents, all, err := f.candidates(ctx)
	hosts := map[string]bool{}
	for id := range f.guests {
		hosts[all.owner(all[id]).ID] = true
	}
	clear(f.guests)
	f.refresh(ctx, slices.DeleteFunc(agents, func(a api.Agent) bool { return !hosts[a.ID] }))
	return err
}

var relevantEvents = []api.EventKind{
	api.EventAgentUpdated, api.EventOperationUpdated, api.EventSettingsUpdated, api.EventWorkspaceUpdated, api.EventWorkspaceRemoved,
}

func (f *Forecaster) begin(tx *store.Tx) error {
	list, err := tx.Agents(nil, "", math.MaxInt32)
	if err != nil {
		return err
	}
	for _, a := range list.Agents {
		if len(a.Clashes) > 0 {
			f.warned[a.ID] = a.Clashes
		}
	}
	f.stale = true
	_ = os.RemoveAll(f.opts.Dir) // what a crash left only takes up room
	return nil
}

// note marks the forecast stale if an event bears on it.
func (f *Forecaster) note(event api.Event) error {
	switch event.Kind {
	case api.EventAgentUpdated:
		a := *event.Agent
		if now := bearing(a); now != f.seen[a.ID] {
			f.seen[a.ID], f.stale = now, true
			if a.Shares() {
				f.guests[a.ID] = true
			}
		}
	case api.EventOperationUpdated:
		if event.Operation.State == api.OperationDone { // it may have moved what its agent is measured from
			for _, repo := range f.repos {
				delete(repo.sides, event.Operation.Agent)
			}
			f.stale = true
		}
	case api.EventSettingsUpdated:
		f.stale = f.stale || f.opts.Enabled() != f.enabled
	case api.EventWorkspaceUpdated, api.EventWorkspaceRemoved:
		f.stale = true
	default:
	}
	return nil
}

// bearing is all of an agent that a forecast depends on.
func bearing(a api.Agent) string {
	text := fmt.Sprint(a.Archived, a.Discarded != nil, a.Promotion != nil, isFinishedStep(a))
	for _, c := range a.Checkouts {
		text += fmt.Sprintln(c.Path, c.Kind, c.Base, c.BaseBranch, c.Changes.Tree, c.Changes.Head, c.Changes.Error != nil)
		if isUsers(a, c) {
			text += fmt.Sprintln(a.InTurn(), a.Settled)
		}
	}
	return text
}
