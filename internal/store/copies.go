package store

import "github.com/spinney-app/spinney/backend/api"

// AgentsAwayOrMoving returns the agents that are on another host, or on their way to one, in the order of their IDs.
func (tx *Tx) AgentsAwayOrMoving() ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsAwayOrMoving(tx.ctx))
}
