package oplog

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// Lender stands between operations and the checkouts that are copies of ones on other hosts.
type Lender interface {
	// Borrow brings the copies among some checkouts up to date, and keeps them so until the loan is returned.
	Borrow(context.Context, Need) (Loan, error)
}

// Need names an operation's checkouts by their top folders, as its Spec does.
type Need struct{ Writes, Holds, Reads []string }

// Loan is an operation's use of some copies. It is zero if there are none.
type Loan struct {
	// Warnings become the operation's.
	Warnings []string
	// Return sends back what was written, with no repository locked. An error means that the operation has been retracted.
	Return func(context.Context) error
}

func (l *Log) borrow(ctx context.Context, need Need) (Loan, error) {
	if l.Lender == nil {
		return Loan{}, nil
	}
	return l.Lender.Borrow(ctx, need)
}

func (loan Loan) end(ctx context.Context) error {
	if loan.Return == nil {
		return nil
	}
	return loan.Return(context.WithoutCancel(ctx))
}

func (s Spec) need() Need {
	return Need{Writes: topsOf(placesOf(s.Writes)), Holds: s.Holds, Reads: s.Reads}
}

func (s Spec) borrows() bool { return !s.Unborrowed && !s.Unlisted && s.Kind != api.OperationMove }

// Mark is a point in the log. The operations that begin later are after it.
type Mark int64

// Now returns the end of the log.
func (l *Log) Now(ctx context.Context) (Mark, error) {
	position, err := store.Get(ctx, l.store, func(tx *store.Tx) (int64, error) { return tx.LastListedOperation(ctx) })
	return Mark(position), err
}

// Retract is for the operations since a mark that wrote some copies, when their files are going to be replaced. It undoes
// all else that they did, such as moving an apply base, and returns their summaries. That cannot be undone in its turn.
func (l *Log) Retract(ctx context.Context, since Mark, tops []string) (summaries []string, err error) {
	ids, err := store.Get(ctx, l.store, func(tx *store.Tx) ([]string, error) { return tx.OperationIDsAfter(ctx, int64(since)) })
	for _, id := range ids { // the newest first, since retracting an undo puts an older one back in force
		target, err := l.find(ctx, id)
		if err != nil {
			return nil, err
		}
		wrote := slices.ContainsFunc(topsOf(target.Places), func(top string) bool { return slices.Contains(tops, top) })
		if !wrote || !target.Borrowed || target.State != api.OperationDone {
			continue
		}
		if err := l.retract(ctx, target); err != nil {
			return nil, err
		}
		summaries = append(summaries, target.Summary)
	}
	return summaries, err
}

func (l *Log) retract(ctx context.Context, target *record) error {
	repos, err := reopen(ctx, target.Places)
	if err != nil {
		return err
	}
	spec := Spec{Kind: api.OperationUndo, Undoes: target.ID, Agent: target.Agent, Writes: repos, Automatic: true, Unborrowed: true}
	_, err = l.Run(ctx, spec, func(d *Draft) (err error) {
		d.rec.Retraction, d.rec.Expired = true, true
		d.Warn("It could not be carried out on the agent's host.")
		for _, move := range target.Agents {
			d.ChangeAgent(move.Undo, move.Do)
		}
		for _, move := range target.Bases {
			err = errors.Join(err, d.Checkouts[move.Place].undoBase(ctx, move))
		}
		return err
	})
	return err
}
