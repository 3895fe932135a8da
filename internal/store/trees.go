package store

import "github.com/spinney-app/spinney/backend/api"

// SharersUnder returns the descendants of an agent that run on other hosts with a share of a budget, oldest first.
func (tx *Tx) SharersUnder(id string) ([]api.Agent, error) {
	return decodeAll[api.Agent](tx.AgentDocsWithSharesUnder(tx.ctx, nullable(id)))
}
