package daemon

import (
	"github.com/spinney-app/spinney/internal/desktop"
)

func (d *daemon) newDesktops() *desktop.Service {
	desktops := desktop.New(desktop.Options{Dir: d.path("desktops"), Store: d.store, Agents: d.agents, Tracker: d.tracker, Artifacts: d.artifacts})
	d.agents.UseDesktops(desktops)
	d.agents.OnFreeze(desktops.Freeze)
	return desktops
}
