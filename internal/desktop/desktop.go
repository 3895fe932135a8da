// Package desktop gives an agent an X display of its own.
package desktop

import (
	"context"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/artifact"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Service works with.
type Options struct {
	Store     *store.Store
	Agents    *agent.Manager
	Tracker   *proc.Tracker
	Artifacts *artifact.Service
}

// Service gives an agent an X display of its own.
type Service struct{ opts Options }

// New returns a Service that does nothing unasked until Watch runs.
func New(opts Options) *Service { return &Service{opts: opts} }

// Watch runs until ctx ends.
func (s *Service) Watch(ctx context.Context) { <-ctx.Done() }
