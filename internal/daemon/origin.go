package daemon

import (
	"github.com/spinney-app/spinney/internal/origin"
)

func (d *daemon) newOrigins() *origin.Service {
	return origin.New(origin.Options{Store: d.store, Agents: d.agents, Forges: d.forges, Pulls: d.pulls, Settings: d.settings.Current})
}
