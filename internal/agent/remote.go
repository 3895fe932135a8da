package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// An agent on another host has a runner here too. That keeps the fields that are the user's, and its outbox, and runs nothing.

// Hosts reaches the daemons that run remote agents. Each call connects if it must.
type Hosts interface {
	// Call makes a request after all that is in the agent's outbox, and returns once what it changed shows here.
	Call(ctx context.Context, agent api.Agent, method, path string, body, answer any) error
	// Flush returns once the agent's outbox has been delivered.
	Flush(ctx context.Context, agent api.Agent) error
	// Download opens the answer to a GET.
	Download(ctx context.Context, agent api.Agent, path string) (io.ReadCloser, error)
}

// Reach sets the way to other hosts. Call it before Recover.
func (m *Manager) Reach(hosts Hosts) { m.hosts = hosts }

func isLocal(agent api.Agent) bool { return cmp.Or(agent.Host, api.HostLocal) == api.HostLocal }

// RunsHere reports whether this daemon owns the agent, and is not moving it.
func RunsHere(agent api.Agent) bool { return isLocal(agent) && agent.Moving == nil }

// IsRemote reports whether another host runs the agent for this daemon.
func IsRemote(agent api.Agent) bool {
	return !isLocal(agent) && agent.Remote != nil && agent.Host != api.HostHome
}

// hasLeft reports whether the agent is only the record that a host keeps of one that it has let go, or has yet to take.
func hasLeft(agent api.Agent) bool { return !isLocal(agent) && !IsRemote(agent) }

// SameSite reports whether one daemon owns both agents.
func SameSite(a, b api.Agent) bool {
	pod := func(agent api.Agent) string { return cmp.Or(agent.Remote, &api.Remote{}).Pod }
	return a.Host == b.Host && pod(a) == pod(b)
}

// IsID reports whether text has the form of an ID that a daemon makes, and so is safe in a path.
func IsID(text string) bool {
	return len(text) == len(api.NewID()) && strings.Trim(text, "0123456789abcdefghjkmnpqrstvwxyz") == ""
}

func hasCopies(agent api.Agent) bool {
	return !slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Copy == "" && !c.NotIsolated })
}

func errMoving(agent api.Agent) error {
	return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Try again once it has arrived.", agent.Title, agent.Moving.To)
}

func errElsewhere(agent api.Agent) error {
	if hasLeft(agent) {
		return api.Errorf(api.CodeBusy, "The agent %q is not on this machine now. Use the Spinney that sent it here.", agent.Title)
	}
	return api.Errorf(api.CodeRefused, "The agent %q is on %s, and this can be done only on this machine. Bring it here with `spinney move %s --to local`.", agent.Title, agent.Host, agent.ID)
}

func requireRunsHere(agent api.Agent) error {
	switch {
	case agent.Moving != nil:
		return errMoving(agent)
	case !isLocal(agent):
		return errElsewhere(agent)
	default:
		return nil
	}
}

// there makes a request of a remote agent's own daemon, at a path under the agent's. For any other agent it does nothing.
func (m *Manager) there(ctx context.Context, id, method, path string, body any) (state api.AgentState, remote bool, err error) {
	return m.askThere(ctx, id, method, path, body, nil)
}

func (m *Manager) askThere(ctx context.Context, id, method, path string, body, answer any) (state api.AgentState, remote bool, err error) {
	if state, err = m.Get(ctx, id); err != nil || !IsRemote(state.Agent) {
		return state, false, nil // the caller finds the error again
	}
	agent := state.Agent
	if agent.Moving != nil && method != http.MethodGet {
		return api.AgentState{}, true, errMoving(agent)
	}
	if err := m.hosts.Call(ctx, agent, method, "/v1/agents/"+agent.ID+path, body, answer); err != nil {
		return api.AgentState{}, true, recognise(err)
	}
	state, err = m.Get(context.WithoutCancel(ctx), agent.ID)
	return state, true, err
}

// recognise gives back their identity to the refusals that callers tell apart.
func recognise(err error) error {
	for _, known := range []*api.Error{errInTurn, errNothingToContinue} {
		if err.Error() == known.Message {
			return known
		}
	}
	return err
}

