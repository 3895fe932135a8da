package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// stopReason is why a job was ended early, in the words that its checks then show.
type stopReason string

const (
	byUser    stopReason = "You stopped it."
	byStop    stopReason = "The agent was stopped."
	byTurn    stopReason = "The agent began another turn. It runs again after that."
	byMove    stopReason = "The agent was moved or discarded."
	byArchive stopReason = "The agent was archived."
)

func (s stopReason) Error() string { return string(s) }

// maxWrites bounds the files that are put down to the checks themselves.
const maxWrites = 20

// wish says which checks a job is to run.
type wish struct {
	names []string
	// since, if set, rules out results from before then.
	since time.Time
	// automatic is set if nobody asked, so that the job gives way to the agent's next turn.
	automatic bool
	// turn, if set, has just ended. Nothing runs unless it, or one before it that went unchecked, changed files.
	turn int
}

// job brings one agent's results up to date.
type job struct {
	*Runner
	agentID string
	want    wish
	began   time.Time
	cancel  context.CancelCauseFunc
	// ending is closed once it has been stopped or has run all that it will, which is before its end is shown.
	ending <-chan struct{}
	// paths and archived are the agent's when the job began.
	paths    []string
	archived bool
	// wanted is set, under the Runner's lock, once someone has asked for its results.
	wanted bool
	// queued is closed once the agent shows checks that are to run, and done when the job has ended.
	queued, done chan struct{}

	// Only its own goroutine touches the rest until done.
	agent     api.Agent
	defined   []definition
	checks    []api.Check
	stoppedBy stopReason
	err       error
}

func (r *Runner) jobOf(agentID string) *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.jobs[agentID]
}

// begin starts a job, or returns the one that the agent has.
func (r *Runner) begin(of api.Agent, want wish) (j *job, own bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, false, errStopping
	}
	if j = r.jobs[of.ID]; j != nil {
		j.wanted = j.wanted || !want.automatic
		return j, false, nil
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	j = &job{
		Runner: r, agentID: of.ID, want: want, began: time.Now(), cancel: cancel, ending: ctx.Done(), wanted: !want.automatic,
		archived: of.Archived, queued: make(chan struct{}), done: make(chan struct{}),
	}
	r.jobs[of.ID] = j
	r.working.Go(func() {
		err := j.work(ctx)
		cancel(nil)
		j.conclude(ctx, err)
		r.mu.Lock()
		delete(r.jobs, of.ID)
		r.ended = append(r.ended, of.ID)
		r.mu.Unlock()
		close(j.done)
		select {
		case r.wake <- struct{}{}:
		default:
		}
	})
	return j, true, nil
}

func (j *job) isEnding() bool {
	select {
	case <-j.ending:
		return true
	default:
		return false
	}
}

func (j *job) work(ctx context.Context) error {
	steady := context.WithoutCancel(ctx) // a job that is stopped at once must still know what it was to run
	state, err := j.opts.Agents.Get(steady, j.agentID)
	if err != nil {
		return err
	}
	j.agent, j.checks = state.Agent, state.Agent.Checks
	if j.defined, err = j.definitions(steady, j.agent.Workspace); err != nil {
		return err
	}
	if err := j.requireNames(); err != nil {
		return err
	}
	if len(j.defined) == 0 { // which needs no git, and so no trust
		j.checks = nil
		return nil
	}
	if _, err := workspace.Trusted(ctx, j.opts.Store, j.agent.Workspace); err != nil {
		return err
	}
	if due, err := j.due(ctx); err != nil || !due {
		return err
	}
	if j.want.automatic && j.agent.Discarded != nil { // Use would restore it
		j.cancel(byMove)
		return ctx.Err()
	}
	used, err := j.opts.Use(ctx, j.agentID)
	if err != nil {
		return err
	}
	if !agent.RunsHere(used) {
		j.cancel(byMove)
		return ctx.Err()
	}
	j.mu.Lock()
	j.paths = pathsOf(used.Checkouts)
	j.mu.Unlock()
	j.checks = relist(j.defined, j.checks)
	if err := j.look(ctx); err != nil || !j.enqueue() {
		return err
	}
	if err := j.publish(ctx); err != nil {
		return err
	}
	close(j.queued)
	leave, err := j.queue.enter(ctx, j.paths)
	if err != nil {
		return err
	}
	defer leave()
	if err := j.look(ctx); err != nil { // the wait may have been long
		return err
	}
	return j.runUntilSettled(ctx)
}

func (j *job) requireNames() error {
	var known []string
	for _, d := range j.defined {
		known = append(known, d.Name)
	}
	for _, name := range j.want.names {
		if !slices.Contains(known, name) {
			return api.Errorf(api.CodeNotFound, "The agent has no check named %q. `spinney check %s --list` shows those that it has.", name, j.agentID)
		}
	}
	return nil
}

func (j *job) due(ctx context.Context) (bool, error) {
	if j.want.turn == 0 {
		return true, nil
	}
	if !j.settings().CheckAfterTurn && j.agent.Candidate == nil { // candidates are compared by their checks
		return false, nil
	}
	if strangers, err := agent.FromStranger(ctx, j.opts.Store, j.agentID); strangers || err != nil { // they would run its code
		return false, err
	}
	if slices.ContainsFunc(j.checks, func(c api.Check) bool { return c.State.Pending() || c.Note == string(byTurn) || c.Note == noteNotRun }) {
		return true, nil
	}
	checked, err := checkedTurn(ctx, j.opts.Store, j.agentID)
	if err != nil {
		return false, err
	}
	return turnsChangedFiles(ctx, j.opts.Store, j.agent, checked)
}

