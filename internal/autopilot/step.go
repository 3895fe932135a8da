package autopilot

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

const (
	// atOnce is the wait after a step that did something.
	atOnce = time.Nanosecond
	// maxTries bounds the tries at a fault that may or may not pass. Those that do pass are waited out for ever.
	maxTries = 4
	// longestRetryPolls bounds the wait between tries, unless the forge names a time.
	longestRetryPolls = 10
	maxDetailRunes    = 400
)

// errOvertaken means that the agent changed under a step, which did nothing.
var errOvertaken = errors.New("the agent changed meanwhile")

// flight is one step for one agent.
type flight struct {
	*Pilot
	*memory
	situation
	// shown is what the agent is to say of its autopilot, and stored the record as it was last read or written.
	shown  api.Autopilot
	stored string
	// resolve is the prompt for the situation's conflicts.
	resolve string
}

// step does the next thing for an agent, and says when to look again even if nothing changes.
func (p *Pilot) step(ctx context.Context, s *seat, heard bool) time.Duration {
	f, err := p.load(ctx, s)
	switch {
	case ctx.Err() != nil:
		return 0
	case err != nil:
		slog.Error("cannot read an agent for autopilot", "agent", s.id, "error", err)
		return p.pollTime()
	case !f.agent.Autopilot.On() || f.agent.Moving != nil:
		s.memory = memory{}
		return 0
	case agent.IsRemote(f.agent):
		return f.tend(ctx, heard)
	case !agent.RunsHere(f.agent):
		return 0
	}
	wait, err := f.fly(ctx)
	switch {
	case err == nil, ctx.Err() != nil:
		return wait
	case errors.Is(err, errOvertaken):
		return atOnce
	}
	if wait, err = f.meet(ctx, api.AsError(err)); err != nil && !errors.Is(err, errOvertaken) {
		slog.Error("cannot record a fault of autopilot", "agent", s.id, "error", err)
		return p.pollTime()
	}
	return wait
}

func (p *Pilot) load(ctx context.Context, s *seat) (*flight, error) {
	f := &flight{Pilot: p, memory: &s.memory, situation: situation{rates: p.settings().Unpriced, poll: p.pollTime(), now: time.Now().UTC()}}
	return f, p.opts.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if f.agent, err = tx.Agent(s.id); err != nil || !f.agent.Autopilot.On() {
			return err
		}
		f.shown = *f.agent.Autopilot
		f.rec, f.stored, err = readRecord(ctx, tx, s.id)
		return err
	})
}

func (f *flight) fly(ctx context.Context) (time.Duration, error) {
	if !f.rec.StartedAt.Equal(f.shown.StartedAt) {
		f.rec.begin(f.agent)
	}
	d, decided := decideForAgent(f.situation)
	if left := time.Until(f.retryAt); !decided && left > 0 {
		return left, nil
	}
	if !decided {
		if err := f.read(ctx); err != nil {
			return 0, err
		}
		d = decide(f.situation)
	}
	wait, err := f.act(ctx, d)
	if err == nil && !decided {
		f.fault, f.faults = nil, 0
	}
	return wait, err
}

func (f *flight) read(ctx context.Context) (err error) {
	if _, err := workspace.Trusted(ctx, f.opts.Store, f.agent.Workspace); err != nil {
		return err
	}
	if f.writers == nil { // the first time since a start, a move or a restart
		if err := f.opts.Pulls.Ready(ctx, f.agent); err != nil {
			return err
		}
		f.writers = writers{}
	}
	if f.roots, err = f.readRoots(ctx, f.agent, f.rec, f.writers); err != nil {
		return err
	}
	f.now = time.Now().UTC()
	for _, r := range f.open() {
		f.rec.Opening = false
		f.rec.change(keyOf(r.pr), func(p *progress) { p.observe(r, f.now) })
	}
	unpushed := func(r root) bool { return r.lags() && f.progressOf(r).Pushed != r.head }
	if f.rec.Commit || f.rec.Round != nil || slices.ContainsFunc(f.open(), unpushed) {
		f.conflicts, f.resolve, err = findConflicts(ctx, f.agent, f.roots)
	}
	return err
}

// passes reports whether a fault goes away by itself.
func passes(err error) bool {
	return err != nil && slices.Contains([]api.Code{api.CodeForgeRateLimit, api.CodeForgeUnreachable, api.CodeBusy, api.CodeUnavailable, api.CodeBadSettings}, api.AsError(err).Code)
}

// mayPass holds the faults that a race or a forge's bad moment can cause.
var mayPass = []api.Code{api.CodePushRejected, api.CodeForgeFailed, api.CodeGitFailed, api.CodeChangedMeanwhile, api.CodeInterrupted, api.CodeInternal}

// meet waits a fault out, or stops for it.
func (f *flight) meet(ctx context.Context, fault *api.Error) (time.Duration, error) {
	if f.fault != nil && f.fault.Code != fault.Code && passes(f.fault) {
		f.faults = 0
	}
	f.fault, f.faults = fault, f.faults+1
	if !passes(fault) && (f.faults >= maxTries || !slices.Contains(mayPass, fault.Code)) {
		return f.act(ctx, giveUp(fault))
	}
	f.retryAt = time.Now().Add(f.backOff())
	if fault.RetryAt != nil && fault.RetryAt.After(time.Now()) {
		f.retryAt = *fault.RetryAt
	}
	if f.shown.Error = fault; f.shown.State != api.AutopilotReady {
		f.shown.State, f.shown.Detail = api.AutopilotWatching, "Waiting to try again."
	}
	return max(time.Until(f.retryAt), atOnce), f.save(ctx)
}

func (f *flight) backOff() time.Duration {
	return f.poll * time.Duration(min(1<<min(f.faults-1, longestRetryPolls), longestRetryPolls))
}

func (f *flight) show(ctx context.Context, state api.AutopilotState, detail string) error {
	f.shown.State, f.shown.Detail, f.shown.Error = state, api.OneLine(detail, maxDetailRunes), nil
	return f.save(ctx)
}

// save stores the record together with what the agent shows of it. It writes nothing if neither has changed.
func (f *flight) save(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	f.shown.Rounds, f.shown.Spent = f.rec.Rounds, f.rec.Spent
	doc, shown := f.rec.text(), f.shown
	if doc == f.stored && reflect.DeepEqual(&shown, f.agent.Autopilot) {
		return nil
	}
	_, err := f.opts.Agents.Amend(ctx, f.agent.ID, func(a *api.Agent) error {
		if a.Epoch != f.agent.Epoch || a.Host != f.agent.Host || !a.Autopilot.On() {
			return errOvertaken
		}
		if a.Autopilot.State != shown.State && !shown.Working() && (shown.On() || shown.Error != nil) { // it is the user's move
			a.Settled, a.Unread = false, true
		}
		a.Autopilot = &shown
		return nil
	}, func(tx *store.Tx) error { return putRecord(ctx, tx, f.agent.ID, doc) })
	if err == nil {
		f.stored, f.agent.Autopilot = doc, &shown
	}
	return err
}
