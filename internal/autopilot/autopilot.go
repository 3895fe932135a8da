// Package autopilot gives an agent what stands in the way of its pull requests, pushes its work and replies, until they can be merged.
//
// Only the daemon that owns an agent acts for it. Each step is decided afresh from the agent, the forge and a stored record, and
// can be repeated, so a restart or a move neither loses an event nor handles it twice. It never merges a pull request or forces a
// push, and no text by someone without write access reaches the agent.
package autopilot

import (
	"context"
	"sync"
	"time"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what a Pilot works with.
type Options struct {
	Store    *store.Store
	Agents   *agent.Manager
	Pulls    *pullrequest.Service
	Mirror   *mirror.Mirror
	Settings func() (settings.Settings, error)
	// RequireToken fails unless a host can sign in to a forge by itself.
	RequireToken func(ctx context.Context, host, forgeURL string) error
	// Observe, if set, is called at each point where a crash leaves something different behind.
	Observe func(point string)
}

// Pilot runs autopilot for every agent that has it on.
type Pilot struct {
	opts    Options
	working sync.WaitGroup

	mu sync.Mutex
	// life is Watch's context.
	life  context.Context
	seats map[string]*seat
}

// New returns a Pilot that does nothing unasked until Watch runs. Call it before the agents are recovered.
func New(opts Options) *Pilot {
	p := &Pilot{opts: opts, seats: map[string]*seat{}}
	opts.Agents.OnStop(p.stopWithAgent)
	opts.Agents.OnFreeze(p.bringToRest)
	opts.Pulls.OnReading(p.heardFromForge)
	return p
}

func (p *Pilot) settings() settings.Settings {
	lastGood, _ := p.opts.Settings()
	return lastGood
}

// pollTime is how often the forge is read. The waits that depend on a forge's pace are multiples of it.
func (p *Pilot) pollTime() time.Duration {
	return time.Duration(p.settings().ForgePollSeconds * float64(time.Second))
}

func (p *Pilot) reached(point string) {
	if p.opts.Observe != nil {
		p.opts.Observe("autopilot: " + point)
	}
}
