package daemon

import (
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/host/kube"
	"github.com/spinney-app/spinney/internal/secret"
)

func (d *daemon) newEquipper() *equip.Equipper {
	return equip.New(equip.Options{
		Home: d.Home, Store: d.store, Settings: d.settings, Keys: secret.Open(d.Home), Providers: d.providers,
		Harnesses: d.harnesses, Agents: d.agents, Terminals: d.terminals, Fleet: d.fleet, CheckCluster: kube.Check,
	})
}
