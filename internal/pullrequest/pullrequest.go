// Package pullrequest takes an agent's branches to their remotes, and its pull requests to a merge.
package pullrequest

import (
	"context"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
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
}

// Service takes an agent's branches to their remotes, and its pull requests to a merge.
type Service struct{ opts Options }

// New returns a Service that does nothing unasked until Watch runs.
func New(opts Options) *Service { return &Service{opts: opts} }

// Watch runs until ctx ends.
func (s *Service) Watch(ctx context.Context) { <-ctx.Done() }
