package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/worktree"
)

// lastCheckpointPatience keeps a hung git filter from holding a stopped turn open.
const lastCheckpointPatience = 2 * time.Minute

// drive does the slow steps of one turn on its own goroutine, and posts what happens to the runner.
type drive struct {
	r       *runner
	turn    *turn
	agent   api.Agent // as it was when the turn was admitted
	session *session
	// memory is what the harness knew before this turn, and what it has yet to be told.
	memory db.SessionRow
	// moved means that its session was in another folder, and cannot follow.
	moved bool
	// told is the last item that a harness with no memory must be told of.
	told  int
	notes notes
}

func (d *drive) run() {
	select {
	case <-d.turn.ticket.admitted:
	case <-d.turn.ctx.Done():
		d.r.post(func() { d.r.endTurn(harness.Outcome{Cancelled: true}, nil) })
		return
	}
	var outcome harness.Outcome
	err := harness.Contain(func() (err error) {
		outcome, err = d.converse(d.turn.ctx)
		return err
	})
	if err != nil { // a fresh process is the likeliest cure, and picks up a new login
		d.closeSession()
	}
	d.r.post(func() {
		d.r.session = d.session
		d.r.endTurn(outcome, err)
	})
}

func (d *drive) converse(ctx context.Context) (harness.Outcome, error) {
	if err := d.begin(ctx); err != nil {
		return harness.Outcome{}, err
	}
	if err := d.setUp(ctx); err != nil {
		return harness.Outcome{}, err
	}
	d.checkpoint(ctx, "before", func(c *api.Checkpoint, commit string) { c.Before = commit })
	if ctx.Err() != nil {
		return harness.Outcome{Cancelled: true}, nil
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCheckpointPatience)
		defer cancel()
		d.checkpoint(ctx, "after", func(c *api.Checkpoint, commit string) { c.After = commit })
	}()

	if d.turn.prompt.withheld {
		return harness.Outcome{}, nil
	}
	compareBranches := d.watchBranches(ctx)
	defer compareBranches(context.WithoutCancel(ctx))
	for _, begin := range d.r.m.aroundTurn {
		defer begin(d.agent.ID)()
	}
	return d.promptToTheEnd(ctx)
}

func (d *drive) prompt(ctx context.Context, p prompt) (harness.Outcome, error) {
	text, err := d.text(ctx, p)
	if err != nil {
		return harness.Outcome{}, err
	}
	can := d.session.Capabilities()
	images, warning := d.r.m.images(d.agent.ID, p.attachments, can)
	if err := d.handOver(can, warning); err != nil {
		return harness.Outcome{}, err
	}
	d.session.prompted = true
	outcome, err := d.session.Prompt(ctx, withOwnPaths(d.agent, withNotesEscaped(d.agent, harness.Message{Text: text, Typed: p.typed, Images: images})))
	read, can, told := err == nil && !outcome.Cancelled, d.session.Capabilities(), d.notes
	d.r.post(func() {
		d.r.agent.Capabilities = &can // a custom harness shows some only by using them
		d.turn.session, d.turn.watchDue, d.turn.pauseDue = nil, nil, nil
		d.r.setWorking(false)
		if read && d.memory.Briefing != "" {
			d.r.write(func(tx *store.Tx) error { return tx.ClearBriefing(context.Background(), d.agent.ID) })
		}
		if read && told.last > 0 {
			d.r.write(func(tx *store.Tx) error { return told.markTold(tx, d.agent.ID) })
		}
	})
	return outcome, err
}

// begin reads the agent only now, because an operation may have moved or rewound it while the turn waited.
func (d *drive) begin(ctx context.Context) (err error) {
	err = d.r.call(func() error {
		d.r.agent.Status, d.r.agent.Activity = api.StatusStarting, "Starting"
		d.r.agent.Terminal = d.r.m.opts.Harnesses.InTerminal(d.r.agent.Harness) // the settings may have changed
		d.r.followParent()
		d.agent, d.session, d.told, d.turn.begun = clone(d.r.agent), d.r.session, d.turn.firstItem-1, true
		if err := d.r.requireLodging(); err != nil {
			return err
		}
		return d.r.countTurn()
	})
	if err != nil {
		return err
	}
	if d.agent.Discarded != nil {
		return errDiscarded(d.agent)
	}
	if _, err := worktree.OpenAll(ctx, d.agent.Checkouts); err != nil {
		return err
	}
	return d.warnOfTenant(ctx)
}

