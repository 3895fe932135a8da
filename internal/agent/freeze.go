package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// A held agent starts no turn. If it has work to carry on with it shows as waiting, which is all the record that there is of that,
// so whichever daemon thaws it can tell. Its last turn is then either one that was ended at a safe point, or one that has never run.

var pausedForMove = &pause{reason: "move"}

func isHeld(agent api.Agent) bool { return agent.Moving != nil || agent.IsBound() }

// awaitsThaw reports whether the agent has work that begins once it is no longer held.
func (r *runner) awaitsThaw() bool { return r.turn == nil && r.agent.InTurn() }

func (r *runner) showHeld() {
	r.agent.Status, r.agent.Activity = api.StatusWaiting, "Waiting to move to another host"
}

// holdForMove follows a turn that ended while the agent was being frozen.
func (r *runner) holdForMove(result api.Result) {
	switch finished := result.Status == api.StatusDone; {
	case finished && len(r.agent.Queue) == 0:
	case r.stops > 0:
		r.agent.Status = api.StatusStopped
	case finished:
		r.showHeld()
	default:
		r.transcript.notice(api.LevelInfo, "The turn was paused here to move the agent, and carries on afterwards.")
		r.showHeld()
	}
}

// OnFreeze has fn called for each local agent that is frozen, once that is stored, to bring other work on it to rest. Call it before Recover.
func (m *Manager) OnFreeze(fn func(context.Context, api.Agent) error) {
	m.onFreeze = append(m.onFreeze, fn)
}

// Freeze holds an agent and the subagents that share its daemon until Thaw, across restarts, and returns them, parents first.
// It waits for a safe point in each turn and ends their harnesses. Any writes are stored with the hold. It can be repeated for
// the same move. If it fails they may be held all the same. For a remote agent it holds only the outbox.
func (m *Manager) Freeze(ctx context.Context, id string, moving api.Moving, writes ...func(*store.Tx) error) ([]api.Agent, error) {
	var frozen []string
	for {
		tree, _, err := m.withItsOwn(ctx, id)
		if err != nil {
			return nil, err
		}
		if len(tree) == len(frozen) {
			break
		}
		frozen = idsOf(tree)
		err = m.changeAll(ctx, frozen, inOrder(writes), func(r *runner) error {
			if r.agent.Moving = cmp.Or(r.agent.Moving, &moving); r.agent.Moving.ID != moving.ID {
				return errMoving(r.agent)
			}
			r.agent.MoveError = nil
			return nil
		})
		if err != nil {
			return nil, err
		}
		writes = nil
		m.awaitBirths(frozen[0], nil)
	}
	failures := make([]error, len(frozen))
	var all sync.WaitGroup
	for i, id := range frozen {
		all.Go(func() { failures[i] = m.bringToRest(ctx, id) })
	}
	all.Wait()
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	tree, _, err := m.withItsOwn(ctx, id)
	for _, agent := range tree {
		m.quietening.Store(agent.ID, true)
		for _, quieten := range m.onFreeze {
			if err == nil && isLocal(agent) {
				err = quieten(ctx, agent)
			}
		}
		m.quietening.Delete(agent.ID)
	}
	if err != nil {
		return nil, err
	}
	tree, _, err = m.withItsOwn(ctx, id)
	return tree, err
}

func idsOf(agents []api.Agent) (ids []string) {
	for _, agent := range agents {
		ids = append(ids, agent.ID)
	}
	return ids
}

