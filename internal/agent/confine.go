package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// confine gives a spec its sandbox, if the agent is to have one. The harness is started again whenever the version
// differs from the one it was started with.
func (m *Manager) confine(context.Context, api.Agent, *harness.Spec) (shown api.Sandbox, version string, err error) {
	return api.Sandbox{Kind: api.SandboxNone}, "", nil
}

// watchBranches notes where the other agents' branches are, and returns what flags those that moved during the turn.
func (d *drive) watchBranches(context.Context) (compare func(context.Context)) {
	return func(context.Context) {}
}
