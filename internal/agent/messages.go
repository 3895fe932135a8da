package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Send starts the next turn, or queues the message behind one that is running or set to resume.
// After a stop or a failure it goes ahead of the messages still queued, since it is most likely a correction.
// Any writes are stored with the message, so both happen or neither does.
func (m *Manager) Send(ctx context.Context, id string, message api.SendMessage, writes ...WithMessage) (api.AgentState, error) {
	state, err := m.Get(ctx, id)
	if err = cmp.Or(err, m.CheckReadsMessages(state.Agent)); err != nil {
		return api.AgentState{}, err
	}
	return m.send(ctx, id, message, true, writes)
}

// SendTyped is Send for the user's own words, which alone may mention files or be a terminal agent's command line.
func (m *Manager) SendTyped(ctx context.Context, id string, message api.SendMessage, writes ...WithMessage) (api.AgentState, error) {
	return m.send(ctx, id, message, false, writes)
}

func (m *Manager) send(ctx context.Context, id string, message api.SendMessage, relayed bool, writes []WithMessage) (api.AgentState, error) {
	if err := checkPrompt(message.Text); err != nil {
		return api.AgentState{}, err
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(message.Text), " "); first == "/btw" {
		return api.AgentState{}, api.Errorf(api.CodeInvalid, "A side question is not a message, and this one would stay in the agent's history. Ask it with `spinney btw %s QUESTION`.", id)
	}
	r, err := m.runner(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	letter, deferred, unpaused := Letter{ID: api.NewID(), Text: message.Text, Steer: message.Steer, Relayed: relayed}, false, false
	err = m.withUploads(r.id, message.Attachments, func(attachments []api.Attachment) error {
		letter.Attachments = attachments
		return r.callOnceStopped(func() (err error) {
			if deferred = r.defers(); deferred {
				return r.queueLetter(ctx, letter, writes)
			}
			unpaused, err = r.takeLetter(ctx, letter, writes)
			return err
		})
	})
	if err != nil {
		return api.AgentState{}, err
	}
	if deferred {
		return m.awaitDelivery(ctx, r.id, letter.ID)
	}
	m.followUnpause(ctx, r.id, unpaused)
	return m.Get(ctx, r.id)
}

func (r *runner) takeLetter(ctx context.Context, letter Letter, writes []WithMessage) (unpaused bool, err error) {
	if letter.Relayed {
		letter.Text = escapeMentions(r.agent, letter.Text)
	}
	p, paused := newPrompt(letter.Text, letter.Attachments), r.agent.Pause != nil
	p.messageID = letter.ID
	r.followParent()
	err = r.send(ctx, p, letter.Steer, writes)
	return paused && r.agent.Pause == nil, err
}

// followUnpause keeps an agent that a message has unpaused from waiting for subagents that are still paused.
func (m *Manager) followUnpause(ctx context.Context, id string, unpaused bool) {
	if !unpaused {
		return
	}
	if _, err := m.continueChildren(ctx, id, func(api.Agent) bool { return false }); err != nil {
		slog.Error("cannot continue an agent's subagents", "agent", id, "error", err)
	}
}

// callOnceStopped is call, after any turn that the user is stopping has ended. In the queue, that stop would hold a message.
func (r *runner) callOnceStopped(fn func() error) error {
	for {
		var stopping <-chan struct{}
		err := r.call(func() error {
			if r.turn != nil && errors.Is(context.Cause(r.turn.ctx), errStoppedByUser) {
				stopping = r.turn.ended
				return nil
			}
			return fn()
		})
		if stopping == nil {
			return err
		}
		<-stopping
	}
}

// WithMessage is a write that is stored with a message or not at all. It gets the message's ID, if that is queued.
type WithMessage = func(tx *store.Tx, queued string) error

func bound(writes []WithMessage, queued string) (plain []func(*store.Tx) error) {
	for _, write := range writes {
		plain = append(plain, func(tx *store.Tx) error { return write(tx, queued) })
	}
	return plain
}

func (r *runner) send(ctx context.Context, p prompt, steer bool, writes []WithMessage) error {
	enqueue := func() error {
		err := r.enqueue(p)
		if err == nil {
			r.writes = append(r.writes, bound(writes, r.agent.Queue[len(r.agent.Queue)-1].ID)...)
		}
		return err
	}
	if r.turn != nil {
		err := r.request(func() error {
			err := enqueue()
			if err == nil && steer {
				r.hurry(len(r.agent.Queue) - 1)
			}
			return err
		})
		r.offerSteering()
		if t := r.turn; err == nil && t.awaiting != "" && len(t.steering.offered) > 0 { // so that whoever answered does not still see the question
			t.awaiting = ""
			r.showWaiting()
			return r.save()
		}
		return err
	}
	if err := r.mayRun(ctx); err != nil {
		return err
	}
	held := r.agent.Pause
	if r.awaitsThaw() || (held != nil && held.ResumeAt != nil && !steer) {
		return r.request(enqueue)
	}
	if over := r.overBudget(true); over != nil {
		return r.request(func() error {
			r.hold(over)
			return enqueue()
		})
	}
	if held == nil || atLimit(held) {
		return r.startTurn(p, bound(writes, "")...)
	}
	earlier, unfinished, _ := r.workLeft(ctx) // with none left, this message is all there is to do
	if !unfinished || !earlier.isNew {
		return r.startTurn(p, bound(writes, "")...)
	}
	// The harness never saw the prompt that was paused, so that goes first.
	if err := r.request(enqueue); err != nil {
		return err
	}
	return r.startTurn(earlier)
}

var (
	errInTurn            = api.Errorf(api.CodeRefused, "The agent is already in a turn.")
	errNothingToContinue = api.Errorf(api.CodeRefused, "The agent finished its turn, so there is nothing to continue. Send it a message.")
)

// continueOne is Continue without the subagents.
func (m *Manager) continueOne(ctx context.Context, id string) (api.AgentState, error) {
	if state, remote, err := m.there(ctx, id, http.MethodPost, "/continue", nil); remote {
		return state, err
	}
	return m.call(ctx, id, func(r *runner) error {
		if r.setup.answer != nil {
			return api.Errorf(api.CodeRefused, "The agent is waiting on its worktree's setup. `spinney setup %s` shows it, and takes your answer.", r.id)
		}
		return r.resume(ctx)
	})
}

// resume starts the turn that finishes the last one, or else the first queued message.
func (r *runner) resume(ctx context.Context) error {
	p, unfinished, err := r.workLeft(ctx)
	overseer := errors.Is(err, errNothingToContinue) && r.agent.Pause != nil // it was paused for the work under it
	if err != nil && !overseer {
		return err
	}
	if over := r.overBudget(!overseer && (!unfinished || p.isNew)); over != nil {
		return errors.Join(r.request(func() error { r.hold(over); return nil }), over.why)
	}
	if overseer {
		return r.request(func() error {
			r.agent.Status, r.agent.Activity, r.agent.Pause, r.agent.Error = api.StatusDone, "", nil, nil
			return nil
		})
	}
	if unfinished {
		return r.startTurn(p)
	}
	return r.startQueued()
}

// workLeft returns the prompt that finishes the last turn, if that is unfinished. It fails unless that or the queue can run.
func (r *runner) workLeft(ctx context.Context) (p prompt, unfinished bool, err error) {
	if r.turn != nil || (r.agent.IsBound() && r.awaitsThaw()) {
		return p, false, errInTurn
	}
	if err := errors.Join(r.mayRun(ctx), r.save()); err != nil {
		return p, false, err
	}
	err = r.m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		last, err := tx.LastTurn(r.id)
		if err != nil {
			return err
		}
		if unfinished = last != nil && last.Status != api.StatusDone && !slices.Contains(r.agent.RewoundTurns, last.Number); unfinished && last.Unprompted {
			p = prompt{shown: continueText, withheld: true}
		} else if unfinished {
			p, err = continuation(tx, r.agent, r.transcript.count)
		} else if len(r.agent.Queue) == 0 {
			err = errNothingToContinue
		}
		return err
	})
	return p, unfinished, err
}

// mayRun refuses a turn that would run under settings or trust that no longer hold.
func (r *runner) mayRun(ctx context.Context) error {
	if r.closing {
		return errStopping
	}
	if r.agent.Discarded != nil {
		return errDiscarded(r.agent)
	}
	if err := requireRunsHere(r.agent); err != nil {
		return err
	}
	if err := r.requireLodging(); err != nil {
		return err
	}
	if _, err := r.m.opts.Settings(); err != nil {
		return err
	}
	_, err := workspace.Trusted(ctx, r.m.opts.Store, r.agent.Workspace)
	return err
}

// startTurn saves a turn, after any writes that must come first, and runs it.
func (r *runner) startTurn(p prompt, first ...func(*store.Tx) error) error {
	var t *turn
	err := r.request(func() error {
		r.writes = append(r.writes, first...)
		t = r.beginTurn(p)
		return nil
	})
	if err == nil {
		r.launch(t)
	}
	return err
}
