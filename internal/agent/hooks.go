package agent

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

func (r *runner) hooksFor(config repoconfig.AgentConfig, spec harness.Spec) *hook.Runner {
	env, keys := r.m.withoutKeys()
	return hook.New(hook.Options{
		Hooks: config.Hooks, Servers: config.MCP, Agent: r.id, Dirs: spec.Dirs,
		Env: append(env, spec.Env...), Keys: keys, Tracker: r.m.opts.Tracker,
		Notify: func(level api.Level, text string) { r.post(func() { r.transcript.notice(level, text) }) },
	})
}

// WithHooks lends an agent's approved hooks, in its sandbox, for an event that its harness knows nothing of.
// It asks the user nothing. use gets nil if there are none.
func (m *Manager) WithHooks(ctx context.Context, id string, use func(*hook.Runner)) error {
	r, err := m.runner(ctx, id)
	if err != nil {
		return err
	}
	state, err := m.Get(ctx, r.id)
	if err != nil {
		return err
	}
	hooks, err := r.approvedHooks(ctx, state.Agent)
	if err != nil {
		return err
	}
	defer hooks.Close(state.Agent.Status)
	use(hooks)
	return nil
}

func (r *runner) approvedHooks(ctx context.Context, agent api.Agent) (*hook.Runner, error) {
	if agent.Terminal || agent.Discarded != nil || !isLocal(agent) {
		return nil, nil
	}
	if _, err := workspace.Trusted(ctx, r.m.opts.Store, agent.Workspace); err != nil {
		return nil, err
	}
	e, err := r.m.readEquipment(ctx, agent)
	if err != nil {
		return nil, err
	}
	spec, _ := r.m.specFor(agent, db.SessionRow{}, nil)
	hooks := r.hooksFor(e.found.Select(e.preset, e.unapproved).Config, spec)
	if hooks == nil {
		return nil, nil
	}
	if _, _, err := r.m.confine(ctx, agent, &spec); err != nil {
		return nil, err
	}
	hooks.Confine(spec.Sandbox)
	hooks.BeginTurn(hook.Turn{Model: agent.Model, Mode: agent.Mode, Permissions: agent.Permissions})
	return hooks, nil
}
