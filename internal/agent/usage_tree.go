package agent

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/budget"
	"github.com/spinney-app/spinney/internal/store"
)

// purse is the budget of one agent, with all that it and its subagents have spent.
type purse struct {
	budget.Account
	owner api.Agent
	// shared is set if some of that is not spent, but kept for agents on other hosts.
	shared bool
}

// purses returns the budgets that bound an agent, from the top of its tree down to its own.
func (r *runner) purses(pending api.Usage, rates api.Unpriced) (purses []purse) {
	if r.agent.Parent == nil && r.agent.Budget == (api.Budget{}) && TermsOf(r.agent) == nil {
		return nil
	}
	unsaved := pending.Plus(r.agent.Usage.Minus(r.saved.Usage))
	err := r.m.opts.Store.Read(context.Background(), func(tx *store.Tx) error {
		above, err := tx.Ancestors(r.agent)
		if err != nil {
			return err
		}
		own := r.agent
		own.Usage = r.saved.Usage
		for _, owner := range slices.Backward(append([]api.Agent{own}, above...)) {
			shares := cmp.Or(TermsOf(owner), &api.Terms{}).Shares
			if owner.Budget == (api.Budget{}) && len(shares) == 0 {
				continue
			}
			under, err := tx.UsageUnder(owner.ID)
			if err != nil {
				return err
			}
			spent := owner.Usage.Plus(under).Plus(unsaved)
			for _, share := range shares {
				account := budget.Account{Budget: share.Budget, Usage: spent.Plus(budget.Amount(share.Withheld).Usage()), Rates: rates}
				purses = append(purses, purse{account, api.Agent{ID: share.Of}, true})
			}
			if owner.Budget == (api.Budget{}) {
				continue
			}
			kept, err := keptUnder(tx, owner.ID, rates)
			if err != nil {
				return err
			}
			if kept != (budget.Amount{}) {
				spent = spent.Plus(kept.Usage())
			}
			purses = append(purses, purse{budget.Account{Budget: owner.Budget, Usage: spent, Rates: rates}, owner, kept != budget.Amount{}})
		}
		return nil
	})
	if err != nil {
		slog.Error("cannot read a tree's usage", "agent", r.id, "error", err)
		return []purse{{budget.Account{Budget: r.agent.Budget, Usage: r.agent.Usage.Plus(pending), Rates: rates}, r.agent, false}}
	}
	return purses
}

// keptUnder is what remains of the shares of an agent's budget whose holders are at work and cannot be heard.
func keptUnder(tx *store.Tx, id string, rates api.Unpriced) (kept budget.Amount, err error) {
	sharers, err := tx.SharersUnder(id)
	for _, a := range sharers {
		at := slices.IndexFunc(a.Terms.Shares, func(share api.Share) bool { return share.Of == id })
		if at >= 0 && underWay(a) && (IsAway(a) || a.Remote.Link == api.LinkUnreachable) {
			kept = kept.Plus(budget.LeftOf(a.Terms.Shares[at], budget.AmountOf(a.TreeUsage(), rates)))
		}
	}
	return kept, err
}

// pauseFor says whose budget it is that is used up.
func (r *runner) pauseFor(p purse, spent string) *pause {
	const kept = "Its conversation, files and queue are kept."
	switch {
	case p.shared && p.owner.ID != r.id:
		return &pause{reason: api.PauseBudget, owner: p.owner.ID, why: api.Errorf(api.CodeOverBudget,
			"This subagent has used its share of a budget of %s, which agents on other hosts spend too. %s If none is left, raise the budget of %s, then continue that agent.", spent, kept, p.owner.ID)}
	case p.shared:
		return &pause{reason: api.PauseBudget, why: api.Errorf(api.CodeOverBudget,
			"The agent's budget of %s is used, or kept for its subagents on other hosts. %s Continue once they have reported, or raise the budget.", spent, kept)}
	case p.owner.ID != r.id:
		return &pause{reason: api.PauseBudget, owner: p.owner.ID, why: api.Errorf(api.CodeOverBudget,
			"This subagent shares the budget of %q, and all %s of it is used. %s Raise the budget of %s, then continue that agent.", p.owner.Title, spent, kept, p.owner.ID)}
	case r.agent.SubagentUsage != nil:
		return &pause{reason: api.PauseBudget, why: api.Errorf(api.CodeOverBudget,
			"The agent and its subagents have used their budget of %s. %s Raise the budget, then continue.", spent, kept)}
	default:
		return &pause{reason: api.PauseBudget, why: api.Errorf(api.CodeOverBudget, "The agent has used its budget of %s. %s Raise the budget, then continue.", spent, kept)}
	}
}

func pausedForBudget(agent api.Agent) bool {
	return agent.Pause != nil && (&pause{reason: agent.Pause.Reason}).forBudget()
}

// followTree shows what an agent's subagents have spent, and pauses the whole tree once that uses up a budget.
func (r *runner) followTree() {
	under, err := store.Get(context.Background(), r.m.opts.Store, func(tx *store.Tx) (api.Usage, error) { return tx.UsageUnder(r.id) })
	if err != nil {
		slog.Error("cannot read a tree's usage", "agent", r.id, "error", err)
		return
	}
	if under != (api.Usage{}) || r.agent.SubagentUsage != nil {
		r.agent.SubagentUsage = &under
	}
	over := r.overBudget(true)
	if over == nil || r.closing {
		return
	}
	r.checkBudgetSoon()
	r.nudge(r.m.Descendants, (*runner).checkBudgetSoon)
	if t := r.turn; !overseeing(r.agent) && (t == nil || !t.aside || t.pausing != nil) {
		return
	}
	// It only waits, so it is held only if that is for a subagent that the budget holds. Work that just fitted still finishes.
	if tree, _ := r.m.Descendants(r.background, r.id); !slices.ContainsFunc(tree, pausedForBudget) {
		return
	}
	if r.turn == nil {
		r.hold(over)
	} else {
		r.pauseTurn(over)
	}
}

// checkBudgetSoon leaves alone a harness that asks before each request to its model, and so is stopped at a better moment.
func (r *runner) checkBudgetSoon() {
	if t := r.turn; t != nil && !t.gated && r.agent.Status == api.StatusWorking {
		r.checkBudget()
	}
}
