package store

import "github.com/spinney-app/spinney/backend/api"

// AgentsWithCheckouts returns the agents that are not discarded, oldest first.
func (tx *Tx) AgentsWithCheckouts() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsWithCheckouts(tx.ctx))
}
