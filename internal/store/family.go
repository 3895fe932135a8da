package store

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// Descendants returns an agent's subagents and theirs, oldest first, so each comes after its parent.
func (tx *Tx) Descendants(id string) ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsUnder(tx.ctx, nullable(id)))
}

// Children returns an agent's own subagents, oldest first.
func (tx *Tx) Children(id string) ([]api.Agent, error) {
	all, err := tx.Descendants(id)
	return slices.DeleteFunc(all, func(a api.Agent) bool { return *a.Parent != id }), err
}

// Ancestors returns the agents above one, its parent first.
func (tx *Tx) Ancestors(agent api.Agent) (above []api.Agent, err error) {
	for agent.Parent != nil {
		if agent, err = tx.Agent(*agent.Parent); err != nil {
			return nil, err
		}
		above = append(above, agent)
	}
	return above, nil
}

// UsageUnder returns what an agent's descendants have spent.
func (tx *Tx) UsageUnder(id string) (sum api.Usage, err error) {
	each, err := decodeAll[api.Usage](tx.UsageDocsUnder(tx.ctx, nullable(id)))
	for _, usage := range each {
		sum = sum.Plus(usage)
	}
	return sum, err
}

// OverseeingAgents returns the agents that are between turns with work outstanding under them, oldest first.
func (tx *Tx) OverseeingAgents() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsOverseeing(tx.ctx))
}
