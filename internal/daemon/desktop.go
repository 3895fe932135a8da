package daemon

import (
	"github.com/spinney-app/spinney/internal/desktop"
)

func (d *daemon) newDesktops() *desktop.Service {
	return desktop.New(desktop.Options{Store: d.store, Agents: d.agents, Tracker: d.tracker, Artifacts: d.artifacts})
}
