package daemon

import "github.com/spinney-app/spinney/internal/equip"

func (d *daemon) newEquipper() *equip.Equipper {
	return &equip.Equipper{} // UNWRITTEN
}
