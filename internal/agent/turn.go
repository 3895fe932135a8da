package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

// Why a turn is cancelled, or was left unfinished.
var (
	errStoppedByUser = errors.New("stopped by the user")
	errDaemonStopped = api.Errorf(api.CodeInterrupted, "The daemon was stopped during this turn. The conversation and files are kept. Continue to carry on.")
	errDaemonDied    = api.Errorf(api.CodeInterrupted, "The daemon ended unexpectedly during this turn. The conversation and files are kept. Continue to carry on.")
)

// prompt is what the conversation shows of a turn's start, and what the harness is sent.
type prompt struct{ shown, sent string }

// turn is the turn under way.
type turn struct {
	record api.Turn
	prompt prompt
	// firstItem is the number of its prompt.
	firstItem int
	ticket    *ticket
	ctx       context.Context
	cancel    context.CancelCauseFunc
	ended     chan struct{}
}

// beginTurn records a new turn. It starts nothing, so that a request can still be taken back.
func (r *runner) beginTurn(p prompt) *turn {
	now := time.Now().UTC()
	r.agent.Turns++
	r.agent.Status, r.agent.StatusAt, r.agent.Activity = api.StatusStarting, now, "Starting"
	r.agent.Error, r.agent.Settled, r.agent.Archived = nil, false, false
	r.transcript.beginTurn(r.agent.Turns)

	t := &turn{
		record: api.Turn{Number: r.agent.Turns, Status: api.StatusWorking, StartedAt: now, Checkpoints: []api.Checkpoint{}},
		prompt: p, firstItem: r.transcript.add(api.Item{Kind: api.ItemPrompt, Text: p.shown}).Number,
	}
	r.putTurn(t.record)
	return t
}

func (r *runner) putTurn(record api.Turn) {
	record.Checkpoints = slices.Clone(record.Checkpoints)
	r.write(func(tx *store.Tx) error { return tx.PutTurn(r.id, record) })
}

func (r *runner) launch(t *turn) {
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.ended = make(chan struct{})
	t.ticket = r.m.admission.join(r.agent.Title, topsOf(r.agent))
	if !t.ticket.isAdmitted() {
		r.agent.Status, r.agent.Activity = api.StatusWaiting, "Waiting for its turn to start"
	}
	r.turn = t
	d := &drive{r: r, turn: t}
	r.helpers.Go(d.run)
	r.saveOrFail()
}

// endTurn closes the running turn and, if it went well, starts the next queued message
// in the same write, so that the agent never shows as done with work still to do.
func (r *runner) endTurn(outcome harness.Outcome, err error) {
	t := r.turn
	for _, a := range r.openApprovals() {
		r.cancelApproval(a)
	}
	r.abandonSetup()
	for _, item := range r.transcript.runningTools() {
		r.transcript.abandon(item)
	}
	if outcome.Warning != "" {
		r.transcript.notice(api.LevelWarning, outcome.Warning)
	}
	cause := context.Cause(t.ctx)
	result := resultOf(outcome, err, cause)
	result.DurationMS = time.Since(t.record.StartedAt).Milliseconds()
	r.closeTurn(t.record, result)

	t.cancel(nil)
	r.turn = nil
	r.m.admission.leave(t.ticket)
	if result.Status == api.StatusDone && len(r.agent.Queue) > 0 {
		r.carryOn(cause)
	}
	r.saveOrFail()
	close(t.ended)
}

// carryOn starts the next queued message. A stop that came too late to cut the turn
// short still holds the queue, and the agent must not then pass for done.
func (r *runner) carryOn(stopped error) {
	if stopped == nil && r.closing {
		stopped = errDaemonStopped
	}
	if stopped == nil {
		stopped = r.startQueued()
	}
	if stopped != nil {
		held := resultOf(harness.Outcome{}, stopped, nil)
		r.agent.Status, r.agent.Error = held.Status, held.Error
	}
}

// resultOf says how a turn ended. cause is why it was cancelled, if it was.
func resultOf(outcome harness.Outcome, err, cause error) api.Result {
	result := api.Result{Status: api.StatusDone, CostUSD: outcome.CostUSD, InputTokens: outcome.InputTokens, OutputTokens: outcome.OutputTokens}
	if err == nil && !outcome.Cancelled {
		return result
	}
	if cause != nil {
		err = cause
	}
	switch {
	case err == nil || errors.Is(err, errStoppedByUser):
		result.Status = api.StatusStopped
	case api.HasCode(err, api.CodeInterrupted):
		result.Status, result.Error = api.StatusInterrupted, api.AsError(err)
	default:
		result.Status, result.Error = api.StatusFailed, api.AsError(err)
	}
	return result
}

func (r *runner) closeTurn(record api.Turn, result api.Result) {
	now := time.Now().UTC()
	r.transcript.add(api.Item{Kind: api.ItemResult, Result: &result})
	record.Status, record.EndedAt = result.Status, &now
	r.putTurn(record)

	r.agent.Status, r.agent.StatusAt, r.agent.Activity, r.agent.Error = result.Status, now, "", result.Error
	r.agent.Unread, r.agent.Settled = result.Status != api.StatusStopped, false
	r.agent.Usage = r.agent.Usage.Plus(api.Usage{CostUSD: result.CostUSD})
}

// stopTurn cancels the running turn, if any, and waits for it to end. It reports
// whether it was the first to. The runner's goroutine must not call it.
func (r *runner) stopTurn(cause error) (first bool) {
	var ended chan struct{}
	err := r.call(func() error {
		if r.turn != nil {
			first = r.turn.ctx.Err() == nil
			r.turn.cancel(cause)
			ended = r.turn.ended
			r.agent.Activity = "Stopping"
		}
		return nil
	})
	if err != nil || ended == nil {
		return false
	}
	<-ended
	return first
}

// recoverTurn closes a turn that a daemon left open. How long it ran is not known.
func (r *runner) recoverTurn() error {
	var record *api.Turn
	var unsettled []api.Item
	err := r.m.opts.Store.Read(r.background, func(tx *store.Tx) (err error) {
		if record, err = tx.LastTurn(r.id); err == nil {
			unsettled, err = tx.UnsettledItems(r.id)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range unsettled {
		r.transcript.abandon(&unsettled[i])
	}
	r.closeTurn(*record, api.Result{Status: api.StatusInterrupted, Error: errDaemonDied})
	r.surveySoon(0)
	return r.save()
}
