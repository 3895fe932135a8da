package pullrequest

import (
	"context"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

const (
	maxPolls     = 4
	pollPatience = 2 * time.Minute
	// A pull request that nothing is awaited of is read ever less often, down to one in so many intervals. A failing one goes down to one in mostFailing.
	mostQuiet   = 10
	mostFailing = 30
	// eagerPolls is how many polls without news keep the full pace: enough for CI to start after a push. Of CI that stays pending, patientPolls do.
	eagerPolls   = 4
	patientPolls = 240
)

// watcher polls the pull requests of agents that are not archived. Only Watch's goroutine touches it.
type watcher struct {
	*Service
	agents map[string]api.Agent
	// examined has each agent's links as they were at its last poll, so that one that has come or has been merged is seen to at once.
	examined map[string][]api.PullRequestLink
	polling  map[string]bool
	ended    chan string
}

// Watch runs until ctx ends. With no open pull request it has no timer.
func (s *Service) Watch(ctx context.Context) {
	w := &watcher{Service: s, agents: map[string]api.Agent{}, examined: map[string][]api.PullRequestLink{}, polling: map[string]bool{}, ended: make(chan string, maxPolls)}
	var running sync.WaitGroup
	defer running.Wait()
	log := store.Follower{Store: s.opts.Store, Kinds: []api.EventKind{api.EventAgentUpdated, api.EventForgesUpdated}, Begin: w.begin, Handle: w.follow}
	for ctx.Err() == nil {
		next := s.opts.Store.Round(ctx, "cannot read the event log for pull requests", log.CatchUp)
		var due <-chan time.Time
		if soonest := w.start(ctx, &running); !soonest.IsZero() {
			due = time.After(time.Until(soonest))
		}
		select {
		case <-ctx.Done():
		case <-next:
		case <-due:
		case <-s.wake:
		case id := <-w.ended:
			delete(w.polling, id)
		}
	}
}

func (w *watcher) begin(tx *store.Tx) error {
	list, err := tx.Agents(new(false), "", math.MaxInt32)
	for _, a := range list.Agents {
		w.note(a)
	}
	return err
}

func (w *watcher) follow(event api.Event) error {
	if event.Agent != nil {
		w.note(*event.Agent)
		return nil
	}
	w.mu.Lock() // a token may have come
	defer w.mu.Unlock()
	clear(w.repositories)
	maps.DeleteFunc(w.attempts, func(_ rootKey, last attempt) bool { return last.failures > 0 })
	return nil
}

func (w *watcher) note(a api.Agent) {
	if w.agents[a.ID] = a; a.Archived || len(a.PullRequests) == 0 || agent.IsAway(a) || copies.Require(a) != nil { // without a copy, its host reads them
		delete(w.agents, a.ID)
		delete(w.examined, a.ID)
	}
}

// start begins the polls that are due, and returns when the next will be, or zero.
func (w *watcher) start(ctx context.Context, running *sync.WaitGroup) (soonest time.Time) {
	if len(w.agents) == 0 {
		return soonest
	}
	interval := w.pollInterval()
	for id, a := range w.agents {
		if w.polling[id] {
			continue
		}
		var roots []string
		for _, link := range a.PullRequests {
			seen := slices.ContainsFunc(w.examined[id], func(old api.PullRequestLink) bool {
				return old.Root == link.Root && old.Number == link.Number && old.State == link.State
			})
			last := w.lastAttempt(rootKey{id, link.Root})
			due := last.due(interval, link, a.Autopilot.Working())
			switch waits := link.State == api.PullRequestOpen || last.failures > 0; {
			case !seen && link.State != api.PullRequestOpen, waits && !time.Now().Before(due):
				roots = append(roots, link.Root)
			case waits && (soonest.IsZero() || due.Before(soonest)):
				soonest = due
			}
		}
		if len(roots) == 0 || len(w.polling) == maxPolls {
			continue
		}
		w.polling[id], w.examined[id] = true, a.PullRequests
		running.Go(func() {
			w.poll(ctx, id, roots)
			w.ended <- id
		})
	}
	return soonest
}

// due says when a pull request is to be read next.
func (last attempt) due(interval time.Duration, link api.PullRequestLink, autopilot bool) time.Time {
	const mostDoublings = 5
	awaited := link.CI == api.CIPending || link.Mergeable == api.MergeUnknown
	intervals := 1
	switch {
	case last.failures > 0:
		intervals = min(1<<min(last.failures-1, mostDoublings), mostFailing)
	case autopilot, awaited && last.quiet < patientPolls, last.quiet < eagerPolls:
	default:
		intervals = min(2<<min(last.quiet-eagerPolls, mostDoublings), mostQuiet)
	}
	if at := last.at.Add(time.Duration(intervals) * interval); at.After(last.retryAt) {
		return at
	}
	return last.retryAt
}

func (s *Service) poll(ctx context.Context, agentID string, roots []string) {
	for _, root := range roots {
		key, began := rootKey{agentID, root}, time.Now()
		bounded, cancel := context.WithTimeout(ctx, pollPatience)
		err := s.pollRoot(bounded, key)
		cancel()
		if last := s.lastAttempt(key); last.at.Before(began) || err != nil && last.failures == 0 { // each poll puts off the next
			s.noteAttempt(key, false, err)
		}
		if err != nil && ctx.Err() == nil {
			slog.Debug("cannot read a pull request", "agent", agentID, "error", err) // its tab says why
		}
	}
}

func (s *Service) pollRoot(ctx context.Context, key rootKey) error {
	state, err := s.opts.Agents.Get(ctx, key.agent)
	if err != nil {
		return err
	}
	a := state.Agent
	if _, err := workspace.Trusted(ctx, s.opts.Store, a.Workspace); err != nil {
		return err
	}
	link := linkAt(a, key.root)
	if link == nil {
		return nil
	}
	if agent.TermsOf(a) != nil { // a site that was given no token leaves the reading to home
		if err := s.requireToken(ctx, link.Repository.Forge); err != nil {
			return err
		}
	}
	records, err := s.records(ctx, a.ID)
	switch r := records[key.root]; {
	case err != nil:
	case isNew(*link, r):
		var t Target
		if t, err = s.Target(ctx, a, key.root); err == nil {
			err = s.checkLink(ctx, a, &t)
		}
	case r.isOpen() || link.State != r.PullRequest.State:
		_, err = s.reread(ctx, key)
	}
	if err != nil {
		return err
	}
	return s.conclude(ctx, a.ID)
}