func checkedTurn(ctx context.Context, st *store.Store, agentID string) (int, error) {
	turn, err := store.Get(ctx, st, func(tx *store.Tx) (int64, error) { return tx.CheckedTurn(ctx, agentID) })
	return int(turn), err
}

// look reads the agent's files as they are now.
func (j *job) look(ctx context.Context) error {
	state, err := j.opts.Agents.Refresh(ctx, j.agentID)
	if err != nil {
		return err
	}
	j.agent, j.checks = state.Agent, judge(j.checks, state.Agent)
	j.giveWay(j.agent)
	_, unreadable := treesOf(j.agent)
	return cmp.Or(ctx.Err(), unreadable)
}

// giveWay ends the job if the agent has left it behind.
func (j *job) giveWay(now api.Agent) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.paths == nil: // it may be restoring the agent, and looks for itself after that
	case now.Discarded != nil || !slices.Equal(j.paths, pathsOf(now.Checkouts)):
		j.cancel(byMove)
	case now.Archived && !j.archived:
		j.cancel(byArchive)
	case now.InTurn() && !j.wanted:
		j.cancel(byTurn)
	}
}

// enqueue queues the chosen checks that have no fresh result, and reports whether there are any.
func (j *job) enqueue() bool {
	since := j.want.since
	if slices.ContainsFunc(j.agent.Checkouts, func(c api.Checkout) bool { return c.NotIsolated }) {
		since = cmp.Or(since, j.began) // nothing says whether such a root has changed
	}
	return enqueue(j.checks, func(c api.Check) bool {
		chosen := len(j.want.names) == 0 || slices.Contains(j.want.names, c.Name)
		return c.State.Pending() || chosen && (!hasResult(c) || c.Stale || c.StartedAt.Before(since))
	})
}

// runUntilSettled runs the checks once more if the files changed under them. Files that appear
// during one run and are written again during the next are the checks' own, such as a report.
func (j *job) runUntilSettled(ctx context.Context) error {
	var writes, appeared []string
	for _, c := range j.checks {
		writes = append(writes, c.Writes...)
	}
	for round := 1; j.enqueue(); round++ {
		before := j.agent
		trees, _ := treesOf(before)
		err := j.runQueued(ctx, batch{
			agentID: j.agentID, checkouts: before.Checkouts, trees: trees, defined: j.defined, checks: j.checks,
			report: func() error { return j.publish(ctx) },
		})
		if err == nil {
			err = j.look(ctx)
		}
		if err != nil {
			return err
		}
		files, err := changedSince(ctx, j.agent, trees)
		if err == nil {
			files, err = j.moveLeftovers(ctx, before, files)
		}
		if err != nil || len(files) == 0 {
			return err
		}
		changed, added := namesOf(files)
		unexplained := slices.ContainsFunc(changed, func(path string) bool { return !slices.Contains(writes, path) && !slices.Contains(appeared, path) })
		own := !unexplained && len(changed) <= maxWrites && before.Turns == j.agent.Turns && before.Status != api.StatusWorking && j.agent.Status != api.StatusWorking
		if own || round == 2 {
			j.explain(trees, changed, own)
			return nil
		}
		appeared = added
	}
	return nil
}

// explain deals with the results for some trees, which changed as they ran. If that was their own doing, they stand for the files as they are now.
func (j *job) explain(ranOn, changed []string, own bool) {
	now, _ := treesOf(j.agent)
	for i, c := range j.checks {
		switch {
		case !hasResult(c) || !slices.Equal(c.Trees, ranOn):
		case own:
			tie(&j.checks[i], j.agent.Checkouts, now)
			j.checks[i].Writes = changed
		default:
			addNote(&j.checks[i], fmt.Sprintf("These files changed as it ran: %s. If the checks write them, have git ignore them.", git.NamePaths(changed)))
		}
	}
}

// publish shows the job's checks on the agent. In the same write, its turn comes to count as checked.
func (j *job) publish(ctx context.Context) error {
	var writes []func(*store.Tx) error
	if turn := j.want.turn; turn > 0 {
		writes = append(writes, func(tx *store.Tx) error {
			return tx.SetCheckedTurn(context.WithoutCancel(ctx), db.SetCheckedTurnParams{AgentID: j.agentID, Turn: int64(turn)})
		})
	}
	_, err := j.opts.Agents.Amend(ctx, j.agentID, func(a *api.Agent) error {
		a.Checks = judge(j.checks, *a)
		copy(j.checks, a.Checks)
		return nil
	}, writes...)
	return err
}

// conclude records how the job ended. When the daemon stops, pending checks stay so, and the next one takes them up.
func (j *job) conclude(ctx context.Context, err error) {
	cause := context.Cause(ctx)
	if err != nil && errors.Is(cause, errStopping) {
		j.err = errStopping
		return
	}
	why := ""
	if reason, stopped := errors.AsType[stopReason](cause); stopped && err != nil {
		j.stoppedBy, why = reason, string(reason)
	} else if j.err = err; err != nil {
		why = api.AsError(err).Message
	}
	if j.agent.ID == "" { // it never read the results that the agent has
		return
	}
	if j.stoppedBy != "" && !slices.ContainsFunc(j.checks, func(c api.Check) bool { return c.State.Pending() }) {
		j.checks = relist(j.defined, j.checks)
		j.enqueue() // so that it never ends with no word of checks that were due
	}
	j.checks = stopPending(j.checks, why)
	if err := j.publish(context.WithoutCancel(ctx)); err != nil {
		j.err = cmp.Or(j.err, err)
		slog.Error("cannot record an agent's checks", "agent", j.agentID, "error", err)
	}
}
