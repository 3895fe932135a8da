package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

// Start is the manager's StartAs for a request that may name a host. It returns before the agent is there.
func (m *Mover) Start(ctx context.Context, request api.StartAgent, birth agent.Birth) (api.AgentState, error) {
	request, birth, err := m.Hold(ctx, request, birth)
	if err != nil {
		return api.AgentState{}, err
	}
	return m.parts.Agents.StartAs(ctx, request, birth)
}

// Hold prepares the start of an agent that may be meant for another host. Such a one is made here, in a worktree, with its first turn
// held, and sets out as soon as it is saved. If it cannot get there it stays, and runs only when the user says so.
func (m *Mover) Hold(ctx context.Context, request api.StartAgent, birth agent.Birth) (_ api.StartAgent, _ agent.Birth, err error) {
	request.SubagentHosts = slices.Clone(request.SubagentHosts)
	for i, name := range request.SubagentHosts {
		if request.SubagentHosts[i], err = m.Resolve(ctx, name); err != nil {
			return request, birth, err
		}
	}
	id := cmp.Or(birth.ID, api.NewID())
	to, err := m.siteFor(request.Host, id)
	if err == nil && birth.Parent == "" && m.Prepare != nil {
		request, birth, err = m.Prepare(ctx, request, birth, to.Host)
	}
	if err != nil || to == here {
		return request, birth, err
	}
	if birth.Shared {
		return request, birth, api.Errorf(api.CodeInvalid, "A subagent that shares its parent's checkouts runs where its parent does. Give it a worktree of its own, or no host.")
	}
	j := m.newJournal(id, to, api.Move{To: to.Host, SkipSetup: request.SkipSetup})
	j.Starting, j.Automatic = true, true
	request.Host, request.Checkout = to.Host, api.CheckoutWorktree
	own := birth.Write
	birth.ID, birth.Moving = id, new(j.Moving)
	birth.Write = func(tx *store.Tx, a api.Agent) error {
		if own != nil {
			if err := own(tx, a); err != nil {
				return err
			}
		}
		m.nudge()
		return j.put(tx)
	}
	return request, birth, nil
}
