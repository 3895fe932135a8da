package cleanup

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
)

// isAway holds for an agent whose worktrees are another daemon's, or are about to be. What there is of them here is its copy.
func isAway(agent api.Agent) bool { return agent.Host != api.HostLocal || agent.Moving != nil }

// isGuest holds for an agent that another daemon brought here, and for those under it. Only that daemon discards them.
func (c *Cleaner) isGuest(agent api.Agent, agents []api.Agent) bool {
	if _, placed := c.Carrier.Placed(agent.ID); placed || agent.Parent == nil {
		return placed
	}
	i := slices.IndexFunc(agents, func(a api.Agent) bool { return a.ID == *agent.Parent })
	return i >= 0 && c.isGuest(agents[i], agents)
}

// recall is the agents that were brought to this machine to be discarded, as they were on their hosts.
type recall []api.Agent

// recallAll saves the work of those agents that are on other hosts, by moving them here. It takes the locks of none.
func (c *Cleaner) recallAll(ctx context.Context, ids ...string) (recalled recall, err error) {
	for _, id := range ids {
		agent, err := c.agent(ctx, id)
		if err != nil {
			return nil, err
		}
		if agent.Remote != nil && agent.Discarded == nil {
			recalled = append(recalled, agent)
		}
	}
	// One refusal comes before any agent is stopped.
	for _, step := range []func(context.Context, api.Agent) error{c.requireRecallable, c.bringHome} {
		for _, agent := range recalled {
			if err := step(ctx, agent); err != nil {
				return nil, notRecalled(agent, err)
			}
		}
	}
	return recalled, nil
}

func (c *Cleaner) requireRecallable(ctx context.Context, agent api.Agent) error {
	if err := requireDiscardable(agent); err != nil {
		return err
	}
	return c.Copies.RequireAllHere(ctx, agent.ID)
}

func (c *Cleaner) bringHome(ctx context.Context, agent api.Agent) error {
	if _, err := c.Agents.Stop(ctx, agent.ID); err != nil {
		return err
	}
	return c.BringHome(ctx, agent.ID)
}

func notRecalled(agent api.Agent, cause error) error {
	failure := *api.AsError(cause)
	if slices.Contains([]api.Code{api.CodeHostUnreachable, api.CodeHostRefused, api.CodeHostKeyChanged, api.CodeHostFailed}, failure.Code) {
		failure.Message = fmt.Sprintf("Nothing was discarded, because the work of %q must first be saved from %s. %s If that host is gone for good, archive the agent.",
			agent.Title, agent.Host, failure.Message)
	}
	return &failure
}

// warnings says what a discard of one agent does not save.
func (r recall) warnings(id string) (warnings []string) {
	for _, agent := range r {
		if agent.ID == id {
			warnings = append(warnings, fmt.Sprintf("%q was brought back from %s, and a restore leaves it on this machine. The ignored files that it had there are not kept.", agent.Title, agent.Host))
		}
	}
	return warnings
}

// clearHosts removes what the agents had on their hosts, once an operation has discarded them.
func (c *Cleaner) clearHosts(ctx context.Context, recalled recall, op *api.Operation) {
	for _, agent := range recalled {
		if op == nil {
			return
		}
		op.Warnings = append(op.Warnings, c.Carrier.SavedBranches(ctx, agent)...)
		if err := c.Copies.Clear(context.WithoutCancel(ctx), host.SiteOf(agent), agent.ID); err != nil {
			op.Warnings = append(op.Warnings, fmt.Sprintf("What %q had on %s could not be removed. %v", agent.Title, agent.Host, err))
		}
	}
}
