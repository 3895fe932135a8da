package daemon

import "github.com/spinney-app/spinney/internal/preview"

func (d *daemon) newRuns() *preview.Runs { return &preview.Runs{} }
