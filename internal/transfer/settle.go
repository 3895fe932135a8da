package transfer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// keepLeftovers is how long a site that cannot be reached is still owed its tidying.
const keepLeftovers = 30 * 24 * time.Hour

// giveUp calls off a leg that has not been decided. The agent is usable at once, whether or not the site can be told.
func (m *Mover) giveUp(ctx context.Context, j *journal, failure *api.Error) error {
	left := j.end
	if j.Reached {
		left = j.in(callingOff).put
	}
	switch {
	case j.Lane != j.Agent:
		return m.giveUpSubagent(ctx, j, failure, left)
	case j.Back != nil:
		back := j.nextLeg(*j.Back)
		back.Failure, back.Returning, back.Request.Permissions = failure, true, j.Had
		return m.parts.Store.Write(ctx, all(left, back.put))
	case j.Returning:
		failure = api.Errorf(j.Failure.Code, "%s The agent had left %s by then, and could not go back, so it is paused on this machine.", j.Failure.Message, j.Site.Host)
	case j.Starting && !errors.Is(failure, errCalledOff):
		failure = new(*failure)
		failure.Message += fmt.Sprintf(" The agent has not run. Try again with `spinney move %s --to %s`, or run it on this machine with `spinney continue %[1]s`.", j.Agent, j.Site.Host)
	}
	if err := m.leaveAsItWas(ctx, j); err != nil {
		return err
	}
	m.noteFailure(ctx, j, failure)
	if err := m.parts.Agents.Thaw(ctx, j.Agent, failure, left); err != nil {
		return err
	}
	if errors.Is(failure, errCalledOff) { // the user knows
		_, _ = m.parts.Agents.Amend(ctx, j.Agent, func(a *api.Agent) error { a.MoveError = nil; return nil })
	}
	if l := m.parts.Fleet.Current(j.Site); l != nil && j.Reached {
		_ = m.settle(ctx, j.in(callingOff), l) // if it fails, it is done at the next link
	}
	m.conclude(j, failure)
	return nil
}

// noteFailure keeps the reason in the conversation, since the agent's next good turn clears its error, and the user may be away until then.
func (m *Mover) noteFailure(ctx context.Context, j *journal, failure *api.Error) {
	if failure != nil && !j.Automatic && !errors.Is(failure, errCalledOff) {
		_ = m.parts.Agents.Tell(ctx, j.Agent, fmt.Sprintf("The move to %s failed. %s", spoken(j.Moving.To), failure.Message), "") // the thaw matters more
	}
}

// giveUpSubagent fails the leg that waits for this one. Its thaw covers the subagent.
func (m *Mover) giveUpSubagent(ctx context.Context, j *journal, failure *api.Error, left write) error {
	journals, err := m.journals(ctx)
	i := slices.IndexFunc(journals, func(other *journal) bool { return other.Agent == j.Lane && other.Phase == leaving })
	if err != nil {
		return err
	} else if i < 0 {
		return m.parts.Agents.Thaw(ctx, j.Agent, failure, left)
	}
	if waiting := journals[i]; !errors.Is(failure, errCalledOff) {
		waiting.Failure = api.Errorf(failure.Code, "The agent was not moved, because its subagent on %s could not be fetched to go with it. %s", j.Site.Host, failure.Message)
		waiting.Returning = false
		left = all(left, waiting.put)
	}
	return m.parts.Store.Write(ctx, left)
}

// leaveAsItWas comes before the thaw of an agent that stays on this machine.
func (m *Mover) leaveAsItWas(ctx context.Context, j *journal) error {
	if j.Phase != leaving {
		return nil
	}
	f, err := m.family(ctx, j.Agent)
	if err != nil {
		return err
	}
	if j.meantElsewhere() {
		for _, a := range f.going() {
			err = errors.Join(err, m.parts.Agents.Shelve(ctx, a.ID))
		}
	}
	if op, failed := m.parts.Operations.Undoable(ctx, j.Worktree); j.Worktree != "" && failed == nil {
		if _, failed = m.handoff().Undo(ctx, f.members[0], op); failed != nil { // it works as well in the worktree
			slog.Warn("an agent that could not move stays in its new worktree", "agent", j.Agent, "error", failed)
		}
	}
	return err
}

// settleAll knocks once at each site that is owed something, and after that waits for a link that is there anyway. It reports whether all is done.
func (m *Mover) settleAll(ctx context.Context, l *lane, journals []*journal, tried map[string]bool) (done bool) {
	done = true
	for _, j := range journals {
		err := m.step(ctx, l, j, func(_, ctx context.Context, j *journal) error {
			live := m.parts.Fleet.Current(j.Site)
			if live == nil && !tried[j.ID] {
				tried[j.ID] = true
				live, _ = m.parts.Fleet.Reconnect(ctx, j.Site)
			}
			return m.settle(ctx, j, live)
		})
		if errors.Is(err, context.Canceled) {
			return false
		}
		done = done && err == nil
	}
	return done
}

// settleRelatives comes before a leg sends anything. What a site is still owed for an agent above or under this
// one has a lane of its own, and done later, it would clear away what this leg has staged there.
func (m *Mover) settleRelatives(ctx context.Context, j *journal, l *link.Link, f family) error {
	journals, err := m.journals(ctx)
	above, errAbove := store.Get(ctx, m.parts.Store, func(tx *store.Tx) ([]api.Agent, error) { return tx.Ancestors(f.members[0]) })
	if err = errors.Join(err, errAbove); err != nil {
		return err
	}
	relatives := idsOf(slices.Concat(f.members, above))
	for _, owed := range journals {
		if !owed.holdsAgent() && owed.Site == j.Site && owed.Lane != j.Lane && slices.Contains(relatives, owed.Agent) {
			if err := m.settle(ctx, owed, l); link.Lost(err) {
				return err
			}
		}
	}
	return nil
}

// settle tells a site that a leg is over. l is nil if there is no link.
func (m *Mover) settle(ctx context.Context, j *journal, l *link.Link) error {
	action := "tidy"
	if j.Phase == callingOff {
		action = "call-off"
	}
	var err error = api.Errorf(api.CodeHostUnreachable, "There is no link to %s.", j.Site.Host)
	if l != nil {
		if _, err = ask[calledOff](ctx, l, j, action, guestRequest{}); err != nil && ctx.Err() == nil {
			slog.Warn("cannot put a host in order after a move", "host", j.Site.Host, "agent", j.Agent, "error", err)
		}
	}
	if err != nil && m.stillOwed(ctx, j) {
		return errors.Join(err, ctx.Err())
	}
	m.reached("settled")
	return m.parts.Store.Write(context.WithoutCancel(ctx), j.end)
}

// stillOwed is false for a host that has been removed, and for a pod that holds nobody, which is put to sleep or removed as a whole.
func (m *Mover) stillOwed(ctx context.Context, j *journal) bool {
	if _, err := m.parts.Fleet.SiteFor(j.Site.Host, j.Agent); err != nil || time.Since(j.Moving.StartedAt) > keepLeftovers {
		return false
	}
	a, err := m.agent(context.WithoutCancel(ctx), j.Agent)
	return err != nil || j.Site.Pod == "" || siteOf(a) == j.Site
}
