package agent

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// OnStop has fn called for each agent that is stopped, once it shows so and before its subagents are. Call it before Recover.
func (m *Manager) OnStop(fn func(context.Context, api.Agent) error) { m.onStop = append(m.onStop, fn) }

// OnContinue has fn called for each agent that is continued, before its subagents are, to take up what OnStop ended. Call it before Recover.
func (m *Manager) OnContinue(fn func(context.Context, api.Agent) (resumed bool, err error)) {
	m.onContinue = append(m.onContinue, fn)
}

// Stop ends the running turn, if any, and the harness with all that it started, of an agent and all its subagents.
// It returns once they have ended. It lifts a pause, and queued messages stay. An agent that
// is moving, or whose host cannot be reached, is stopped as soon as it can be.
func (m *Manager) Stop(ctx context.Context, id string) (api.AgentState, error) {
	r, err := m.runner(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	if err := m.stopTree(context.WithoutCancel(ctx), r, false); err != nil { // half a tree is never left running
		return api.AgentState{}, err
	}
	return m.Get(ctx, r.id)
}

func (m *Manager) stopTree(ctx context.Context, r *runner, withParent bool) error {
	if deferred, err := m.stopElsewhere(ctx, r, withParent); deferred || err != nil {
		return err
	}
	defer m.barBirths(r)()
	err := m.stopOne(ctx, r)
	m.awaitBirths(r.id, errStoppedAbove)
	state, readErr := m.Get(ctx, r.id)
	if readErr != nil {
		return readErr
	}
	for _, stop := range m.onStop {
		err = errors.Join(err, stop(ctx, state.Agent))
	}
	return errors.Join(err, m.eachChild(ctx, r.id, func(child api.Agent) error {
		below, err := m.runner(ctx, child.ID)
		if err != nil {
			return err
		}
		return m.stopTree(ctx, below, true)
	}))
}

// barBirths keeps new work from beginning under an agent until lift is called.
func (m *Manager) barBirths(r *runner) (lift func()) {
	count := func(by int) {
		m.kin.Lock()
		if m.stopping[r.id] += by; m.stopping[r.id] == 0 {
			delete(m.stopping, r.id)
		}
		m.kin.Unlock()
		_ = r.call(func() error { r.stops += by; return nil }) // fails only in a shutdown
	}
	count(1)
	return func() { count(-1) }
}

func (m *Manager) stopOne(ctx context.Context, r *runner) error {
	r.stopTurn(errStoppedByUser)
	var ending sync.WaitGroup
	defer ending.Wait()
	_, err := m.call(ctx, r.id, func(r *runner) error {
		if r.turn == nil {
			r.endSession(&ending)
		}
		if r.agent.IsBound() && RunsHere(r.agent) {
			return r.request(func() error { return r.giveUpHeldTurn(nil) })
		}
		if r.agent.Pause == nil && !r.agent.Overseeing {
			return nil
		}
		return r.request(func() error {
			r.stopOverseeing()
			r.callOff()
			return nil
		})
	})
	return err
}

// eachChild runs fn for all of an agent's subagents at once, since each may have to wait for its harness.
func (m *Manager) eachChild(ctx context.Context, id string, fn func(api.Agent) error) error {
	children, err := m.Children(ctx, id)
	failures := make([]error, len(children))
	var all sync.WaitGroup
	for i, child := range children {
		all.Go(func() { failures[i] = fn(child) })
	}
	all.Wait()
	return errors.Join(append(failures, err)...)
}

// Pause ends the turns of an agent and all its subagents after their running tool calls, and returns once they have. Continue carries on.
func (m *Manager) Pause(ctx context.Context, id string) (api.AgentState, error) {
	state, err := m.pauseOne(ctx, id)
	if err != nil && !api.HasCode(err, api.CodeRefused) {
		return state, err
	}
	idle := err
	if state, err = m.Get(ctx, id); err != nil {
		return state, err
	}
	m.awaitBirths(state.Agent.ID, nil)
	var paused sync.Once
	err = m.eachChild(ctx, state.Agent.ID, func(child api.Agent) error {
		_, err := m.Pause(ctx, child.ID)
		if api.HasCode(err, api.CodeRefused) {
			return nil
		}
		paused.Do(func() { idle = nil })
		return err
	})
	if err = errors.Join(err, idle); err != nil {
		return api.AgentState{}, err
	}
	return m.Get(ctx, id)
}

// bornPaused holds a plan's step that was just starting when an agent above it was paused.
func (r *runner) bornPaused() bool {
	if !r.agent.IsStep() || r.agent.Turns > 1 {
		return false
	}
	above, _ := r.ancestors() // if they cannot be read, neither can its turn be saved
	return slices.ContainsFunc(above, func(a api.Agent) bool { return a.Pause != nil && a.Pause.Reason == api.PauseUser })
}

// Continue carries on after a turn that was paused, interrupted, failed or was stopped, and so do the subagents that were held with it.
func (m *Manager) Continue(ctx context.Context, id string) (api.AgentState, error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return state, err
	}
	if IsRemote(state.Agent) {
		return m.continueThere(ctx, state.Agent)
	}
	if state.Agent.Pause != nil && len(state.Agent.Outstanding) > 0 {
		// Its subagents go first, or it would show for a moment as needing the user to continue them.
		if _, err := m.continueUnder(ctx, state.Agent); err != nil {
			return api.AgentState{}, err
		}
		return m.continueOne(ctx, id)
	}
	_, idle := m.continueOne(ctx, id)
	if idle != nil && !errors.Is(idle, errNothingToContinue) && !errors.Is(idle, errInTurn) {
		return api.AgentState{}, idle
	}
	resumed, err := m.continueUnder(ctx, state.Agent)
	if err != nil {
		return api.AgentState{}, err
	}
	return m.call(ctx, id, func(r *runner) error {
		a := &r.agent
		// It had finished its own turn, and was stopped for the work under it.
		waited := errors.Is(idle, errNothingToContinue) && a.Status == api.StatusStopped && a.Pause == nil && !a.Overseeing
		switch {
		case waited && slices.ContainsFunc(a.Outstanding, moving):
			return r.request(func() error { r.showOutstanding(); return nil })
		case resumed:
			return nil
		case waited && a.SubagentUsage != nil && len(a.Outstanding) == 0:
			return r.request(func() error { a.Status = api.StatusDone; return nil })
		default:
			return idle
		}
	})
}

