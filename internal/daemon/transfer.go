package daemon

import "github.com/spinney-app/spinney/internal/transfer"

func (d *daemon) newMover() *transfer.Mover {
	mover := transfer.New(transfer.Parts{
		Store: d.store, Agents: d.agents, Operations: d.operations, Harnesses: d.harnesses, Terminals: d.terminals, Checks: d.checks, Cleaner: d.cleaner,
		Fleet: d.fleet, Equipper: d.equipper, Carrier: d.carrier, Mirror: d.mirror, Copies: d.copies,
		OutputDir: d.path("outputs"), CheckDir: d.path("checks"), Observe: d.Observe,
	})
	mover.Prepare = d.origins.Prepare
	mover.OnLeaving(d.pulls.AdmitMove)
	return mover
}
