package store

import "github.com/spinney-app/spinney/backend/api"

// SnoozedAgents returns the agents that are snoozed, oldest first.
func (tx *Tx) SnoozedAgents() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsSnoozed(tx.ctx))
}
