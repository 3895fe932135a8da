package daemon

import "github.com/spinney-app/spinney/internal/transfer"

func (d *daemon) newMover() *transfer.Mover {
	return &transfer.Mover{Agents: d.agents} // UNWRITTEN
}
