package daemon

import "github.com/spinney-app/spinney/internal/plan"

func (d *daemon) newPlans() *plan.Scheduler {
	return plan.New(plan.Options{
		Store: d.store, Agents: d.agents, Harnesses: d.startable(), Checks: d.checks, Gatherer: d.gatherer, Settings: d.settings.Current,
		Hosts: d.spreader, Start: d.spreader.Start,
	})
}
