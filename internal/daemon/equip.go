package daemon

import (
	"context"
	"io"

	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/host/kube"
)

// startable is the catalog for whatever starts agents.
func (d *daemon) startable() equip.Harnesses {
	return equip.Harnesses{Catalog: d.harnesses, Prepare: func(ctx context.Context, name string) error { return d.equipper.Prepare(ctx, name, io.Discard) }}
}

func (d *daemon) newEquipper() *equip.Equipper {
	return equip.New(equip.Options{
		Home: d.Home, Store: d.store, Settings: d.settings, Keys: d.keys, Providers: d.providers, Forges: d.forges,
		Harnesses: d.harnesses, Agents: d.agents, Terminals: d.terminals, Fleet: d.fleet, CheckCluster: kube.Check,
	})
}
