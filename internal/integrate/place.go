package integrate

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Agents reads every agent as it is stored now.
type Agents func(context.Context) ([]api.Agent, error)

// openWorktrees opens the checkouts that an apply takes from, having checked that it may.
func openWorktrees(ctx context.Context, agents Agents, a api.Agent) ([]worktree.Opened, error) {
	if err := agent.RequireOwnCheckouts(a); err != nil {
		return nil, err
	}
	if a.Promotion != nil {
		return nil, api.Errorf(api.CodeRefused,
			"This agent is promoted, so its changes are already in your main checkout. To merge them with your own work instead, demote it and then apply.")
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	checkouts = slices.DeleteFunc(checkouts, func(c worktree.Opened) bool { return c.Kind != api.CheckoutWorktree })
	if len(checkouts) == 0 {
		return nil, api.Errorf(api.CodeRefused, "This agent has no worktree. It works in your main checkout, so its changes are already there.")
	}
	return checkouts, RequirePlace(ctx, agents, a, checkouts)
}

// RequirePlace refuses if an agent has moved since it was read, or if another is promoted in the main checkout of one of
// these. The files there are then that agent's, and a demote would carry off whatever was written among them.
func RequirePlace(ctx context.Context, agents Agents, a api.Agent, checkouts []worktree.Opened) error {
	all, err := agents(ctx)
	if err != nil {
		return err
	}
	samePlace := func(a, b api.Checkout) bool { return a.Path == b.Path && a.Kind == b.Kind }
	for _, other := range all {
		switch {
		case other.ID == a.ID && (other.Discarded != nil || !slices.EqualFunc(other.Checkouts, a.Checkouts, samePlace)):
			return api.Errorf(api.CodeRefused, "The agent was moved or discarded at the same moment, so nothing was changed. Try again.")
		case other.ID == a.ID || other.Promotion == nil:
			continue
		}
		for _, taken := range other.Checkouts {
			top, err := git.FindTop(taken.Root)
			if err == nil && !taken.NotIsolated && slices.ContainsFunc(checkouts, func(c worktree.Opened) bool { return c.Main.Top == top }) {
				return api.Errorf(api.CodeRefused,
					"The agent %q is promoted in %s, so the files there are its work and yours is parked. Nothing was changed. Demote it with `spinney demote %s`, and try again.",
					other.Title, top, other.ID)
			}
		}
	}
	return nil
}
