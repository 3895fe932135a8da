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

// borrowers lists the operations since a mark that wrote some copies, the newest first.
func (l *Log) borrowers(ctx context.Context, since Mark, tops []string) ([]string, error) {
	return store.Get(ctx, l.store, func(tx *store.Tx) (found []string, err error) {
		ids, err := tx.OperationIDsAfter(ctx, int64(since))
		for _, id := range ids {
			rec, err := load(ctx, tx, id)
			if err != nil {
				return nil, err
			}
			wrote := slices.ContainsFunc(topsOf(rec.Places), func(top string) bool { return slices.Contains(tops, top) })
			if wrote && rec.Borrowed && rec.State != api.OperationFailed {
				found = append(found, id)
			}
		}
		return found, err
	})
}

// Wrote reports whether any operation since a mark has written some copies.
func (l *Log) Wrote(ctx context.Context, since Mark, tops []string) (bool, error) {
	ids, err := l.borrowers(ctx, since, tops)
	return len(ids) > 0, err
}

// Retract is for those operations once their files have been replaced. It undoes all else that they
// did, such as moving an apply base, and returns their summaries. That cannot be undone in its turn.
func (l *Log) Retract(ctx context.Context, since Mark, tops []string) (summaries []string, err error) {
	ids, err := l.borrowers(ctx, since, tops)
	for _, id := range ids {
		target, err := l.find(ctx, id) // afresh, since retracting an undo puts an older one back in force
		if err != nil {
			return nil, err
		}
		if target.State != api.OperationDone || target.Expired {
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
			move.Undo.Retracts = &move.Do
			d.ChangeAgent(move.Undo, move.Do)
		}
		for _, move := range target.Bases {
			err = errors.Join(err, d.Checkouts[move.Place].undoBase(ctx, move))
		}
		return err
	})
	return err
}
