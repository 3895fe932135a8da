package daemon

import "github.com/spinney-app/spinney/internal/bestof"

func (d *daemon) newContests() *bestof.Contests { return &bestof.Contests{} }
