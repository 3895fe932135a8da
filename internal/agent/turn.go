package agent

import (
	"cmp"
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
type prompt struct {
	shown, sent string
	// typed is sent, if that is the user's own words.
	typed       string
	attachments []api.Attachment
	// isNew is set unless it only carries on a request that the harness has begun.
	isNew bool
	// withheld means that no harness is to have it. Its turn only sets the checkouts up.
	withheld bool
	// messageID is what it goes by if it has to be queued.
	messageID string
}

func newPrompt(text string, attachments []api.Attachment) prompt {
	return prompt{shown: text, sent: text, typed: text, attachments: attachments, isNew: true}
}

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

	// Only the runner's goroutine touches the rest.
	// session is set while the harness has the prompt, and gated if that asks before each request to its model.
	session  harness.Session
	gated    bool
	steering steering
	meter    meter
	repeats  repeats
	heardAt  time.Time
	awaiting string // what a terminal agent waits for in its terminal
	pausing  *pause
	// begun is set once its checkouts are settled. aside is set while it has no slot, and yields counts the tool calls that wait.
	begun, aside       bool
	back               chan struct{} // closed once it is no longer aside
	yields             int
	watchDue, pauseDue <-chan time.Time
	// onEnd runs before any other turn can take its place.
	onEnd []func()
}

// beginTurn records a new turn. It starts nothing, so that a request can still be taken back.
func (r *runner) beginTurn(p prompt) *turn {
	now := time.Now().UTC()
	r.agent.Turns++
	r.agent.Status, r.agent.StatusAt, r.agent.Activity = api.StatusStarting, now, "Starting"
	r.agent.Error, r.agent.Pause, r.agent.Settled, r.agent.Archived = nil, nil, false, false
	r.agent.Overseeing = false
	if landing := r.agent.Landing; landing != nil && (landing.State == api.LandingLanded || landing.State == api.LandingRefused) {
		r.agent.Landing = nil
	}
	mark(&r.agent, func(s *api.Subagent) { s.StoppedWithParent, s.ArchivedWithParent = false, false })
	r.bindIfDue()
	r.transcript.beginTurn(r.agent.Turns)

	item := api.Item{Kind: api.ItemPrompt, Text: p.shown}
	if p.shown == p.sent {
		item.Attachments = p.attachments
	}
	t := &turn{
		record: api.Turn{Number: r.agent.Turns, Status: api.StatusWorking, StartedAt: now, Checkpoints: []api.Checkpoint{}, Unprompted: p.withheld},
		prompt: p, firstItem: r.transcript.add(item).Number,
	}
	r.putTurn(t.record)
	return t
}

func (r *runner) putTurn(record api.Turn) {
	record.Checkpoints = slices.Clone(record.Checkpoints)
	r.write(func(tx *store.Tx) error { return tx.PutTurn(r.id, record) })
}

func (r *runner) launch(t *turn) {
	if isHeld(r.agent) { // it stays on record, for whichever daemon thaws the agent
		r.showHeld()
		r.saveOrFail()
		return
	}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	t.ended = make(chan struct{})
	t.ticket = r.m.admission.join(r.agent.Title, topsOf(r.agent))
	if !t.ticket.isAdmitted() {
		r.agent.Status, r.agent.Activity = api.StatusWaiting, "Waiting for its turn to start"
	}
	if r.turn = t; r.bornPaused() {
		r.pauseTurn(pausedByUser)
	}
	d := &drive{r: r, turn: t}
	r.helpers.Go(d.run)
	r.saveOrFail()
}

// endTurn closes the running turn and, if it went well, starts the next queued message
// in the same write, so that the agent never shows as done with work still to do.
func (r *runner) endTurn(outcome harness.Outcome, err error) {
	t := r.turn
	cause, pausing := context.Cause(t.ctx), t.pausing
	r.abandonHarness()
	r.abandonSetup()
	r.transcript.warn(outcome.Warning)
	done := err == nil && !outcome.Cancelled
	result := r.closeMeter(done)
	if t.prompt.withheld { // its cost is known
		result.CostUSD, r.unprompted = new(0.0), t.record.Number
	}
	if done {
		result.Status, r.waits = api.StatusDone, 0
	} else {
		result.Status, result.Error = statusOf(cmp.Or(cause, err, errStoppedByUser))
	}
	result.DurationMS = time.Since(t.record.StartedAt).Milliseconds()
	r.closeTurn(t.record, result)

	t.cancel(nil)
	r.turn = nil
	for _, fn := range t.onEnd {
		fn()
	}
	r.m.admission.leave(t.ticket)
	if cause == nil && pausing == pausedByUser { // the turn ended before the pause could end it
		cause = pausing
	}
	if r.followTurn(t, result, cause); r.closing {
		r.awaitRestart()
	}
	r.saveOrFail()
	close(t.ended)
}

