package cleanup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/settings"
)

// sweep is one cleanup. What goes wrong with one agent is a warning, and keeps only that agent's things.
type sweep struct {
	*Cleaner
	limits settings.Settings
	result api.CleanupResult
}

// Run cleans up now: worktrees over the limit, merged branches, and the trash and snapshots that are past their retention.
func (c *Cleaner) Run(ctx context.Context) (api.CleanupResult, error) {
	return c.sweep(ctx, func(s *sweep) error {
		defer s.recordRun(ctx)
		if err := s.removeSurplus(ctx, 0); err != nil {
			return err
		}
		if err := s.eachDiscarded(ctx, s.age); err != nil {
			return err
		}
		s.emptyUnclaimed(ctx, time.Now().Add(-s.limits.TrashRetention()))
		s.removeLeftovers(ctx)
		return s.expireSnapshots(ctx)
	})
}

// EmptyTrash deletes the trash before its time. Only includeUnsaved lets it delete the only copy of any work.
func (c *Cleaner) EmptyTrash(ctx context.Context, includeUnsaved bool) (api.CleanupResult, error) {
	return c.sweep(ctx, func(s *sweep) error {
		s.emptyUnclaimed(ctx, time.Now())
		s.removeLeftovers(ctx)
		return s.eachDiscarded(ctx, func(ctx context.Context, agent api.Agent, rec record) error {
			switch {
			case agent.Discarded.TrashEmptied:
				return nil
			case includeUnsaved:
				return s.deleteTrash(ctx, agent, rec)
			}
			return s.deleteSavedTrash(ctx, agent, rec)
		})
	})
}

func (c *Cleaner) sweep(ctx context.Context, do func(*sweep) error) (api.CleanupResult, error) {
	limits, err := c.Settings()
	if err != nil { // the defaults might delete what the user's own settings keep
		return api.CleanupResult{}, err
	}
	c.sweeping.Lock()
	defer c.sweeping.Unlock()
	s := &sweep{Cleaner: c, limits: limits, result: api.CleanupResult{Discarded: []string{}, Branches: []string{}}}
	if err = do(s); err == nil {
		if err := c.Agents.PruneTerminals(ctx, time.Now().Add(-limits.SnapshotRetention())); err != nil {
			s.warn("Kept the output of some terminals. %v", err)
		}
		err = ctx.Err()
	}
	return s.result, err
}

func (s *sweep) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.result.Warnings, warning) {
		s.result.Warnings = append(s.result.Warnings, warning)
	}
}

func (s *sweep) eachDiscarded(ctx context.Context, do func(context.Context, api.Agent, record) error) error {
	agents, err := s.allAgents(ctx)
	for _, agent := range agents {
		if agent.Discarded == nil || agent.Host != api.HostLocal {
			continue
		}
		err := s.with(ctx, agent.ID, func(agent api.Agent) error {
			if agent.Discarded == nil {
				return nil
			}
			rec, err := s.recordOf(ctx, agent)
			if err != nil {
				return err
			}
			return do(ctx, agent, rec)
		})
		if err != nil {
			s.warn("Kept what is left of %q. %v", agent.Title, err)
		}
	}
	return err
}
