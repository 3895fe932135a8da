package agent

import (
	"context"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Tenant returns another agent that is promoted in a main checkout where this one works, or nil.
func (m *Manager) Tenant(ctx context.Context, agent api.Agent) (*api.Agent, error) {
	if !isLocal(agent) {
		return nil, nil
	}
	promoted, err := store.Get(ctx, m.opts.Store, (*store.Tx).PromotedAgents)
	for _, other := range promoted {
		taken := repositoryTops(other)
		if other.ID != agent.ID && !agent.Shares() && slices.ContainsFunc(repositoryTops(agent), func(top string) bool { return slices.Contains(taken, top) }) {
			return &other, err
		}
	}
	return nil, err
}

func repositoryTops(agent api.Agent) []string {
	agent.Checkouts = slices.DeleteFunc(slices.Clone(agent.Checkouts), func(c api.Checkout) bool { return c.NotIsolated })
	return topsOf(agent)
}

func (d *drive) warnOfTenant(ctx context.Context) error {
	tenant, err := d.r.m.Tenant(ctx, d.agent)
	if tenant != nil {
		d.r.post(func() {
			d.r.transcript.notice(api.LevelWarning, fmt.Sprintf(
				"%q is promoted in this checkout. This turn works on that agent's files, and its edits will go with that agent when it is demoted.", tenant.Title))
		})
	}
	return err
}
