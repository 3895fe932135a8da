package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const teardownLimit = 2 * time.Minute

// Teardown runs the approved teardown commands of each of an agent's worktrees, which must still be on disk.
// Nothing that goes wrong may keep a worktree from being removed, so it all becomes warnings.
func (m *Manager) Teardown(ctx context.Context, agent api.Agent) (ran bool, warnings []string) {
	if !isLocal(agent) {
		return false, nil
	}
	isWorktree := func(c api.Checkout) bool { return c.Kind == api.CheckoutWorktree }
	for _, project := range setupGroups(agent.Checkouts, isWorktree) {
		checkout := agent.Checkouts[project[0]]
		plan, _ := setup.Find(checkout) // the error is about the setup
		if warnings = append(warnings, plan.Teardown.Warnings...); len(plan.Teardown.Commands) == 0 {
			continue
		}
		runner := setup.Runner{Tracker: m.opts.Tracker}
		err := m.mayTearDown(ctx, agent, checkout, plan)
		if err == nil {
			runner.Sandbox, err = m.setupPolicy(ctx, agent)
		}
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("The teardown in %s was not run. %v", plan.Teardown.Source, err))
			continue
		}
		ran = true
		if err := runner.TearDown(ctx, plan, teardownLimit); err != nil {
			failure := api.AsError(err)
			lines := strings.Split(failure.Output, "\n")
			warnings = append(warnings, strings.TrimSpace(failure.Message+"\n"+strings.Join(lines[max(0, len(lines)-5):], "\n")))
		}
	}
	return ran, warnings
}

func (m *Manager) mayTearDown(ctx context.Context, agent api.Agent, checkout api.Checkout, plan setup.Plan) error {
	if _, err := workspace.Trusted(ctx, m.opts.Store, agent.Workspace); err != nil {
		return err
	}
	if _, err := worktree.OpenCheckout(ctx, checkout); err != nil {
		return api.Errorf(api.CodeNeedsRepair, "The worktree is missing or broken.")
	}
	memory, err := recallConfig(ctx, m.opts.Store, agent.ID)
	if err != nil {
		return err
	}
	approved, err := memory.approved(ctx, m.opts.Store, plan, plan.Teardown)
	if err == nil && !approved {
		return api.Errorf(api.CodeUntrusted, "You have not approved these commands: %s", api.Clip(strings.Join(plan.Teardown.Commands, "; "), 500))
	}
	return err
}
