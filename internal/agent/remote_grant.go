package agent

import (
	"cmp"
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
)

// grant is the most that the user has given a remote agent. It is kept here, since it holds on this machine once the agent comes back.
type grant struct {
	// permissions is, for a subagent, what was asked for. The agents above it may allow less.
	permissions api.Permissions
	budget      api.Budget
	mode        string
}

func grantOf(agent api.Agent) grant {
	return grant{cmp.Or(cmp.Or(agent.Subagent, &api.Subagent{}).Permissions, agent.Permissions), agent.Budget, agent.Mode}
}

// hold cuts what a host says of an agent down to the grant, and returns the update that takes the rest back there.
func (g grant) hold(heard *api.Agent, above []api.Agent) (correction api.UpdateAgent) {
	if Exceeds(heard.Permissions, g.permissions) {
		correction.Permissions = new(allowedUnder(above, g.permissions))
	}
	if allowsMore(heard.Budget, g.budget) {
		correction.Budget = &g.budget
	}
	if heard.Mode != g.mode {
		heard.Mode, correction.Mode = g.mode, new(cmp.Or(g.mode, api.ModeAgent))
	}
	if heard.Parent == nil || correction.Permissions != nil {
		heard.Permissions = g.permissions
	}
	heard.Permissions, heard.Budget = allowedUnder(above, heard.Permissions), g.budget
	return correction
}

// grantThere keeps what is stored here at or above what the host has, at every moment, since more than that is taken back.
func (m *Manager) grantThere(ctx context.Context, agent api.Agent, update api.UpdateAgent, ask func() error) error {
	above, err := m.Ancestors(ctx, agent.ID)
	if err != nil {
		return err
	}
	before := grantOf(agent)
	wanted := grant{*cmp.Or(update.Permissions, &before.permissions), *cmp.Or(update.Budget, &before.budget), storedMode(*cmp.Or(update.Mode, &before.mode))}
	if most := allowedUnder(above, wanted.permissions); update.Permissions != nil && most != wanted.permissions {
		return errAboveParent(most, above)
	}
	store := func(g grant) error { // only the parts that were asked for, since another request may be changing the others
		_, err := m.Amend(context.WithoutCancel(ctx), agent.ID, func(a *api.Agent) error {
			if update.Permissions != nil {
				a.Permissions = allowedUnder(above, g.permissions)
				mark(a, func(s *api.Subagent) { s.Permissions = g.permissions })
			}
			if update.Budget != nil {
				a.Budget = g.budget
			}
			if update.Mode != nil {
				a.Mode = g.mode
			}
			return nil
		})
		return err
	}
	if Exceeds(wanted.permissions, before.permissions) || allowsMore(wanted.budget, before.budget) || wanted.mode != before.mode {
		if err := store(wanted); err != nil {
			return err
		}
	}
	if err := ask(); err != nil {
		return errors.Join(err, store(before))
	}
	return store(wanted)
}

// PutToWorkThere runs a request of the user's by which a remote agent's own daemon takes it out of plan or ask mode.
func (m *Manager) PutToWorkThere(ctx context.Context, agent api.Agent, ask func() error) error {
	switch {
	case agent.Mode == "":
		return ask()
	case agent.Moving != nil:
		return errMoving(agent)
	}
	return m.grantThere(ctx, agent, api.UpdateAgent{Mode: new(api.ModeAgent)}, ask)
}

// allowsMore reports whether a budget lacks one of the bounds of another, or has it higher.
func allowsMore(budget, most api.Budget) bool {
	looser := func(bound, most float64) bool { return most > 0 && (bound <= 0 || bound > most) }
	return looser(budget.USD, most.USD) || looser(budget.Minutes, most.Minutes) ||
		looser(float64(budget.Tokens), float64(most.Tokens)) || looser(float64(budget.Turns), float64(most.Turns))
}
