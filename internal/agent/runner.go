package agent

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// saveDelay turns a burst of streamed chunks into one write and one event.
	saveDelay  = 40 * time.Millisecond
	retryDelay = 2 * time.Second
	// A full mailbox slows the harness down; nothing is dropped.
	mailboxSize = 256
)

// runner owns one agent. Its goroutine runs what arrives in the mailbox, in order,
// and leaves whatever can block for long to helper goroutines.
type runner struct {
	m       *Manager
	id      string
	mailbox chan func()
	quit    chan struct{}
	exited  chan struct{}
	helpers sync.WaitGroup
	// background ends when the runner closes.
	background     context.Context
	stopBackground context.CancelFunc

	// Only the runner's goroutine touches the rest.
	agent, saved api.Agent
	transcript   transcript
	writes       []func(*store.Tx) error
	saveDue      <-chan time.Time
	turn         *turn
	session      *session
	approvals    map[int]*approval
	guard        guardState
	questions    []*question // oldest first
	config       repoconfig.AgentConfig
	ownServer    string // its name, if the harness has it
	asides       int
	stops        int // under way
	resumeDue    <-chan time.Time
	unprompted   int // its last turn that only set the checkouts up
	// waits counts the times in a row that it has resumed by itself.
	waits             int
	explainedUnpriced bool
	survey            surveyState
	setup             setupState
	outbox            outboxState
	closing           bool
}

func newRunner(m *Manager, from stored) *runner {
	agent := from.agent
	r := &runner{
		m: m, id: agent.ID, agent: agent, saved: clone(agent), outbox: outboxState{filled: from.outbox},
		mailbox: make(chan func(), mailboxSize), quit: make(chan struct{}), exited: make(chan struct{}),
		transcript: transcript{agentID: agent.ID, outputDir: m.opts.OutputDir, count: from.items, turn: agent.Turns},
		approvals:  map[int]*approval{},
	}
	r.background, r.stopBackground = context.WithCancel(context.Background())
	go r.loop()
	return r
}

func (r *runner) loop() {
	defer close(r.exited)
	for {
		var harnessGone <-chan struct{}
		var watchDue, pauseDue <-chan time.Time
		if r.turn != nil {
			watchDue, pauseDue = r.turn.watchDue, r.turn.pauseDue
		} else if r.session != nil {
			harnessGone = r.session.Done()
		}
		select {
		case fn := <-r.mailbox:
			fn()
		case <-r.saveDue:
			r.saveOrFail()
		case <-r.survey.due:
			r.startSurvey()
		case <-watchDue:
			r.watch()
			r.saveSoon()
		case <-pauseDue:
			r.turn.cancel(r.turn.pausing)
		case <-r.resumeDue:
			r.resumeIfDue()
		case <-harnessGone:
			r.dropSession()
		case <-r.quit:
			r.saveOrFail()
			return
		}
	}
}

// post hands fn to the runner's goroutine, and saves what it changed soon after.
func (r *runner) post(fn func()) {
	select {
	case r.mailbox <- func() { fn(); r.saveSoon() }:
	case <-r.quit:
	}
}

// call is post that waits for fn's result.
func (r *runner) call(fn func() error) error {
	result := make(chan error, 1)
	r.post(func() { result <- fn() })
	select {
	case err := <-result:
		return err
	case <-r.exited:
		return errStopping
	}
}

// request makes a change that the user asked for, and saves it at once. If it cannot be
// saved it is taken back, so the user's error is true. fn may add items, but not edit old ones.
func (r *runner) request(fn func() error) error { return r.requestVia(fn, r.ownTransaction) }

// transaction runs a write, and returns once it is on disk.
type transaction func(write func(*store.Tx) error) error

func (r *runner) ownTransaction(write func(*store.Tx) error) error {
	return r.m.opts.Store.Write(context.Background(), write)
}

func (r *runner) requestVia(fn func() error, commit transaction) error {
	if r.closing {
		return errStopping
	}
	if err := r.save(); err != nil {
		return err
	}
	agent, transcript := clone(r.agent), r.transcript
	err := fn()
	if err == nil {
		err = r.saveVia(commit)
	}
	if err != nil {
		r.agent, r.transcript, r.writes = agent, transcript, nil
	}
	return err
}

// write adds to the next save.
func (r *runner) write(fn func(*store.Tx) error) { r.writes = append(r.writes, fn) }

func (r *runner) saveSoon() {
	if r.saveDue == nil {
		r.saveDue = time.After(saveDelay)
	}
}

// save writes all that changed in one transaction. The agent goes last, so
// whoever sees a turn end has seen all of it.
func (r *runner) save() error {
	if reflect.DeepEqual(r.agent, r.saved) && len(r.writes) == 0 && len(r.transcript.unsaved) == 0 {
		r.saveDue = nil
		return nil
	}
	return r.saveVia(r.ownTransaction)
}

func (r *runner) saveVia(commit transaction) error {
	r.saveDue = nil
	if isLocal(r.agent) {
		r.oversee()
	} else {
		r.transcript.unsaved = nil // only its owner numbers its items
	}
	wakeEarly(r.saved, &r.agent)
	agentChanged := !reflect.DeepEqual(r.agent, r.saved) || r.outbox.edited
	if err := r.transcript.saveOutputs(); err != nil {
		return err
	}
	err := commit(func(tx *store.Tx) error {
		for _, write := range r.writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		if err := r.transcript.save(tx); err != nil || !agentChanged {
			return err
		}
		if r.outbox.filled {
			return putShown(tx, r.agent)
		}
		return tx.PutAgent(r.agent)
	})
	if err == nil {
		r.tellFamily(r.saved)
		r.saved, r.writes, r.transcript.unsaved, r.outbox.edited = clone(r.agent), nil, nil, false
	}
	return err
}

// saveOrFail keeps what it could not save for another try, and ends the turn so that no more piles up.
func (r *runner) saveOrFail() {
	err := r.save()
	if err == nil {
		return
	}
	slog.Error("cannot save an agent", "agent", r.id, "error", err)
	r.saveDue = time.After(retryDelay)
	if r.turn != nil {
		r.turn.cancel(api.Errorf(api.CodeInternal, "The turn was ended because it could not be saved (%v). Free some disk space, then continue.", err))
	}
}

func (r *runner) close() {
	_ = r.call(func() error { r.closing = true; return nil })
	r.stopTurn(errDaemonStopped)
	_ = r.call(func() error { r.endProcesses(); return nil })
	r.stopBackground()
	r.helpers.Wait()
	_ = r.call(func() error { return nil }) // drains the mailbox
	close(r.quit)
	<-r.exited
}

// clone copies the parts of an agent that are edited in place.
func clone(agent api.Agent) api.Agent {
	agent.Checkouts, agent.Queue = slices.Clone(agent.Checkouts), slices.Clone(agent.Queue)
	return agent
}
