package daemon

import "github.com/spinney-app/spinney/internal/fleet"

func (d *daemon) newFleet() *fleet.Fleet {
	return &fleet.Fleet{} // UNWRITTEN
}
