package spread

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/budget"
)

var rates = api.Unpriced{TokensPerUSD: 1000, MinutesPerUSD: 1}

func onBox(id, parent string, usd float64) api.Agent {
	return api.Agent{
		ID: id, Parent: &parent, Subagent: &api.Subagent{}, Host: "box", Remote: &api.Remote{Link: api.LinkConnected},
		Status: api.StatusWorking, Usage: api.Usage{CostUSD: &usd},
	}
}

func (t tree) leftFor(i int) budget.Amount {
	return budget.LeftOf(t.sharesFor(t[i], rates)[0], budget.AmountOf(t.from(t[i]).usage(), rates))
}

func TestSharesNeverComeToMoreThanIsLeft(t *testing.T) {
	top := api.Agent{ID: "top", Host: api.HostLocal, Budget: api.Budget{USD: 10, Turns: 3}, Usage: api.Usage{UnpricedTokens: 1000, Turns: 2}}
	family := tree{top, onBox("a", "top", 1), onBox("b", "top", 0), onBox("under", "a", 2), onBox("done", "top", 0)}
	family[4].Status = api.StatusDone

	assert.Equal(t, budget.Amount{USD: 2, Turns: 1}, family.leftFor(1), "$6 is left for two hosts' agents and the top one")
	assert.Equal(t, budget.Amount{USD: 2}, family.leftFor(2), "the last turn cannot be divided")

	family[2].Terms = &api.Terms{Shares: family.sharesFor(family[2], rates)}
	family[2].Remote.Link, family[1].Usage.CostUSD = api.LinkUnreachable, new(4.0)
	assert.InDelta(t, 0.5, family.leftFor(1).USD, 1e-9, "of $3, $2 are kept for the one that cannot be heard")

	family[1].Usage.CostUSD = new(20.0)
	assert.Zero(t, family.leftFor(1).USD)
}

func TestOnlyASubagentThatHasRoomAgainResumesByItself(t *testing.T) {
	family := tree{{ID: "top", Host: api.HostLocal, Budget: api.Budget{USD: 10}}, onBox("a", "top", 6)}
	resumes := func() bool {
		return family.mayResume(family[1], api.Terms{Shares: family.sharesFor(family[1], rates)}, rates)
	}
	family[1].Pause = &api.Pause{Reason: api.PauseUser}
	assert.False(t, resumes())
	family[1].Pause = &api.Pause{Reason: api.PauseBudget, BudgetOf: "top"}
	assert.True(t, resumes())
	family[0].Usage.CostUSD = new(4.0)
	assert.False(t, resumes(), "the budget is used up")
	family[0].Budget.USD, family[0].Pause = 20, &api.Pause{Reason: api.PauseBudget}
	assert.False(t, resumes(), "the user continues a tree that was paused as a whole")
}
