package daemon

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

func (d *daemon) newForges() *forge.Registry {
	return forge.NewRegistry(forge.Options{
		Settings: d.settings, Keys: d.keys, Changed: func() { d.emit(api.Event{Kind: api.EventForgesUpdated}) },
		APIs: map[api.ForgeKind]func(forge.Endpoint) (forge.Forge, error){},
	})
}
