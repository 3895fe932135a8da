package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	// toolPatience is how long a pause waits for the tool calls that are running.
	toolPatience = 30 * time.Second
	// endPatience lets a turn finish when the report that used up its budget was its last.
	endPatience = time.Second
)

// pause is why an agent is held between turns. As a turn's cause of cancellation, it holds the agent afterwards.
type pause struct {
	reason api.PauseReason
	why    *api.Error // nil when the user asked
	// owner is the agent above whose budget is used up.
	owner string
}

func (p *pause) Error() string { return "paused: " + string(p.reason) }

func (p *pause) forBudget() bool {
	return p.reason == api.PauseBudget || p.reason == api.PauseDailyBudget
}

var (
	pausedByUser         = &pause{reason: api.PauseUser}
	pausedUntilContinued = &pause{reason: api.PauseBudget, why: api.Errorf(api.CodeOverBudget, "The agent paused at its budget, which has since been raised.")}
)

var errNothingToPause = api.Errorf(api.CodeRefused, "The agent is not in a turn, so there is nothing to pause.")

// pauseOne is Pause without the subagents.
func (m *Manager) pauseOne(ctx context.Context, id string) (api.AgentState, error) {
	if state, remote, err := m.pauseThere(ctx, id); remote {
		return state, err
	}
	var ended <-chan struct{}
	state, err := m.call(ctx, id, func(r *runner) error {
		switch held := r.agent.Pause; {
		case r.turn != nil:
			ended = r.turn.ended
			r.pauseTurn(pausedByUser)
			return nil
		case r.agent.Moving != nil && (underWay(r.agent) || (held != nil && held.ResumeAt != nil)):
			return errMoving(r.agent)
		case overseeing(r.agent):
			return r.request(func() error { r.hold(pausedByUser); return nil })
		case held == nil:
			return errNothingToPause
		case held.ResumeAt == nil:
			return nil
		case atLimit(held): // which Continue all must still heed
			return r.request(func() error { r.callOff(); return nil })
		default:
			return r.request(func() error { r.hold(pausedByUser); return nil })
		}
	})
	if err != nil || ended == nil {
		return state, err
	}
	<-ended
	return m.Get(ctx, id)
}

// PauseAll pauses every agent that is in a turn, oversees work or is set to resume.
func (m *Manager) PauseAll(ctx context.Context) (api.AgentsChanged, error) {
	changed := api.AgentsChanged{Agents: []api.Agent{}}
	// Those that oversee go first, so that no step starts after the others have been listed.
	overseers, err := store.Get(ctx, m.opts.Store, (*store.Tx).OverseeingAgents)
	if err != nil {
		return changed, err
	}
	m.pauseEach(ctx, overseers, &changed)
	agents, err := store.Get(ctx, m.opts.Store, pausable)
	if err != nil {
		return api.AgentsChanged{}, err
	}
	m.pauseEach(ctx, agents, &changed)
	// A turn may have ended, or started a subagent, while it was being paused.
	for _, agent := range agents {
		under, failed := m.Descendants(ctx, agent.ID)
		m.pauseEach(ctx, slices.DeleteFunc(under, func(a api.Agent) bool { return !underWay(a) }), &changed)
		err = errors.Join(err, failed)
	}
	return changed, err
}

// pausable reads its lists at one moment, since the end of a turn moves an agent from one to another.
func pausable(tx *store.Tx) ([]api.Agent, error) {
	working, workingErr := tx.AgentsInTurn()
	overseers, overseersErr := tx.OverseeingAgents()
	unfinished, err := tx.UnfinishedAgents()
	resuming := slices.DeleteFunc(unfinished, func(a api.Agent) bool { return a.Status != api.StatusWaiting })
	return slices.Concat(working, overseers, resuming), errors.Join(workingErr, overseersErr, err)
}

func (m *Manager) pauseEach(ctx context.Context, agents []api.Agent, changed *api.AgentsChanged) {
	outcomes := make([]changeOutcome, len(agents))
	var all sync.WaitGroup
	for i, agent := range agents { // at once, since each may wait for a tool call
		all.Go(func() {
			outcomes[i].state, outcomes[i].err = m.pauseOne(ctx, agent.ID)
			m.awaitBirths(agent.ID, nil)
		})
	}
	all.Wait()
	for i, outcome := range outcomes {
		// One that finished meanwhile is neither paused nor refused.
		if outcome.state.Agent.Pause != nil || (outcome.err != nil && !api.HasCode(outcome.err, api.CodeRefused)) {
			outcome.addTo(changed, agents[i])
		}
	}
}

