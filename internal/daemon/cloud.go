package daemon

import "github.com/spinney-app/spinney/internal/cloud"

func (d *daemon) newCloud() *cloud.Tender {
	return &cloud.Tender{} // UNWRITTEN
}
