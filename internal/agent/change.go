package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Change stores an operation's changes to agents in one transaction with write.
func (m *Manager) Change(ctx context.Context, changes []oplog.AgentChange, write func(*store.Tx) error) error {
	if len(changes) == 0 {
		return m.opts.Store.Write(ctx, write)
	}
	// Each runner waits for the next. In one order, two operations cannot wait for each other.
	changes = slices.SortedFunc(slices.Values(changes), func(a, b oplog.AgentChange) int { return cmp.Compare(a.Agent, b.Agent) })
	change := changes[0]
	_, err := m.call(ctx, change.Agent, func(r *runner) error {
		err := r.requestVia(func() error { r.prepareChange(ctx, change); return nil }, func(save func(*store.Tx) error) error {
			return m.Change(ctx, changes[1:], func(tx *store.Tx) error { return errors.Join(write(tx), save(tx)) })
		})
		if err == nil {
			r.followChange(change)
		}
		return err
	})
	return err
}

func (r *runner) prepareChange(ctx context.Context, change oplog.AgentChange) {
	change.ApplyTo(&r.agent)
	if change.Undoes != "" {
		r.withdrawAbout(change.Undoes)
	}
	if change.Placement != nil {
		ForgetFailedMove(&r.agent)
	}
	if !isLocal(r.agent) { // the rest is its own daemon's to do
		if IsRemote(r.agent) && (change.Notice+change.Briefing != "" || len(change.Origins) > 0 || change.Picked != nil || changesConversation(change)) {
			r.queueChange(change)
		}
		return
	}
	if change.Notice != "" {
		r.transcript.notice(api.LevelInfo, change.Notice)
	}
	if changesConversation(change) {
		r.forgetSession()
	}
	if changesConversation(change) || r.agent.Discarded != nil {
		r.liftPause()
	}
	if change.Briefing != "" {
		r.write(func(tx *store.Tx) error {
			return tx.AddBriefing(ctx, db.AddBriefingParams{ID: r.id, More: change.Briefing + "\n"})
		})
	}
}

// changeToSend keeps the part of a change that an agent's own daemon needs. That knows the roots by other names, so they go by number.
func changeToSend(agent api.Agent, change oplog.AgentChange) *oplog.AgentChange {
	sent := &oplog.AgentChange{Origins: map[string]oplog.Origin{}, Rewind: change.Rewind, Unrewind: change.Unrewind, Picked: change.Picked, Notice: change.Notice, Briefing: change.Briefing}
	for i, checkout := range agent.Checkouts {
		if origin, moved := change.Origins[checkout.Root]; moved {
			sent.Origins[strconv.Itoa(i)] = origin
		}
	}
	return sent
}

func changeReceived(agent api.Agent, sent oplog.AgentChange) oplog.AgentChange {
	change := sent
	change.Agent, change.Placement, change.Origins = agent.ID, nil, map[string]oplog.Origin{}
	for i, checkout := range agent.Checkouts {
		if origin, moved := sent.Origins[strconv.Itoa(i)]; moved {
			change.Origins[checkout.Root] = origin
		}
	}
	return change
}

func changesConversation(change oplog.AgentChange) bool {
	return len(change.Rewind)+len(change.Unrewind) > 0
}

// followChange ends what belongs to the agent as it was. No turn is running, though one may be waiting.
func (r *runner) followChange(change oplog.AgentChange) {
	if changesConversation(change) {
		r.dropSession()
	}
	if change.Placement == nil {
		return
	}
	r.endProcesses()
	if r.turn != nil {
		r.m.admission.move(r.turn.ticket, topsOf(r.agent))
	}
	r.survey.seenAt = map[int]time.Time{} // a survey that is under way looked at the old place
	for i := range r.agent.Checkouts {
		r.survey.seenAt[i] = time.Now()
	}
	if r.survey.due = nil; r.agent.Discarded == nil {
		r.surveySoon(0)
	}
}

// Suspend stops an agent's turn, if it has one, so that its checkouts can change. Resume carries on with that turn and its queue.
func (m *Manager) Suspend(ctx context.Context, id string) (resume func(), err error) {
	r, err := m.runner(ctx, id)
	if err != nil {
		return nil, err
	}
	state, err := m.Get(ctx, id)
	if err = cmp.Or(err, RequireOwnCheckouts(state.Agent)); err != nil {
		return nil, err
	}
	if !isLocal(state.Agent) {
		return nil, errElsewhere(state.Agent)
	}
	if state.Agent.Terminal {
		// Its program may edit between turns too. It is not resumed, since a script would start again from the top.
		return func() {}, m.stopOne(ctx, r)
	}
	waiting := false // such a turn starts wherever the agent is by then
	err = r.call(func() error {
		if t := r.turn; t != nil && t.pausing != nil {
			t.cancel(t.pausing) // so that it stays paused
		} else {
			waiting = t != nil && !t.ticket.isAdmitted()
		}
		return nil
	})
	if err != nil || waiting || !r.stopTurn(errStoppedByUser) {
		return func() {}, err
	}
	return func() {
		// It is refused if the turn was finishing anyway, the user has sent another, or its budget has run out.
		if _, err := m.continueOne(context.WithoutCancel(ctx), r.id); err != nil && !api.HasCode(err, api.CodeRefused) && !api.HasCode(err, api.CodeOverBudget) {
			slog.Error("cannot resume an agent", "agent", r.id, "error", err)
		}
	}, nil
}

func errDiscarded(agent api.Agent) error {
	return api.Errorf(api.CodeRefused, "The agent's worktree was discarded. Restore it in the window, or run `spinney restore %s`.", agent.ID)
}
