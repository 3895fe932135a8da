package cleanup

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// lastRunFile, in the home, holds when the last cleanup ended.
const lastRunFile = "last-cleanup"

// Watch cleans up whenever that is due, beginning with a run that was missed while no daemon ran, until ctx ends.
func (c *Cleaner) Watch(ctx context.Context) {
	var tried time.Time // keeps a run that cannot be recorded from being repeated at once
	for {
		var due <-chan time.Time
		if limits, err := c.Settings(); err == nil { // mending the file retimes
			interval := limits.CleanupInterval()
			due = time.After(interval - min(time.Since(c.lastRun()), time.Since(tried), interval))
		}
		select {
		case <-ctx.Done():
			return
		case <-c.retiming:
		case <-c.added:
			// Starting many agents at once must not remove the first results before anyone has seen them.
			report(ctx)(c.sweep(ctx, func(s *sweep) error { return s.removeSurplus(ctx, grace) }))
		case <-due:
			report(ctx)(c.Run(ctx))
			tried = time.Now()
		}
	}
}

// WorktreeAdded has Watch check the limit. It does not wait.
func (c *Cleaner) WorktreeAdded() { nudge(c.added) }

// SettingsChanged has Watch work out again when the next cleanup is due. It does not wait.
func (c *Cleaner) SettingsChanged() { nudge(c.retiming) }

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func report(ctx context.Context) func(api.CleanupResult, error) {
	return func(result api.CleanupResult, err error) {
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot clean up", "error", err)
		} else if len(result.Discarded)+len(result.Branches)+result.TrashEmptied+result.SnapshotsExpired+len(result.Warnings) > 0 {
			slog.Info("cleaned up", "discarded", result.Discarded, "branches", result.Branches,
				"trash", result.TrashEmptied, "snapshots", result.SnapshotsExpired, "warnings", result.Warnings)
		}
	}
}

// lastRun is zero if it is unknown, or if a clock that was wrong put it in the future.
func (c *Cleaner) lastRun() time.Time {
	text, _ := os.ReadFile(filepath.Join(c.Home, lastRunFile))
	at, err := time.Parse(time.RFC3339Nano, strings.TrimSpace(string(text)))
	if err != nil || at.After(time.Now()) {
		return time.Time{}
	}
	return at
}

func (c *Cleaner) recordRun(ctx context.Context) {
	if ctx.Err() != nil {
		return // the next start catches up
	}
	if err := os.WriteFile(filepath.Join(c.Home, lastRunFile), []byte(time.Now().UTC().Format(time.RFC3339Nano)+"\n"), 0o600); err != nil {
		slog.Warn("cannot record a cleanup", "error", err)
	}
	nudge(c.retiming)
}
