// Package landing is the queue that merges agents' work into their base branches.
//
// A base branch moves only to a commit whose very files passed the checks, in a scratch worktree, and only from the
// commit that was merged onto. The move is one operation over all of an agent's roots, so it can be undone. An agent's
// worktree changes only if it is sent back. The queue is stored, and a landing that is cut short starts again.
package landing

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

const maxMessageBytes = 64 << 10

// Options is what a Queue works with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Cleaner    *cleanup.Cleaner
	Checks     *check.Runner
	Tracker    *proc.Tracker
	Settings   func() (settings.Settings, error)
	// Dir holds the scratch worktrees, and nothing else.
	Dir string
}

// Queue lands agents. Those that share a repository go one at a time, in order.
type Queue struct {
	opts Options
	wake chan struct{}

	// mu is held while a landing joins the queue, starts, or is cancelled before it has.
	mu      sync.Mutex
	running map[string]*worker
}

// New returns a queue, which moves only during Watch.
func New(opts Options) *Queue {
	return &Queue{opts: opts, wake: make(chan struct{}, 1), running: map[string]*worker{}}
}

// Land adds agents to the queue, and returns their landings. One that is there already keeps its place.
// One that cannot land gets a landing that is refused, and holds up no other.
func (q *Queue) Land(ctx context.Context, request api.Land) (list api.LandingList, err error) {
	current, err := q.opts.Settings()
	if err != nil {
		return list, err
	}
	request.Method = cmp.Or(request.Method, api.LandMethod(current.LandMethod))
	request.Message = strings.TrimSpace(request.Message)
	agents, err := q.admit(ctx, request)
	if err != nil {
		return list, err
	}
	// Read first, so that whoever follows the log from here misses nothing.
	if list.Cursor, err = store.Get(ctx, q.opts.Store, (*store.Tx).Cursor); err != nil {
		return list, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.nudge()
	for _, a := range agents {
		rec, err := q.join(context.WithoutCancel(ctx), a, request)
		if err != nil {
			return list, err
		}
		list.Landings = append(list.Landings, rec.Landing)
	}
	return list, nil
}

// admit finds what is wrong with a request as a whole, before any of it is queued.
func (q *Queue) admit(ctx context.Context, request api.Land) (agents []api.Agent, err error) {
	for _, id := range request.Agents {
		state, err := q.opts.Agents.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(agents, func(a api.Agent) bool { return a.ID == state.Agent.ID }) {
			agents = append(agents, state.Agent)
		}
	}
	switch {
	case len(request.Message) > maxMessageBytes || strings.ContainsRune(request.Message, 0):
		return nil, api.Errorf(api.CodeInvalid, "A commit message must be plain text of at most 64 KiB.")
	case request.Message != "" && len(agents) > 1:
		return nil, api.Errorf(api.CodeInvalid, "A message describes one agent's work. Land the agents one at a time, or leave it out to use their titles.")
	}
	for _, a := range agents {
		if _, err := workspace.Trusted(ctx, q.opts.Store, a.Workspace); err != nil {
			return nil, err
		}
		if _, err := q.opts.Checks.Configured(ctx, a); api.HasCode(err, api.CodeUntrusted) && obstacle(a) == nil {
			return nil, err
		}
	}
	return agents, nil
}

func (q *Queue) join(ctx context.Context, a api.Agent, request api.Land) (*record, error) {
	if earlier, err := q.latestOf(ctx, a.ID); err != nil || earlier != nil && earlier.State.Pending() {
		return earlier, err
	}
	rec := &record{Turns: a.Turns, Archived: a.Archived, Landing: api.Landing{
		ID: api.NewID(), Agent: a.ID, Title: a.Title, Method: request.Method, Message: request.Message, SkipHooks: request.SkipHooks,
		State: api.LandingQueued, Detail: "Waiting to land", Roots: []api.LandingRoot{}, CreatedAt: time.Now().UTC(),
	}}
	for i, c := range a.Checkouts {
		if !c.NotIsolated && worktree.First(a.Checkouts, i) == i {
			rec.Roots = append(rec.Roots, api.LandingRoot{Root: c.Root, Branch: c.BaseBranch})
			if main, err := git.Open(ctx, c.Root); err == nil { // one that is gone is refused when its turn comes
				rec.Repositories = append(rec.Repositories, main.CommonDir)
			}
		}
	}
	if err := obstacle(a); err != nil {
		rec.refuse(err)
	}
	return rec, q.save(ctx, rec)
}

// obstacle says why an agent cannot land, as far as that shows without git.
func obstacle(a api.Agent) error {
	refuse := func(why string) error { return api.Errorf(api.CodeRefused, "%s", why) }
	switch {
	case a.Parent != nil:
		return refuse("This is a subagent, so its work goes to its parent. Merge it there, and land the parent.")
	case a.Promotion != nil:
		return refuse("This agent is promoted, so its branch is in your main checkout. Demote it, and then land it.")
	case !a.OwnsWorktrees():
		return refuse("This agent works in your main checkout, so it has no branch of its own to land. Commit its changes there, or move it to a worktree.")
	case a.Discarded != nil && !a.Discarded.Automatic:
		return refuse("This agent's worktree is discarded. Restore it, and then land it.")
	case a.Moving != nil:
		return refuse("This agent is moving to " + a.Moving.To + ". Land it once it has arrived.")
	case a.InTurn() && !agent.Unmasked(a).InTurn():
		return refuse("A message is waiting to reach this agent on " + a.Host + ". Wait for its turn or remove the message, and then land it.")
	case a.InTurn():
		return refuse("This agent is in the middle of a turn. Wait for it or stop it, and then land it.")
	case a.Pause != nil:
		return refuse("This agent is paused, with work still to do. Continue it or stop it, and then land it.")
	case slices.ContainsFunc(a.Outstanding, func(work api.Outstanding) bool { return !work.Stopped }):
		return refuse("Work under this agent is unfinished. Wait for its subagents and its plan, or stop them, and then land it.")
	}
	return nil
}

// Cancel takes a landing out of the queue, and returns once nothing of it runs. It is too late once the base branch has moved.
func (q *Queue) Cancel(ctx context.Context, id string) (api.Landing, error) {
	rec, running, err := q.cancelWaiting(ctx, id)
	if err != nil {
		return api.Landing{}, err
	}
	if running != nil {
		running.cancel(errCancelled)
		select {
		case <-running.done:
		case <-ctx.Done():
			return api.Landing{}, ctx.Err()
		}
	}
	now, err := q.Get(ctx, rec.ID)
	switch {
	case err != nil || now.State == api.LandingCancelled:
		return now, err
	case now.State.Pending():
		return now, api.Errorf(api.CodeUnavailable, "The landing could not be taken out of the queue. Restart Spinney, and try again.")
	case now.State == api.LandingLanded && now.Operation != nil:
		return now, api.Errorf(api.CodeRefused, "The agent has already landed. Take it back with Undo, or `spinney undo %s`.", now.Operation.ID)
	}
	return now, api.Errorf(api.CodeRefused, "This landing has already left the queue, so there is nothing to cancel.")
}

func (q *Queue) cancelWaiting(ctx context.Context, id string) (*record, *worker, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	rec, err := q.find(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if running := q.running[rec.ID]; running != nil || !rec.State.Pending() {
		return rec, running, nil
	}
	defer q.nudge()
	if !q.recognise(ctx, rec) {
		rec.cancel()
	}
	return rec, nil, q.save(ctx, rec)
}

// Dismiss takes the mark of a landing that has ended off its agent.
func (q *Queue) Dismiss(ctx context.Context, id string) (api.Landing, error) {
	landing, err := q.Get(ctx, id)
	if err != nil {
		return landing, err
	}
	if landing.State.Pending() {
		return landing, api.Errorf(api.CodeRefused, "This landing is still in the queue. Cancel it, or wait for it to end.")
	}
	_, err = q.opts.Agents.Amend(ctx, landing.Agent, func(a *api.Agent) error {
		if a.Landing != nil && a.Landing.ID == landing.ID {
			a.Landing = nil
		}
		return nil
	})
	return landing, err
}
