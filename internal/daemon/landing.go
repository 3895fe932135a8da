package daemon

import "github.com/spinney-app/spinney/internal/landing"

func (d *daemon) newLandings() *landing.Queue { return &landing.Queue{} }
