package transfer

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// Options is what Spinney's own packages may add to a move.
type Options struct {
	// Site stands in for the request's To. The zero site is this machine.
	Site *host.Site
	// Automatic means that the user did not ask for it, so it is not recorded as an operation.
	Automatic bool

	undoes string
}

// Move takes an agent, with the subagents under it, to another host, and returns once it is there. If ctx ends first, the move goes on.
// The operation is nil if the move was automatic, or the agent was there already.
func (m *Mover) Move(ctx context.Context, id string, request api.Move, opts Options) (*api.Operation, error) {
	j, outcome, err := m.admit(ctx, id, request, opts)
	if err != nil || j == nil {
		return nil, err
	}
	if err := await(ctx, outcome); err != nil || opts.Automatic {
		return nil, err
	}
	op, err := m.parts.Operations.Get(context.WithoutCancel(ctx), j.Moving.ID)
	return &op, err
}

func await(ctx context.Context, outcome <-chan error) error {
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// admit marks the agent as moving, in one write with the journal. A turn that is running goes on until the other end has been tested.
func (m *Mover) admit(ctx context.Context, id string, request api.Move, opts Options) (j *journal, outcome <-chan error, err error) {
	m.admitting.Lock()
	defer m.admitting.Unlock()
	a, err := m.agent(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	to, err := m.destination(a, request, opts)
	if err != nil {
		return nil, nil, err
	}
	if to == siteOf(a) && a.Moving == nil {
		if a.MoveError != nil && !opts.Automatic {
			_, err = m.parts.Agents.Amend(ctx, a.ID, func(now *api.Agent) error { agent.ForgetFailedMove(now); return nil })
		}
		return nil, nil, err
	}
	if err := errors.Join(m.requireMovable(ctx, a), checkIncluded(a, request.Include)); err != nil {
		return nil, nil, err
	}
	if request.Permissions, err = m.permissionsAt(ctx, a, to, request.Permissions); err != nil {
		return nil, nil, err
	}
	j = m.newJournal(a.ID, to, request)
	j.From, j.Had, j.Automatic, j.Undoes = a.Host, a.Permissions, opts.Automatic, opts.undoes
	if from := siteOf(a); from != here {
		if j.Phase, j.Site = fetching, from; to != here {
			j.Onward = &to
		} else {
			j.Moving.Activity = "Connecting to " + from.Host
		}
	}
	outcome = m.expect(j.Moving.ID)
	_, err = m.parts.Agents.Amend(ctx, a.ID, func(now *api.Agent) error {
		if now.Moving != nil || now.Epoch != a.Epoch {
			return api.Errorf(api.CodeBusy, "The agent has just been moved, so nothing was changed. Try again.")
		}
		now.Moving, now.MoveError = new(j.Moving), nil
		return nil
	}, j.put)
	if m.nudge(); err != nil {
		m.tell(j.Moving.ID, nil)
	}
	return j, outcome, err
}

func (m *Mover) newJournal(agentID string, to host.Site, request api.Move) *journal {
	return &journal{
		ID: api.NewID(), Agent: agentID, Lane: agentID, Phase: leaving, Site: to, Request: request, From: api.HostLocal, Run: m.run,
		Moving: api.Moving{ID: api.NewID(), To: nameOf(to), Activity: "Connecting to " + to.Host, StartedAt: time.Now().UTC()},
	}
}

func (m *Mover) destination(a api.Agent, request api.Move, opts Options) (host.Site, error) {
	if opts.Site != nil {
		return *opts.Site, nil
	}
	if request.To == "" {
		return here, api.Errorf(api.CodeInvalid, "Say where to move the agent: worktree, local, cloud or a host's name.")
	}
	to, err := m.siteFor(request.To, a.ID)
	if api.HasCode(err, api.CodeInvalid) {
		return here, api.Errorf(api.CodeInvalid, "%q is not a place to move an agent to. Use worktree, local, cloud or a host's name, which `spinney host list` shows. "+
			"To bring an agent's work to the main checkout, apply or promote it.", request.To)
	}
	if to.Host == a.Host { // a subagent may be in its parent's pod
		return siteOf(a), err
	}
	return to, err
}

// requireMovable is all that can be known without a link or git.
func (m *Mover) requireMovable(ctx context.Context, a api.Agent) error {
	return m.parts.Store.Read(ctx, func(tx *store.Tx) error {
		place, err := tx.Workspace(a.Workspace)
		if err != nil {
			return err
		}
		above, errAbove := tx.Ancestors(a)
		under, err := tx.Descendants(a.ID)
		if err = errors.Join(err, errAbove, agent.RequireOwnCheckouts(a)); err != nil {
			return err
		}
		for _, relative := range slices.Concat([]api.Agent{a}, above, under) {
			if relative.Moving != nil {
				return api.Errorf(api.CodeBusy, "The agent %q is moving to %s, so nothing was changed. Try again once it has arrived.", relative.Title, spoken(relative.Moving.To))
			}
		}
		switch {
		case place.Host != "":
			return api.Errorf(api.CodeRefused, "The workspace %s lives only on %s, so its agents cannot leave that host.", place.Name, place.Host)
		case a.Host != api.HostLocal && !agent.IsRemote(a):
			return api.Errorf(api.CodeRefused, "The agent %q is not on this machine now. Use the Spinney that sent it here.", a.Title)
		case a.Terminal && a.Remote != nil && len(agent.Unmasked(a).Queue) > 0:
			return api.Errorf(api.CodeRefused, "The agent %q has commands queued on %s, and those never run anywhere else. Wait for them, or remove them.", a.Title, a.Host)
		}
		if _, brought := m.parts.Carrier.Placed(topOf(a, above).ID); brought {
			return api.Errorf(api.CodeRefused, "Another machine's Spinney sent the agent %q here, and only that one moves it.", a.Title)
		}
		return requireAtRest(a, under)
	})
}

func topOf(a api.Agent, above []api.Agent) api.Agent {
	if len(above) == 0 {
		return a
	}
	return above[len(above)-1]
}

// requireAtRest refuses a tree with files that are not simply its own now.
func requireAtRest(top api.Agent, under []api.Agent) error {
	if top.Discarded != nil {
		return api.Errorf(api.CodeRefused, "The agent %q is discarded, so it was not moved. Run `spinney restore %s` first.", top.Title, top.ID)
	}
	for _, a := range slices.Concat([]api.Agent{top}, under) {
		switch {
		case a.Promotion != nil:
			return api.Errorf(api.CodeRefused, "The agent %q is promoted, so nothing was moved. Run `spinney demote %s` first.", a.Title, a.ID)
		case a.Landing != nil && a.Landing.State.Pending():
			return api.Errorf(api.CodeBusy, "The agent %q is being landed, so nothing was moved. Wait for that, or cancel it.", a.Title)
		}
	}
	return nil
}

func checkIncluded(a api.Agent, include []api.FileRef) error {
	for _, file := range include {
		inRoot := file.Root == "" || slices.ContainsFunc(a.Checkouts, func(c api.Checkout) bool { return c.Root == file.Root })
		if name := strings.TrimSuffix(file.Path, "/"); !inRoot || !fs.ValidPath(name) || name == "." {
			return api.Errorf(api.CodeInvalid, "%q is not a file or folder inside one of the agent's roots, so it cannot be included.", file.Path)
		}
	}
	return nil
}

// Cancel calls off an agent's move, and returns once that is done. With none under way, it dismisses the last one's error.
func (m *Mover) Cancel(ctx context.Context, id string) (api.AgentState, error) {
	var outcome <-chan error
	state, err := m.parts.Agents.Amend(ctx, id, func(a *api.Agent) error { // a move is decided on the same goroutine
		if a.Moving == nil {
			a.MoveError = nil
			return nil
		}
		err := m.callOff(ctx, *a)
		if err == nil {
			outcome = m.expect(a.Moving.ID)
		}
		return err
	})
	if err != nil || outcome == nil {
		return state, err
	}
	if err := await(ctx, outcome); err != nil && !errors.Is(err, errCalledOff) {
		return api.AgentState{}, err
	}
	return m.parts.Agents.Get(ctx, id)
}

func (m *Mover) callOff(ctx context.Context, a api.Agent) error {
	moveID := a.Moving.ID
	journals, err := m.journals(ctx)
	i := slices.IndexFunc(journals, func(j *journal) bool { return j.Moving.ID == moveID && j.holdsAgent() && j.Lane == j.Agent })
	switch {
	case err != nil:
		return err
	case i < 0:
		return api.Errorf(api.CodeRefused, "Another machine's Spinney is moving the agent %q, and only that one can call it off.", a.Title)
	case !journals[i].undecided() || journals[i].Back != nil || journals[i].Returning:
		return api.Errorf(api.CodeRefused, "The move can no longer be called off. Move the agent back once it has arrived or, if its host is gone, run `spinney move %s --take-over`.", a.ID)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calledOff[moveID] = true
	for _, l := range m.lanes {
		if l.interrupt != nil && l.current.Moving.ID == moveID && l.current.undecided() {
			l.interrupt(errCalledOff)
		}
	}
	return nil
}

// Undo takes an agent back to the host that a move took it from, with all that it has done since. It does nothing unless that was between hosts.
func (m *Mover) Undo(ctx context.Context, a api.Agent, target api.Operation) (op *api.Operation, between bool, err error) {
	var went journey
	switch err := m.parts.Operations.Details(ctx, target.ID, &went); {
	case err != nil:
		return nil, false, err
	case went.To == "" && a.Host == api.HostLocal && a.Moving == nil:
		return nil, false, nil
	case a.Host != went.To:
		return nil, true, api.Errorf(api.CodeRefused, "Nothing was undone, because the agent %q has moved again since. Undo that move first.", a.Title)
	}
	op, err = m.Move(ctx, a.ID, api.Move{To: went.From}, Options{undoes: target.ID})
	if op == nil && err == nil {
		err = api.Errorf(api.CodeRefused, "Nothing was undone, because the agent %q has just been moved back.", a.Title)
	}
	return op, true, err
}
