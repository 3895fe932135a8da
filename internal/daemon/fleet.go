package daemon

import (
	"os"

	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/host"
)

func (d *daemon) newFleet() *fleet.Fleet {
	self, _ := os.Executable() // without it, only an upload or a prompt fails, and says so
	return fleet.New(fleet.Options{
		Store: d.store, Settings: d.settings.Current, Home: d.Home,
		Programs: &host.Programs{Self: self, Dir: d.path("programs")},
	})
}
