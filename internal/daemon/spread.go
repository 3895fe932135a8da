package daemon

import "github.com/spinney-app/spinney/internal/spread"

// newSpreader comes before the plans and subagents, which use it. joinSpreader then gives it what came after.
func (d *daemon) newSpreader() *spread.Spreader {
	return spread.New(spread.Options{Store: d.store, Agents: d.agents, Settings: d.settings.Current})
}

func (d *daemon) joinSpreader() {
	d.spreader.Join(spread.Parts{Fleet: d.fleet, Mirror: d.mirror, Mover: d.mover, Plans: d.plans, Subagents: d.subagents})
}
