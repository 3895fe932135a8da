//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// Unlike other operations, a landing that a crash rolls back is made again by the next daemon.
func TestACrashAtAnyPointOfALandingLandsItExactlyOnce(t *testing.T) {
	s := newSweep(t)
	s.mains[1].Git("switch", "--quiet", "--create", "other")
	old, starts := s.situation(s.mains...), []string{s.mains[0].Head(), s.mains[1].Head()}
	crashes := 0
	for n := 1; ; n++ {
		s.doom(n)
		cursor := must(s.c.Landings(s.Ctx))(t).Cursor
		_, _ = s.c.Land(s.Ctx, api.Land{Agents: []string{s.agent.ID}, Method: api.LandSquash}) // the daemon may die before it answers
		died := false
		for event, err := range s.c.Events(s.Ctx, client.EventQuery{After: cursor, Agent: s.agent.ID, Follow: true}) {
			if died = err != nil; died || event.Agent != nil && event.Agent.Settled {
				break
			}
		}
		at := "not killed"
		if died {
			at = fmt.Sprintf("killed at point %d, %s", n, must(os.ReadFile(filepath.Join(s.Dir, diedAtFile)))(t))
			s.restart(false)
			crashes++
		}
		require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, countdownFile)))
		landing := s.untilLanding(s.agent.ID, hasLeftTheQueue)
		require.Equal(t, "Landed on main", landing.Detail, "%s: %v", at, landing.Error)
		for i, main := range s.mains {
			require.Equal(t, starts[i], main.Git("rev-parse", "main^"), at)
			require.Equal(t, main.Git("rev-parse", "main"), landing.Roots[i].To, at)
		}
		require.Equal(t, "AM mine.txt", s.repo.Git("status", "--porcelain"), at)
		s.undo(landing.Operation.ID)
		require.Equal(t, old, s.situation(s.mains...), at)
		s.requireNoScratch(s.mains...)
		if s.checkStores(at); !died {
			break
		}
	}
	assert.GreaterOrEqual(t, crashes, 8)
}

func TestACrashAtAnyPointOfALandingsUndo(t *testing.T) {
	s := newSweep(t)
	s.mains[1].Git("switch", "--quiet", "--create", "other")
	s.land(s.agent.ID, api.LandMerge, api.LandingLanded)
	s.run(func() (*api.Operation, error) {
		op, err := s.c.Undo(s.Ctx, "latest")
		return &op, err
	}, s.repo.Path("README.md"))
}
