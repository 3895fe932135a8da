package daemon

import "github.com/spinney-app/spinney/internal/check"

func (d *daemon) newChecks() *check.Runner { return &check.Runner{} }
