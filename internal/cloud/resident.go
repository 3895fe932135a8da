package cloud

import (
	"context"
	"log/slog"
	"sync"

	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/preview"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
)

// ResidentOptions is what a Resident works with.
type ResidentOptions struct {
	Store     *store.Store
	Agents    *agent.Manager
	Terminals *terminal.Pool
	Runs      *preview.Runs
	Tracker   *proc.Tracker
	// Desktop reports whether an agent's display is running, and whether it is being recorded.
	Desktop func(agentID string) (running, recording bool)
}

// Resident is a pod's own side. Outside a pod it does nothing.
type Resident struct {
	opts  ResidentOptions
	inPod bool

	mu sync.Mutex
	// requests counts those being answered, and resting the requests to rest.
	requests, resting int
}

// NewResident finds out whether this is a pod.
func NewResident(opts ResidentOptions) *Resident {
	return &Resident{opts: opts, inPod: repoconfig.InPod()}
}

// Watch carries on what a kill cut short, and then starts each agent's environment, until ctx ends.
func (r *Resident) Watch(ctx context.Context) {
	if !r.inPod {
		return
	}
	if err := r.opts.Agents.CarryOn(ctx); err != nil && ctx.Err() == nil {
		slog.Error("cannot carry on the turns that the pod's end cut short", "error", err)
	}
	r.keepEnvironments(ctx)
}
