package daemon

import (
	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/cloud"
)

func (d *daemon) newCloud() *cloud.Tender {
	tender := cloud.NewTender(cloud.Options{
		Dir: d.path("pods"), Store: d.store, Agents: d.agents, Fleet: d.fleet, Mirror: d.mirror,
		Settings: d.settings.Current, Secrets: d.equipper.Secrets, Pull: d.copies.Pull,
	})
	d.fleet.Drive(api.HostKubernetes, tender.Driver)
	d.equipper.OnSecretsChanged(tender.SecretsChanged)
	return tender
}

func (d *daemon) newResident() *cloud.Resident {
	return cloud.NewResident(cloud.ResidentOptions{
		Store: d.store, Agents: d.agents, Terminals: d.terminals, Runs: d.runs, Tracker: d.tracker, Desktop: d.desktops.InUse,
	})
}
