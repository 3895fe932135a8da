package budget

import "github.com/spinney-app/spinney/backend/api"

// Amount is usage in a budget's own units. Unlike in a budget, 0 is none.
type Amount api.Budget

// AmountOf counts usage for which no cost was reported at these rates.
func AmountOf(usage api.Usage, rates api.Unpriced) Amount {
	return Amount{USD: Account{Usage: usage, Rates: rates}.Dollars(), Tokens: usage.InputTokens + usage.OutputTokens, Turns: usage.Turns, Minutes: usage.Seconds / 60}
}

// Plus returns the sum of two amounts.
func (a Amount) Plus(b Amount) Amount {
	return Amount{USD: a.USD + b.USD, Tokens: a.Tokens + b.Tokens, Turns: a.Turns + b.Turns, Minutes: a.Minutes + b.Minutes}
}

// Less takes b away, and leaves no part below 0.
func (a Amount) Less(b Amount) Amount {
	return Amount{USD: max(a.USD-b.USD, 0), Tokens: max(a.Tokens-b.Tokens, 0), Turns: max(a.Turns-b.Turns, 0), Minutes: max(a.Minutes-b.Minutes, 0)}
}

// Portion returns one of some equal portions. Where tokens or turns do not divide, the first get one more.
func (a Amount) Portion(place, of int) Amount {
	whole := func(n int) int { return (n + of - 1 - place) / of }
	return Amount{USD: a.USD / float64(of), Tokens: whole(a.Tokens), Turns: whole(a.Turns), Minutes: a.Minutes / float64(of)}
}

// Usage returns usage that comes to the amount at any rates.
func (a Amount) Usage() api.Usage {
	return api.Usage{CostUSD: &a.USD, InputTokens: a.Tokens, Turns: a.Turns, Seconds: a.Minutes * 60}
}

// LeftOf returns what a subagent that has spent so much may still spend of its share.
func LeftOf(share api.Share, spent Amount) Amount {
	return Amount(share.Budget).Less(Amount(share.Withheld)).Less(spent)
}
