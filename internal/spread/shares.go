package spread

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/budget"
)

// sharesFor deals a subagent on another host its part of each budget above it. What is left of one goes in equal portions to those
// at work on other hosts, and one to the budget's owner. One that cannot be heard keeps what it was dealt, as it may be spending that.
func (t tree) sharesFor(a api.Agent, rates api.Unpriced) (shares []api.Share) {
	spentBy := func(a api.Agent) budget.Amount { return budget.AmountOf(t.from(a).usage(), rates) }
	for _, owner := range slices.Backward(t.above(a)) {
		if owner.Budget == (api.Budget{}) {
			continue
		}
		whole := budget.Amount(owner.Budget)
		left, place, claims := whole.Less(spentBy(owner)), 0, 0
		for _, other := range t.from(owner)[1:] {
			switch share, dealt := shareOf(other, owner.ID); {
			case other.ID == a.ID:
				place, claims = claims, claims+1
			case !atWork(other) || !t.isApart(other) && !other.IsBound():
			case isUnreachable(other) && dealt:
				left = left.Less(budget.LeftOf(share, spentBy(other)))
			default:
				claims++
			}
		}
		withheld := whole.Less(spentBy(a)).Less(left.Portion(place, claims+1))
		shares = append(shares, api.Share{Of: owner.ID, Budget: owner.Budget, Withheld: api.Budget(withheld)})
	}
	return shares
}

func shareOf(a api.Agent, owner string) (api.Share, bool) {
	if a.Terms != nil {
		for _, share := range a.Terms.Shares {
			if share.Of == owner {
				return share, true
			}
		}
	}
	return api.Share{}, false
}

// mayResume reports whether new terms have room for agents that had used up their share. A tree that is paused as a whole waits for the user.
func (t tree) mayResume(a api.Agent, terms api.Terms, rates api.Unpriced) bool {
	part := t.from(a)
	if !slices.ContainsFunc(part, func(a api.Agent) bool { return agent.PausedAtShare(a, terms) }) ||
		slices.ContainsFunc(t.above(a), func(a api.Agent) bool { return a.Pause != nil }) {
		return false
	}
	for _, share := range terms.Shares {
		left := budget.LeftOf(share, budget.AmountOf(part.usage(), rates))
		const crumb = 1e-9 // what is left of sums that should cancel
		if b := share.Budget; b.USD > 0 && left.USD < crumb || b.Minutes > 0 && left.Minutes < crumb || b.Tokens > 0 && left.Tokens == 0 || b.Turns > 0 && left.Turns == 0 {
			return false
		}
	}
	return true
}
