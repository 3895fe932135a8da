package daemon

import "github.com/spinney-app/spinney/internal/gather"

func (d *daemon) newGatherer() *gather.Gatherer {
	return gather.New(gather.Options{Store: d.store, Agents: d.agents, Operations: d.operations, Copies: d.copies})
}
