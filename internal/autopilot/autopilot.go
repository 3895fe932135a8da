// Package autopilot gives an agent what stands in the way of its pull requests, until they can be merged.
package autopilot

import (
	"context"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Pilot works with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Forges   *forge.Registry
	Pulls    *pullrequest.Service
	Settings func() (settings.Settings, error)
}

// Pilot gives an agent what stands in the way of its pull requests, until they can be merged.
type Pilot struct{ opts Options }

// New returns a Pilot that does nothing unasked until Watch runs.
func New(opts Options) *Pilot { return &Pilot{opts: opts} }

// Watch runs until ctx ends.
func (s *Pilot) Watch(ctx context.Context) { <-ctx.Done() }
