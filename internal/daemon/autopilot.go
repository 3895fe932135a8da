package daemon

import (
	"github.com/spinney-app/spinney/internal/autopilot"
)

func (d *daemon) newPilot() *autopilot.Pilot {
	return autopilot.New(autopilot.Options{
		Store: d.store, Agents: d.agents, Pulls: d.pulls, Mirror: d.mirror, Settings: d.settings.Current, RequireToken: d.equipper.RequireForge, Observe: d.Observe,
	})
}
