package copies

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
)

// loan is an operation's use of one copy.
type loan struct {
	*workingCopy
	// holds keeps turns out of the host's checkouts, and is set whenever writes is.
	writes, holds bool
	// link is nil if the operation goes ahead without the host.
	link          *link.Link
	letGo, unlock func()
}

// Borrow holds the turns of the agents whose copies an operation needs, and pulls those. Returning the loan sends what was written.
func (k *Keeper) Borrow(ctx context.Context, need oplog.Need) (lent oplog.Loan, err error) {
	loans, err := k.loansFor(ctx, need)
	if err != nil || len(loans) == 0 {
		return lent, err
	}
	// Every host is held and heard before any copy is locked.
	for _, step := range []func(*loan, context.Context) error{(*loan).hold, (*loan).begin} {
		for _, one := range loans {
			if err := step(one, ctx); err != nil {
				for _, one := range loans {
					one.release()
				}
				return lent, err
			}
		}
	}
	for _, one := range loans {
		lent.Warnings = append(lent.Warnings, one.warnings(ctx)...)
	}
	lent.Return = func(ctx context.Context) error { return k.giveBack(ctx, loans) }
	return lent, nil
}

// loansFor goes in the order of the agents' IDs, so that two operations cannot wait for each other.
func (k *Keeper) loansFor(ctx context.Context, need oplog.Need) (loans []*loan, err error) {
	agents, err := store.Get(ctx, k.opts.Store, (*store.Tx).AgentsAwayOrMoving)
	for _, a := range agents {
		if a.Shares() || a.Discarded != nil {
			continue
		}
		tops := topsOf(a)
		among := func(named []string) bool {
			return slices.ContainsFunc(named, func(top string) bool { return slices.Contains(tops, top) })
		}
		one := &loan{writes: among(need.Writes), holds: among(need.Writes) || among(need.Holds)}
		switch {
		case a.Moving != nil && (one.writes || follows(a) && (one.holds || among(need.Reads))):
			return nil, errMoving(a)
		case !follows(a) || !one.holds && !among(need.Reads):
			continue
		}
		if one.workingCopy, err = k.find(ctx, a.ID); err != nil {
			return nil, err
		} else if one.workingCopy == nil {
			return nil, errMoved(a)
		}
		loans = append(loans, one)
	}
	return loans, err
}

func errMoving(a api.Agent) error {
	return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Try again once it has arrived.", a.Title, a.Moving.To)
}

func (one *loan) hold(ctx context.Context) (err error) {
	if one.link = one.reach(ctx, true); one.link == nil || !one.holds {
		return ctx.Err()
	}
	if _, one.letGo, err = holdThere(ctx, one.link, one.owner.ID, "hold"); link.Lost(err) {
		one.link = nil
		return ctx.Err()
	} else if err != nil {
		return err
	}
	one.hear(ctx, one.site()) // the operation judges the agent by its record
	return nil
}

func (one *loan) begin(ctx context.Context) error {
	c, unlock, err := one.take(ctx, one.owner.ID)
	if one.unlock = unlock; err != nil {
		return err
	}
	switch {
	case c == nil || c.site() != one.site():
		return errMoved(one.owner)
	case c.owner.Moving != nil:
		return errMoving(c.owner)
	}
	one.workingCopy = c
	if err := one.pullOrDoWithout(ctx); err != nil {
		return err
	}
	if c.InProgress != "" {
		return api.Errorf(api.CodeRefused,
			"A git %[1]s is in progress in the worktree of %[2]q on %[3]s, so nothing was changed. Have the agent finish it, or run \"git %[1]s --abort\" in its terminal, and try again.",
			c.InProgress, c.owner.Title, c.owner.Host)
	}
	if !one.writes || c.Owed != nil {
		return nil
	}
	mark, err := c.opts.Operations.Now(ctx)
	if err != nil {
		return err
	}
	c.Owed = &mark
	return c.save(ctx)
}

func (one *loan) pullOrDoWithout(ctx context.Context) error {
	if one.link != nil {
		_, err := one.exchange(ctx, one.link, whenIdle)
		if err == nil || ctx.Err() != nil || one.holds && isRefusal(ctx, err) { // what only reads can still rescue the work
			return err
		}
		one.link = nil
	}
	if _, err := one.putBack(ctx); err != nil || !one.holds {
		return err
	}
	return one.requireWhole(ctx)
}

func (one *loan) warnings(ctx context.Context) []string {
	if !one.writes {
		return one.caveats(ctx)
	}
	if one.link == nil && !one.asleep() {
		return []string{fmt.Sprintf("%s cannot be reached, so this was done in the agent's copy. It is sent there before the agent's next turn.", one.owner.Host)}
	}
	return nil
}

func (k *Keeper) giveBack(ctx context.Context, loans []*loan) (retracted error) {
	var refreshed []host.Site
	for _, one := range loans {
		if one.writes {
			retracted = errors.Join(retracted, one.send(ctx))
		}
		if one.release(); one.refreshed {
			refreshed = append(refreshed, one.site())
		}
	}
	for _, site := range refreshed {
		k.hear(ctx, site)
	}
	return retracted
}

// send leaves what was written owed if the host cannot take it now.
func (one *loan) send(ctx context.Context) (retracted error) {
	owes, err := one.owes(ctx)
	switch {
	case err != nil:
	case !owes:
		one.Owed = nil
		err = one.save(ctx)
	case one.link != nil:
		if retracted, err = one.exchange(ctx, one.link, whenIdle); err == nil {
			break
		}
		fallthrough
	default:
		err = one.noteAlone(ctx)
	}
	if err != nil {
		slog.Warn("cannot record what an operation did to a copy", "agent", one.owner.ID, "error", err)
	}
	return retracted
}

func (one *loan) release() {
	for _, end := range []func(){one.unlock, one.letGo} {
		if end != nil {
			end()
		}
	}
}
