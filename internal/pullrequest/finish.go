package pullrequest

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
	"github.com/spinney-app/spinney/internal/store"
)

// finishRetries are the pauses before each new try at a forge that cannot be reached. Nobody may be there to try again.
var finishRetries = []time.Duration{2 * time.Second, 15 * time.Second}

// finisher opens the pull requests that finished agents owe. It has at most one goroutine at work for each.
type finisher struct {
	*Service
	working sync.WaitGroup
	jobs    map[string]finishJob
	heard   []string
}

type finishJob struct {
	turn   int
	cancel context.CancelFunc
}

// WatchFinishes carries out "open a pull request when finished" for the agents that run here, until ctx ends.
func (s *Service) WatchFinishes(ctx context.Context) {
	f := &finisher{Service: s, jobs: map[string]finishJob{}}
	defer f.working.Wait()
	log := store.Follower{
		Store: s.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin: func(tx *store.Tx) error {
			agents, err := tx.AgentsWithCheckouts()
			for _, a := range agents {
				f.hear(a)
			}
			return err
		},
		Handle: func(event api.Event) error {
			if event.Agent != nil {
				f.hear(*event.Agent)
			}
			return nil
		},
	}
	for ctx.Err() == nil {
		next := s.opts.Store.Round(ctx, "cannot follow the agents for their finishes", func(ctx context.Context) error {
			err := log.CatchUp(ctx)
			for err == nil && len(f.heard) > 0 {
				if err = f.consider(ctx, f.heard[0]); err == nil {
					f.heard = f.heard[1:]
				}
			}
			return err
		})
		select {
		case <-ctx.Done():
		case <-next:
		}
	}
}

func owesNow(a api.Agent) bool { return agent.OwesPullRequests(a) && a.Overseeing && agent.RunsHere(a) }

// hear ends a job whose agent has been stopped, paused, moved or given more to do.
func (f *finisher) hear(a api.Agent) {
	if job, running := f.jobs[a.ID]; running && (!owesNow(a) || job.turn != a.Turns) {
		job.cancel()
		delete(f.jobs, a.ID)
	}
	if owesNow(a) && !slices.Contains(f.heard, a.ID) {
		f.heard = append(f.heard, a.ID)
	}
}

func (f *finisher) consider(ctx context.Context, id string) error {
	state, err := f.opts.Agents.Get(ctx, id)
	if _, running := f.jobs[id]; err != nil || running || !owesNow(state.Agent) {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	f.jobs[id] = finishJob{turn: state.Agent.Turns, cancel: cancel}
	f.working.Go(func() {
		defer cancel()
		f.finish(ctx, state.Agent)
	})
	return nil
}

// finish leaves the work owed if it is cut short, as by a shutdown.
func (s *Service) finish(ctx context.Context, a api.Agent) {
	if s.opts.AwaitChecks(ctx, a) != nil {
		return
	}
	said, err := s.openOwed(ctx, a.ID)
	for _, pause := range finishRetries {
		if !api.HasCode(err, api.CodeForgeUnreachable) {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			said, err = s.openOwed(ctx, a.ID)
		}
	}
	if err != nil && ctx.Err() != nil {
		return
	}
	level := api.LevelInfo
	if err != nil {
		failure := api.AsError(err)
		level, said = api.LevelWarning, strings.TrimSpace(fmt.Sprintf(
			"The agent finished, but its work did not reach a pull request. %s\nTry again from the Pull request tab, or with `spinney pr %s`. Its next finish tries again too.\n%s",
			failure.Message, a.ID, lastLines(failure.Output, 10)))
	}
	err = s.opts.Agents.Report(context.WithoutCancel(ctx), a.ID, level, said, func(now *api.Agent) {
		if now.Turns == a.Turns {
			agent.SetOutstanding(now, api.Outstanding{Source: api.OutstandingPullRequest})
		}
	})
	if err != nil {
		slog.Error("cannot record that an agent's pull requests were opened", "agent", a.ID, "error", err)
	}
}

func lastLines(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

func (s *Service) openOwed(ctx context.Context, id string) (said string, err error) {
	a, err := s.opts.Cleaner.Use(ctx, id)
	if err != nil {
		return "", err
	}
	did, err := s.openUnattended(ctx, a, api.OpenPullRequests{}, s.Open)
	return strings.Join(slices.Concat(did.pushed, did.warnings), "\n"), err // one that is opened has its own notice
}
