package daemon

import "github.com/spinney-app/spinney/internal/plan"

func (d *daemon) newPlans() *plan.Scheduler { return &plan.Scheduler{} }
