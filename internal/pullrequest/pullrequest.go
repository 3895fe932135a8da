// Package pullrequest takes an agent's branches to their remotes, and its pull requests to a merge.
//
// It never forces a push, never pushes to the base branch, and writes no git config. Whatever it does can be tried again:
// it looks for a pull request before it opens one. It asks only the forges that a root's own remotes name.
package pullrequest

import (
	"context"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/notify"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Service works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Forges     *forge.Registry
	Settings   func() (settings.Settings, error)

	Copies   *copies.Keeper
	Mirror   *mirror.Mirror
	Cleaner  *cleanup.Cleaner
	Notifier *notify.Notifier

	// AwaitChecks returns once the checks that follow an agent's last turn have ended.
	AwaitChecks func(context.Context, api.Agent) error
	// HostHasToken fails unless a host can sign in to a forge with nobody there.
	HostHasToken func(ctx context.Context, host, forgeURL string) error
}

// Service takes an agent's branches to their remotes, and its pull requests to a merge.
type Service struct {
	opts      Options
	onReading []func(agentID string)
	// wake tells Watch that a poll may be due sooner.
	wake chan struct{}

	mu           sync.Mutex
	locks        map[string]chan struct{}
	attempts     map[rootKey]attempt
	repositories map[api.Repository]knownRepository
}

// rootKey names one root of one agent.
type rootKey struct{ agent, root string }

// New returns a Service that does nothing unasked until Watch runs.
func New(opts Options) *Service {
	return &Service{
		opts: opts, wake: make(chan struct{}, 1),
		locks: map[string]chan struct{}{}, attempts: map[rootKey]attempt{}, repositories: map[api.Repository]knownRepository{},
	}
}

// OnReading adds what is called when one of an agent's pull requests, or the error of reading it, has changed. It must not block. Call it before Watch.
func (s *Service) OnReading(fn func(agentID string)) { s.onReading = append(s.onReading, fn) }

// lock with an agent's ID keeps others from pushing, opening or merging for it.
func (s *Service) lock(ctx context.Context, name string) (unlock func(), err error) {
	s.mu.Lock()
	if s.locks[name] == nil {
		s.locks[name] = make(chan struct{}, 1)
	}
	lock := s.locks[name]
	s.mu.Unlock()
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// latest reads an agent again, since a request may have waited.
func (s *Service) latest(ctx context.Context, a api.Agent) (api.Agent, error) {
	state, err := s.opts.Agents.Get(ctx, a.ID)
	return state.Agent, err
}

func (s *Service) pollInterval() time.Duration {
	lastGood, _ := s.opts.Settings()
	return max(time.Duration(lastGood.ForgePollSeconds*float64(time.Second)), time.Second/10)
}