// withItsOwn returns an agent with the descendants that share its daemon all the way up, and then the children of those that do not.
func (m *Manager) withItsOwn(ctx context.Context, id string) (own, apart []api.Agent, err error) {
	top, err := m.Get(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	under, err := m.Descendants(ctx, top.Agent.ID)
	own = []api.Agent{top.Agent}
	for _, agent := range under {
		switch {
		case !slices.ContainsFunc(own, func(above api.Agent) bool { return above.ID == *agent.Parent }):
		case SameSite(agent, top.Agent):
			own = append(own, agent)
		default:
			apart = append(apart, agent)
		}
	}
	return own, apart, err
}

// stopElsewhere leaves the stop in the outbox of an agent that cannot be stopped here and now.
func (m *Manager) stopElsewhere(ctx context.Context, r *runner, withParent bool) (deferred bool, err error) {
	own, apart, err := m.withItsOwn(ctx, r.id)
	if err != nil {
		return false, err
	}
	unfinished := func(a api.Agent) bool {
		return underWay(a) || a.Pause != nil || a.Overseeing || a.IsBound() || a.Autopilot.On()
	}
	connected := IsRemote(own[0]) && own[0].Remote.Link == api.LinkConnected
	err = r.call(func() error {
		switch deferred = !RunsHere(r.agent) && r.turn == nil; {
		case !deferred && withParent && (underWay(r.agent) || r.agent.Pause != nil):
			mark(&r.agent, func(s *api.Subagent) { s.StoppedWithParent = true })
		case deferred && !hasLeft(r.agent) && (connected || slices.ContainsFunc(own, unfinished)):
			return r.request(func() error { r.queueDelivery(Delivery{Stop: &Stop{WithParent: withParent}}); return nil })
		}
		return nil
	})
	if !deferred || err != nil {
		return deferred, err
	}
	if connected && own[0].Moving == nil {
		_ = m.hosts.Flush(ctx, own[0]) // if it fails, the stop waits in the outbox
	}
	for _, child := range apart {
		below, failed := m.runner(ctx, child.ID)
		if failed == nil {
			failed = m.stopTree(ctx, below, true)
		}
		err = errors.Join(err, failed)
	}
	return true, err
}

// StopNow is Stop for the user's own request, which says so if the agent's host has yet to hear of it.
func (m *Manager) StopNow(ctx context.Context, id string) (api.AgentState, error) {
	state, err := m.Stop(ctx, id)
	if err != nil || !IsRemote(state.Agent) || state.Agent.Moving != nil {
		return state, err
	}
	waiting, err := m.outboxOf(ctx, state.Agent.ID)
	if err != nil || !slices.ContainsFunc(waiting, func(e entry) bool { return e.Stop != nil }) {
		return state, err
	}
	if err := m.hosts.Flush(ctx, state.Agent); err != nil {
		failure := *api.AsError(err)
		failure.Message = "The agent has not stopped yet, and will as soon as " + state.Agent.Host + " is reached. " + failure.Message
		return api.AgentState{}, &failure
	}
	return m.Get(ctx, id)
}

// pauseThere does not connect, or wake a pod, for an agent that is at rest.
func (m *Manager) pauseThere(ctx context.Context, id string) (state api.AgentState, remote bool, err error) {
	if state, err = m.Get(ctx, id); err != nil || isLocal(state.Agent) {
		return state, false, nil
	}
	switch agent := state.Agent; {
	case hasLeft(agent), agent.Pause == nil && !underWay(agent):
		return api.AgentState{}, true, errNothingToPause
	case agent.Pause != nil && agent.Status != api.StatusWaiting:
		return state, true, nil
	default:
		return m.there(ctx, id, http.MethodPost, "/pause", nil)
	}
}

// continueThere leaves to the agent's daemon the subagents that it has, and continues the others.
func (m *Manager) continueThere(ctx context.Context, agent api.Agent) (api.AgentState, error) {
	id := agent.ID
	ask := func() error { _, err := m.continueOne(ctx, id); return err }
	var idle error
	if plan := agent.Plan; plan != nil && (plan.State == api.PlanStopped || plan.State == api.PlanFailed) { // which runs again
		idle = m.PutToWorkThere(ctx, agent, ask)
	} else {
		idle = ask()
	}
	if idle != nil && !errors.Is(idle, errNothingToContinue) && !errors.Is(idle, errInTurn) {
		return api.AgentState{}, idle
	}
	resumed, err := m.continueChildren(ctx, id, wasCutShort)
	if err != nil || (idle != nil && !resumed) {
		return api.AgentState{}, cmp.Or(err, idle)
	}
	return m.Get(ctx, id)
}

// isStuck reports whether an agent's move is decided, and waits for a host that may be gone for good. It can then be archived.
func (m *Manager) isStuck(ctx context.Context, agent api.Agent) bool {
	above, _ := m.Ancestors(ctx, agent.ID) // the request that follows finds the error again
	return IsRemote(agent) && slices.ContainsFunc(append(above, agent), func(a api.Agent) bool {
		return a.Moving != nil && a.Moving.ID == agent.Moving.ID && a.Moving.Committed && a.MoveError != nil
	})
}

// changesWork reports whether an update is to more than the agent's place in the inbox.
func changesWork(update api.UpdateAgent) bool {
	return update.Model != nil || update.Harness != nil || update.Mode != nil || update.Budget != nil || update.Permissions != nil
}

// updateThere makes the part of an update that is for a remote agent's own daemon, and returns the rest.
func (m *Manager) updateThere(ctx context.Context, id string, update api.UpdateAgent) (rest api.UpdateAgent, err error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return rest, err
	}
	agent := state.Agent
	if agent.Moving != nil && update.Archived != nil && *update.Archived && !m.isStuck(ctx, agent) { // before it is stopped for that
		return rest, errMoving(agent)
	}
	if !IsRemote(agent) || !changesWork(update) {
		return update, nil
	}
	theirs := api.UpdateAgent{Model: update.Model, Harness: update.Harness, Mode: update.Mode, Budget: update.Budget, Permissions: update.Permissions}
	update.Model, update.Harness, update.Mode, update.Budget, update.Permissions = nil, nil, nil, nil, nil
	ask := func() error {
		_, _, err := m.there(ctx, agent.ID, http.MethodPatch, "", theirs)
		if name := theirs.Harness; err == nil && name != nil && m.opts.Harnesses.InTerminal(*name) { // which its host's word is not taken for
			_, err = m.Amend(context.WithoutCancel(ctx), agent.ID, func(a *api.Agent) error { a.Harness, a.Terminal = *name, true; return nil })
		}
		return err
	}
	if theirs.Permissions == nil && theirs.Budget == nil && theirs.Mode == nil {
		return update, ask()
	}
	return update, m.grantThere(ctx, agent, theirs, ask)
}
