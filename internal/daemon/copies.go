package daemon

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/transfer"
)

func (d *daemon) newCopies() *copies.Keeper {
	keeper := copies.New(copies.Options{
		Store: d.store, Agents: d.agents, Operations: d.operations, Fleet: d.fleet, Carrier: d.carrier, Mirror: d.mirror, Observe: d.Observe,
	})
	d.operations.Lender, d.mirror.BeforeSend, d.mirror.BeforeMessage = keeper, keeper.Deliver, keeper.DeliverBetweenTurns
	d.cleaner.Carrier, d.cleaner.Copies = d.carrier, keeper
	d.cleaner.BringHome = func(ctx context.Context, id string) error {
		_, err := d.mover.Move(ctx, id, api.Move{To: api.HostLocal}, transfer.Options{Automatic: true})
		return err
	}
	return keeper
}