// ContinueAll continues, oldest first, each agent that is paused or was interrupted, unless its work was set aside.
func (m *Manager) ContinueAll(ctx context.Context) (api.AgentsChanged, error) {
	agents, err := store.Get(ctx, m.opts.Store, (*store.Tx).UnfinishedAgents)
	changed := api.AgentsChanged{Agents: []api.Agent{}}
	// As in Continue, one that waits for subagents goes after them.
	slices.SortStableFunc(agents, func(a, b api.Agent) int { return min(len(a.Outstanding), 1) - min(len(b.Outstanding), 1) })
	for _, agent := range agents {
		var outcome changeOutcome
		switch why := agent.Error; {
		case agent.Discarded != nil, hasLeft(agent), agent.Pause == nil && agent.Settled:
			continue
		case why != nil && why.RetryAt != nil && why.RetryAt.After(time.Now()):
			outcome.err = why
		default:
			if outcome.state, outcome.err = m.continueOne(ctx, agent.ID); errors.Is(outcome.err, errInTurn) { // its plan took it up meanwhile
				continue
			}
		}
		outcome.addTo(&changed, agent)
	}
	return changed, err
}

type changeOutcome struct {
	state api.AgentState
	err   error
}

func (o changeOutcome) addTo(changed *api.AgentsChanged, agent api.Agent) {
	if o.err == nil {
		changed.Agents = append(changed.Agents, o.state.Agent)
	} else {
		changed.Refused = append(changed.Refused, api.AgentRefusal{Agent: agent.ID, Title: agent.Title, Error: *api.AsError(o.err)})
	}
}

// pauseTurn ends the running turn at the first moment that cuts off no tool call.
func (r *runner) pauseTurn(p *pause) {
	t := r.turn
	t.pausing = p
	switch {
	case r.agent.Status != api.StatusWorking:
		t.cancel(p)
	case len(r.transcript.runningTools()) > 0:
		r.agent.Activity = "Pausing after its tool call"
		t.pauseDue = time.After(toolPatience)
	case p.forBudget():
		t.pauseDue = time.After(endPatience)
	default:
		t.cancel(p)
	}
}

// pauseIfDue follows the end of each tool call, and each new request to the user.
func (r *runner) pauseIfDue() {
	if t := r.turn; t != nil && t.pausing != nil && (r.agent.Status != api.StatusWorking || len(r.transcript.runningTools()) == 0) {
		t.cancel(t.pausing)
	}
}

func (s sink) Proceed() bool {
	r := s.r
	return r.call(func() error {
		t := r.turn
		if t == nil {
			return errStoppedByUser
		}
		r.heard()
		if t.pausing = cmp.Or(t.pausing, r.overBudget(false)); t.pausing != nil {
			t.cancel(t.pausing)
		}
		return t.ctx.Err()
	}) == nil
}

// hold shows an agent that is between turns as paused.
func (r *runner) hold(p *pause) {
	a := &r.agent
	a.Pause, a.Error, a.Activity = &api.Pause{Reason: p.reason, BudgetOf: p.owner}, p.why, ""
	switch {
	case p.reason == api.PauseUser:
		a.Status = api.StatusStopped
	case p.forBudget():
		a.Status, a.Activity, a.Unread, a.Archived = api.StatusNeedsYou, "Paused at its budget", true, false
	default:
		a.Status = api.StatusFailed
	}
}

// callOff lifts the pause. If a provider's limit holds the agent and a resume is set, it only takes that back.
func (r *runner) callOff() {
	if held := r.agent.Pause; held != nil && held.ResumeAt != nil && atLimit(held) {
		r.hold(&pause{reason: held.Reason, why: r.agent.Error})
	} else {
		r.liftPause()
	}
}

// liftPause leaves an agent as its last turn did, so that nothing but a request continues it.
func (r *runner) liftPause() {
	a := &r.agent
	if a.Pause == nil {
		return
	}
	if atLimit(a.Pause) {
		a.Status = api.StatusFailed
	} else {
		a.Status, a.Error = api.StatusStopped, nil
	}
	a.Pause, a.Activity = nil, ""
}
