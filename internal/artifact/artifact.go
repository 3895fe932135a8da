// Package artifact keeps the files that agents save to show their work.
package artifact

import (
	"context"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Service works with.
type Options struct {
	Store  *store.Store
	Agents *agent.Manager
	Forges *forge.Registry
	Pulls  *pullrequest.Service
}

// Service keeps the files that agents save to show their work.
type Service struct{ opts Options }

// New returns a Service that does nothing unasked until Watch runs.
func New(opts Options) *Service { return &Service{opts: opts} }

// Watch runs until ctx ends.
func (s *Service) Watch(ctx context.Context) { <-ctx.Done() }
