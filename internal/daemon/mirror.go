package daemon

import "github.com/spinney-app/spinney/internal/mirror"

func (d *daemon) newMirror() *mirror.Mirror {
	return mirror.New(mirror.Options{Store: d.store, Agents: d.agents, Fleet: d.fleet, Settings: d.settings.Current, Equip: d.equipper.Refresh})
}
