// Package origin starts agents from pull requests, branches and issues.
package origin

import (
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

// Service starts agents from pull requests, branches and issues.
type Service struct{ opts Options }

// New returns a Service.
func New(opts Options) *Service { return &Service{opts: opts} }
