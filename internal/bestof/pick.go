package bestof

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/oplog"
)

// Pick keeps one candidate and discards the others, in one operation. A candidate that was discarded comes back.
// If all is so already, there is no operation.
func (c *Contests) Pick(ctx context.Context, id string) (*api.Operation, error) {
	c.picking.Lock()
	defer c.picking.Unlock()
	if _, err := c.trusted(ctx, id); err != nil {
		return nil, err
	}
	winner, all, err := c.candidates(ctx, id)
	if err != nil {
		return nil, err
	}
	exchange := cleanup.Exchange{Restore: []string{winner.ID}, Pick: winner.ID, Unpick: picked(all)}
	for _, candidate := range all {
		if candidate.ID != winner.ID {
			exchange.Discard = append(exchange.Discard, candidate.ID)
		}
	}
	summary := fmt.Sprintf("Pick candidate %d of %d for %q", winner.Candidate.Number, winner.Candidate.Of, winner.Title)
	return c.Cleaner.Exchange(ctx, oplog.Spec{Kind: api.OperationPick, Summary: summary, Agent: winner.ID}, exchange)
}

// UndoPick runs the opposite of a pick, or of the undo of one.
func (c *Contests) UndoPick(ctx context.Context, target api.Operation) (*api.Operation, error) {
	c.picking.Lock()
	defer c.picking.Unlock()
	if _, err := c.trusted(ctx, target.Agent); err != nil {
		return nil, err
	}
	_, all, err := c.candidates(ctx, target.Agent)
	if err != nil {
		return nil, err
	}
	done, err := c.Cleaner.Exchanged(ctx, target.ID)
	if err != nil {
		return nil, err
	}
	if picked(all) != done.Pick {
		return nil, api.Errorf(api.CodeRefused, "Nothing was undone, because the pick has changed since. Undo the later one first; `spinney ops` lists it.")
	}
	return c.Cleaner.Exchange(ctx, oplog.Spec{Kind: api.OperationPick, Agent: target.Agent, Undoes: target.ID}, done.Opposite())
}
