package daemon

import (
	"github.com/spinney-app/spinney/internal/pullrequest"
)

func (d *daemon) newPulls() *pullrequest.Service {
	return pullrequest.New(pullrequest.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Forges: d.forges, Settings: d.settings.Current,
		Copies: d.copies, Mirror: d.mirror, Cleaner: d.cleaner, Notifier: d.notifier,
		AwaitChecks: d.checks.AwaitTurn, HostHasToken: d.equipper.RequireForge,
	})
}
