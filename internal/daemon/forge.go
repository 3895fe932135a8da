package daemon

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/forge/gitea"
	"github.com/spinney-app/spinney/internal/forge/github"
	"github.com/spinney-app/spinney/internal/proc"
)

func (d *daemon) newForges() *forge.Registry {
	proc.KeepToSelf(d.settings.ForgeVariables)
	return forge.NewRegistry(forge.Options{
		Settings: d.settings, Keys: d.keys, Changed: func() { d.emit(api.Event{Kind: api.EventForgesUpdated}) },
		APIs: map[api.ForgeKind]func(forge.Endpoint) (forge.Forge, error){api.ForgeGitHub: github.New, api.ForgeGitea: gitea.New},
	})
}
