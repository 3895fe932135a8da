package budget

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

var rates = api.Unpriced{TokensPerUSD: 1_000_000, MinutesPerUSD: 5}

func TestWhatUsesUpABudget(t *testing.T) {
	for _, c := range []struct {
		budget api.Budget
		usage  api.Usage
		spent  string
	}{
		{api.Budget{}, api.Usage{CostUSD: new(1e9), InputTokens: 1e9, Turns: 1e9, Seconds: 1e9}, ""},
		{api.Budget{USD: 2}, api.Usage{CostUSD: new(1.99), InputTokens: 1e9, Seconds: 1e9}, ""},
		{api.Budget{USD: 2}, api.Usage{CostUSD: new(2.0)}, "$2.00"},
		{api.Budget{USD: 0.005}, api.Usage{CostUSD: new(2.0), UnpricedTokens: 1}, "$0.005"},
		{api.Budget{USD: 2}, api.Usage{CostUSD: new(1.0), UnpricedTokens: 999_999}, ""},
		{api.Budget{USD: 2}, api.Usage{CostUSD: new(1.0), UnpricedTokens: 1e6}, "$2.00 (where no cost was reported, $1 stands for 1,000,000 tokens)"},
		{api.Budget{USD: 2}, api.Usage{UnpricedSeconds: 600}, "$2.00 (where no cost was reported, $1 stands for 5 minutes)"},
		{api.Budget{Tokens: 5000}, api.Usage{InputTokens: 4000, OutputTokens: 1000}, "5,000 tokens"},
		{api.Budget{Minutes: 1.5}, api.Usage{Seconds: 90}, "1.5 minutes"},
		{api.Budget{Turns: 1}, api.Usage{Turns: 1}, "1 turn"},
	} {
		assert.Equal(t, c.spent, Account{c.budget, c.usage, rates}.Spent(true), "%+v", c)
	}
}

func TestTheLastTurnOfABudgetMayFinish(t *testing.T) {
	assert.Empty(t, Account{api.Budget{Turns: 1}, api.Usage{Turns: 1}, rates}.Spent(false))
}

func TestTimeLeftIsTheNearestLimit(t *testing.T) {
	left := func(budget api.Budget) time.Duration {
		return Account{budget, api.Usage{Seconds: 30, CostUSD: new(0.5)}, rates}.TimeLeft(time.Hour)
	}
	assert.Equal(t, time.Hour, left(api.Budget{Minutes: 1e300}))
	assert.Equal(t, 30*time.Second, left(api.Budget{Minutes: 1, USD: 1}))
	assert.Equal(t, 150*time.Second, left(api.Budget{Minutes: 10, USD: 1}))
	assert.Zero(t, left(api.Budget{Minutes: 0.1}))
}