// abandonHarness settles all that waits on a harness whose prompt is over.
func (r *runner) abandonHarness() {
	r.turn.session, r.turn.steering.offered = nil, nil
	for _, a := range r.openApprovals() {
		r.cancelApproval(a)
	}
	for _, q := range slices.Clone(r.questions) {
		r.settle(q, unanswered)
	}
	for _, item := range r.transcript.runningTools() {
		r.transcript.abandon(item)
	}
	r.setWorking(false)
}

// followTurn does what comes after a turn. cause is why it was cancelled, if it was.
func (r *runner) followTurn(t *turn, result api.Result, cause error) {
	paused, _ := errors.AsType[*pause](cause)
	switch {
	case r.agent.Moving != nil && (paused == pausedForMove || (cause == nil && result.Status == api.StatusDone && r.stops == 0)):
		r.holdForMove(result)
	case result.Status == api.StatusDone:
		switch {
		case len(r.agent.Queue) > 0:
			r.carryOn(cause)
		case len(r.agent.Outstanding) == 0: // otherwise a late pause or stop still holds the work under it
		case paused == pausedByUser:
			r.hold(paused)
		case r.stops > 0:
			r.agent.Status = api.StatusStopped
		}
	case paused != nil && result.Status == api.StatusStopped:
		r.hold(paused)
		// The cost that came at its end may be less than was estimated.
		if paused.forBudget() && t.pausing != nil && t.meter.corrected && r.waits < maxWaits && r.overBudget(false) == nil {
			r.waits++
			r.resumeAt(time.Now())
		}
	case result.Error != nil && limitReasons[result.Error.Code] != "":
		if r.hold(&pause{reason: limitReasons[result.Error.Code], why: result.Error}); paused != pausedByUser {
			r.meetLimit()
		}
	}
}

// carryOn starts the next queued message. A stop that came too late to cut the turn
// short still holds the queue, and the agent must not then pass for done.
func (r *runner) carryOn(stopped error) {
	paused, _ := errors.AsType[*pause](stopped)
	if stopped == nil || (paused != nil && paused.forBudget()) {
		paused, stopped = r.overBudget(true), nil
	}
	switch {
	case paused != nil:
		r.hold(paused)
		return
	case stopped == nil && r.closing:
		stopped = errDaemonStopped
	case stopped == nil:
		stopped = r.startQueued()
	}
	if stopped != nil {
		r.agent.Status, r.agent.Error = statusOf(stopped)
	}
}

// statusOf says how a turn shows that err ended early.
func statusOf(err error) (api.Status, *api.Error) {
	if paused, ok := errors.AsType[*pause](err); ok {
		return api.StatusStopped, paused.why
	}
	switch {
	case errors.Is(err, errStoppedByUser):
		return api.StatusStopped, nil
	case api.HasCode(err, api.CodeInterrupted):
		return api.StatusInterrupted, api.AsError(err)
	default:
		return api.StatusFailed, api.AsError(err)
	}
}

func (r *runner) closeTurn(record api.Turn, result api.Result) {
	now := time.Now().UTC()
	r.transcript.add(api.Item{Kind: api.ItemResult, Result: &result})
	record.Status, record.EndedAt = result.Status, &now
	r.putTurn(record)

	r.agent.Status, r.agent.StatusAt, r.agent.Activity, r.agent.Error = result.Status, now, "", result.Error
	r.agent.Unread, r.agent.Settled, r.agent.Asking, r.agent.Stall = result.Status != api.StatusStopped, false, false, nil
	r.forgetSteering()
	if result.Status == api.StatusDone {
		ForgetFailedMove(&r.agent)
	}
}

// stopTurn cancels the running turn, if any, and waits for it to end. It reports
// whether it was the first to. The runner's goroutine must not call it.
func (r *runner) stopTurn(cause error) (first bool) {
	var ended chan struct{}
	err := r.call(func() error {
		if r.turn != nil {
			first = r.turn.ctx.Err() == nil
			r.turn.cancel(cause)
			r.turn.pausing = nil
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
	if !r.agent.InTurn() { // it was only shown so, for a message that waits
		return nil
	}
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
	switch ended := record == nil || record.EndedAt != nil; { // another host may have told of no turn
	case isHeld(r.agent) && (ended || len(record.Checkpoints)+len(unsettled) == 0), ended && r.m.opts.Supervised:
		return nil
	case ended: // it had just been thawed
		return r.wakeUp(r.background)
	}
	for i := range unsettled {
		r.transcript.abandon(&unsettled[i])
	}
	r.closeTurn(*record, api.Result{Status: api.StatusInterrupted, Error: errDaemonDied})
	r.awaitRestart()
	r.surveySoon(0)
	return r.save()
}