func (m *Manager) bringToRest(ctx context.Context, id string) error {
	var ending sync.WaitGroup
	defer ending.Wait()
	for {
		var ended <-chan struct{}
		_, err := m.call(ctx, id, func(r *runner) error {
			t := r.turn
			switch {
			case r.agent.Moving == nil:
				return api.Errorf(api.CodeInterrupted, "The move was called off.")
			case t == nil:
				r.endSession(&ending)
				return r.save()
			case t.pausing == nil && (!r.agent.Terminal || !t.begun): // a program in a terminal has no safe point but its end
				r.pauseTurn(pausedForMove)
			}
			ended = t.ended
			return nil
		})
		if err != nil || ended == nil {
			return err
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Thaw ends the hold on an agent and the subagents that were frozen with it, and stores any writes with that. Those that
// this daemon owns carry on, and take what was sent to them meanwhile. With a failure, or if the agent has never left
// this host, a turn that was held for another host ends unrun. It can be repeated.
func (m *Manager) Thaw(ctx context.Context, id string, failure *api.Error, writes ...func(*store.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	top, err := m.Get(ctx, id)
	if err != nil {
		return err
	}
	under, err := m.Descendants(ctx, id)
	if err != nil {
		return err
	}
	move := top.Agent.Moving
	if move == nil && failure == nil {
		return m.opts.Store.Write(ctx, inOrder(writes))
	}
	under = slices.DeleteFunc(under, func(a api.Agent) bool { return move == nil || a.Moving == nil || a.Moving.ID != move.ID })
	ids := append([]string{top.Agent.ID}, idsOf(under)...)
	for {
		var ending <-chan struct{}
		err = m.changeAll(ctx, ids, inOrder(writes), func(r *runner) error {
			if t := r.turn; t != nil && errors.Is(context.Cause(t.ctx), pausedForMove) {
				ending = t.ended
				return errInTurn
			}
			return r.release(r.id == ids[0], failure)
		})
		if ending == nil {
			break
		}
		<-ending
	}
	if err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		r, failed := m.runner(ctx, id)
		if failed == nil {
			failed = errors.Join(r.call(func() error { return r.wakeUp(ctx) }), m.emptyOutbox(ctx, r))
		}
		err = errors.Join(err, failed)
	}
	return err
}

// release is one agent's part in the write that thaws a tree.
func (r *runner) release(top bool, failure *api.Error) error {
	if t := r.turn; t != nil && t.pausing == pausedForMove {
		t.pausing, t.pauseDue = nil, nil
		r.setActivity("Working")
	}
	if r.agent.Moving = nil; !top {
		return nil
	}
	if r.agent.MoveError = failure; isLocal(r.agent) && (failure != nil || r.agent.Epoch <= 1) {
		return r.giveUpHeldTurn(failure)
	}
	mark(&r.agent, func(s *api.Subagent) { s.Bound = false })
	return nil
}

// ForgetFailedMove is for an agent that has since got on well where it is. The error of a move that is only held up stays.
func ForgetFailedMove(agent *api.Agent) {
	if agent.Moving == nil {
		agent.MoveError = nil
	}
}

// giveUpHeldTurn ends, unrun, a turn that was meant for another host. Continue gives its prompt to the harness here.
func (r *runner) giveUpHeldTurn(failure *api.Error) error {
	mark(&r.agent, func(s *api.Subagent) { s.Bound = false })
	if !r.awaitsThaw() {
		return nil
	}
	last, err := store.Get(r.background, r.m.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(r.id) })
	if err != nil || last == nil || last.EndedAt != nil {
		return err
	}
	result := api.Result{Status: api.StatusStopped}
	if failure != nil {
		result.Status, result.Error = statusOf(failure)
	}
	r.closeTurn(*last, result)
	return nil
}

// wakeUp has an agent that is no longer held go on from where it was.
func (r *runner) wakeUp(ctx context.Context) error {
	if !RunsHere(r.agent) || isHeld(r.agent) || r.closing {
		return nil
	}
	if r.resumeIfDue(); !r.awaitsThaw() {
		r.surveySoon(0)
		return nil
	}
	held, err := store.Get(ctx, r.m.opts.Store, r.heldTurn)
	switch {
	case err != nil && !errors.Is(err, errHeardCommand):
		return err
	case held == nil:
		err = r.resume(ctx)
	default:
		if err = cmp.Or(err, r.mayRun(ctx)); err == nil {
			r.agent.Status, r.agent.Activity = api.StatusStarting, "Starting"
			r.transcript.beginTurn(held.record.Number)
			r.launch(held)
		} else {
			r.closeTurn(held.record, api.Result{Status: api.StatusFailed, Error: api.AsError(err)})
		}
	}
	if a := &r.agent; errors.Is(err, errNothingToContinue) {
		a.Status, a.Activity = api.StatusDone, ""
	} else if err != nil && r.awaitsThaw() {
		a.Status, a.Activity, a.Error, a.Unread = api.StatusFailed, "", api.AsError(err), true
	}
	return r.save()
}

// heldTurn makes again the turn that was recorded and never run, if there is one.
func (r *runner) heldTurn(tx *store.Tx) (*turn, error) {
	last, err := tx.LastTurn(r.id)
	if err != nil || last == nil || last.EndedAt != nil {
		return nil, err
	}
	var asked api.Item
	err = walkBack(tx, r.agent, r.transcript.count, func(item api.Item) bool {
		asked = item
		return item.Kind != api.ItemPrompt || item.Steered
	})
	t := &turn{record: *last, firstItem: asked.Number, prompt: newPrompt(asked.Text, asked.Attachments)}
	switch {
	case last.Unprompted:
		t.prompt.withheld, t.prompt.isNew = true, false
	case err != nil:
	case asked.Text == continueText && last.Number > 1:
		t.prompt, err = continuation(tx, r.agent, r.transcript.count)
	default:
		t.prompt, err = vouchedFor(tx, r.agent, asked.Number, t.prompt)
	}
	return t, err
}
