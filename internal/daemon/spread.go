package daemon

import "github.com/spinney-app/spinney/internal/spread"

func (d *daemon) newSpreader() *spread.Spreader {
	return &spread.Spreader{} // UNWRITTEN
}