func (d *drive) show(status api.Status, activity string) {
	d.r.post(func() { d.r.agent.Status, d.r.agent.Activity = status, activity })
}

// text is the prompt, after the conversation so far if the harness does not remember it.
func (d *drive) text(ctx context.Context, p prompt) (text string, err error) {
	text = p.sent
	if d.agent.Terminal { // it may be a command line
		return text, nil
	}
	if d.notes, err = d.readNotes(ctx); err != nil {
		return "", err
	}
	if note := d.notes.text + d.memory.Briefing; note != "" {
		text = "A note from Spinney, the program that you run in:\n" + lexical.Quoted(note) + "\n" + text
	}
	if d.session.prompted || d.session.Resumed() {
		return text, nil
	}
	firstPrompt := false
	history, err := store.Get(ctx, d.r.m.opts.Store, func(tx *store.Tx) (string, error) {
		turns, err := tx.Turns(d.agent.ID)
		if err != nil {
			return "", err
		}
		firstPrompt = len(turns) > 1 && turns[len(turns)-2].Unprompted
		return retell(tx, d.agent, d.told, p.sent)
	})
	if err != nil || history == "" || firstPrompt {
		return history + text, err
	}
	notice := "The harness did not remember this conversation, so it was given Spinney's record of it."
	if d.moved {
		notice = "This harness cannot carry a conversation into another folder, so it was started afresh with Spinney's record of it."
	}
	d.r.post(func() { d.r.transcript.notice(api.LevelInfo, notice) })
	return history + text, nil
}

// handOver saves the session's ID before it is prompted, so that a crash cannot orphan the conversation.
func (d *drive) handOver(can api.Capabilities, warning string) error {
	id, model, session := d.session.ID(), d.session.Models().Default, d.session.Session
	gated := d.r.m.opts.Harnesses.Preset(d.agent.Harness) == api.HarnessBuiltin
	return d.r.call(func() error {
		if d.r.agent.Model == "" {
			d.r.agent.Model = model
		}
		d.r.agent.Capabilities, d.turn.session, d.turn.gated = &can, session, gated
		d.r.transcript.warn(warning)
		d.r.showWaiting()
		d.r.offerSteering()
		d.r.write(func(tx *store.Tx) error { return tx.PutSession(d.agent.ID, id, d.agent.Checkouts[0].Path) })
		return d.r.save()
	})
}

// checkpoint snapshots each checkout. One that fails is reported, and stops neither the others nor the turn.
func (d *drive) checkpoint(ctx context.Context, side string, set func(*api.Checkpoint, string)) {
	number := d.turn.record.Number
	for i, checkout := range d.agent.Checkouts {
		ref := fmt.Sprintf("%s/turns/%d/%s", refsOf(d.agent.ID, i), number, side)
		seen := inspection{at: time.Now()}
		if !checkout.NotIsolated {
			seen = inspect(ctx, checkout, func(repo *git.Repo) (snapshot.Snapshot, error) { return snapshot.Save(ctx, repo, ref) })
		}
		if d.turn.ctx.Err() != nil && side == "before" {
			return
		}
		d.r.post(func() {
			d.r.adopt(i, seen)
			if err := seen.changes.Error; err != nil {
				d.r.transcript.notice(api.LevelWarning, fmt.Sprintf("No checkpoint was saved %s this turn. %s", side, err.Message))
			}
			if i == len(d.turn.record.Checkpoints) {
				d.turn.record.Checkpoints = append(d.turn.record.Checkpoints, api.Checkpoint{Root: checkout.Root, Path: checkout.Path, Base: checkout.Base})
			}
			set(&d.turn.record.Checkpoints[i], seen.commit)
			d.r.putTurn(d.turn.record)
		})
	}
}
