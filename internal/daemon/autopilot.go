package daemon

import (
	"github.com/spinney-app/spinney/internal/autopilot"
)

func (d *daemon) newPilot() *autopilot.Pilot {
	return autopilot.New(autopilot.Options{Store: d.store, Agents: d.agents, Forges: d.forges, Pulls: d.pulls, Settings: d.settings.Current})
}
