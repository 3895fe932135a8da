package daemon

import "github.com/spinney-app/spinney/internal/check"

func (d *daemon) newChecks() *check.Runner {
	checks := check.New(check.Options{
		Store: d.store, Agents: d.agents, Tracker: d.tracker, Settings: d.settings.Current, Use: d.cleaner.Use,
		LogDir: d.path("checks"), Fleet: d.fleet, Mirror: d.mirror,
	})
	d.agents.OnStop(checks.StopWith)
	return checks
}