func (m *Manager) continueUnder(ctx context.Context, agent api.Agent) (resumed bool, err error) {
	for _, resume := range m.onContinue {
		again, failed := resume(ctx, agent)
		resumed, err = resumed || again, errors.Join(err, failed)
	}
	again, failed := m.continueChildren(ctx, agent.ID, wasCutShort)
	if again && failed == nil {
		_, failed = m.call(ctx, agent.ID, func(r *runner) error { return r.request(r.noteSubagentsResumed) })
	}
	return resumed || again, errors.Join(err, failed)
}

// wasCutShort picks the subagents that continue with their parent. A plan takes up its own steps.
func wasCutShort(child api.Agent) bool {
	return !child.IsStep() && (child.Subagent.StoppedWithParent || child.Status == api.StatusInterrupted)
}

// noteSubagentsResumed does not wait for the event log to be followed, or whoever continued the agent would find it still needing them.
func (r *runner) noteSubagentsResumed() error {
	children, err := r.m.Children(r.background, r.id)
	held := func(a api.Agent) bool {
		return !a.IsStep() && !a.Archived && (a.Pause != nil || a.Status == api.StatusNeedsYou || a.Status == api.StatusInterrupted)
	}
	stale := func(work api.Outstanding) bool { return work.Source == api.OutstandingSubagents && work.NeedsYou }
	if err == nil && slices.ContainsFunc(r.agent.Outstanding, stale) && !slices.ContainsFunc(children, held) {
		SetOutstanding(&r.agent, api.Outstanding{Source: api.OutstandingSubagents, Summary: "Waiting for its subagents"})
	}
	return err
}

// continueChildren continues, oldest first, the subagents that are paused, and any others that also picks. One that
// is refused, as by its own budget, shows why.
func (m *Manager) continueChildren(ctx context.Context, id string, also func(api.Agent) bool) (resumed bool, err error) {
	children, err := m.Children(ctx, id)
	for _, child := range children {
		held := child.Pause != nil && child.Pause.ResumeAt == nil && !atLimit(child.Pause)
		if child.Archived || hasLeft(child) {
			continue
		}
		if child.Discarded != nil || (!held && !also(child)) {
			below, failed := m.continueChildren(ctx, child.ID, also)
			resumed, err = resumed || below, errors.Join(err, failed)
			continue
		}
		_, failed := m.Continue(ctx, child.ID)
		if resumed = resumed || failed == nil; !api.HasCode(failed, api.CodeRefused) && !api.HasCode(failed, api.CodeOverBudget) {
			err = errors.Join(err, failed)
		}
	}
	return resumed, err
}

// archiveUnder archives an agent's subagents with it, or brings back those that were.
func (m *Manager) archiveUnder(ctx context.Context, id string, archived bool) error {
	return m.eachChild(ctx, id, func(child api.Agent) error {
		if child.Archived == archived || hasLeft(child) || (!archived && !child.Subagent.ArchivedWithParent) {
			return nil
		}
		_, err := m.update(ctx, child.ID, api.UpdateAgent{Archived: &archived}, true)
		return err
	})
}
