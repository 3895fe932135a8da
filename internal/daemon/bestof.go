package daemon

import "github.com/spinney-app/spinney/internal/bestof"

func (d *daemon) newContests() *bestof.Contests {
	return bestof.New(bestof.Options{Store: d.store, Agents: d.agents, Cleaner: d.cleaner, Harnesses: d.harnesses, Settings: d.settings.Current, Hosts: d.spreader})
}
