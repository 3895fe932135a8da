package daemon

import "github.com/spinney-app/spinney/internal/landing"

func (d *daemon) newLandings() *landing.Queue {
	return landing.New(landing.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Cleaner: d.cleaner, Checks: d.checks,
		Tracker: d.tracker, Settings: d.settings.Current, Dir: d.path("landing"),
	})
}
