// Package budget judges usage against budgets. Usage for which no cost was reported counts towards
// dollars at a set rate, and whatever says so names that rate.
package budget

import (
	"fmt"
	"math"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/spinney-app/spinney/backend/api"
)

// Account is a budget, and what has been spent of it.
type Account struct {
	Budget api.Budget
	Usage  api.Usage
	Rates  api.Unpriced
}

// Dollars is the reported cost, and what the rest counts as.
func (a Account) Dollars() float64 {
	return a.Usage.Dollars() + float64(a.Usage.UnpricedTokens)/a.Rates.TokensPerUSD + a.Usage.UnpricedSeconds/60/a.Rates.MinutesPerUSD
}

// Spent names the part of the budget that is used up, or is empty. Turns run out only when a new one is wanted.
func (a Account) Spent(newTurn bool) string {
	b, u := a.Budget, a.Usage
	switch {
	case b.USD > 0 && a.Dollars() >= b.USD:
		return dollars(b.USD) + a.estimate()
	case b.Tokens > 0 && u.InputTokens+u.OutputTokens >= b.Tokens:
		return quantity(float64(b.Tokens), "token")
	case b.Minutes > 0 && u.Seconds >= b.Minutes*60:
		return quantity(b.Minutes, "minute")
	case b.Turns > 0 && newTurn && u.Turns >= b.Turns:
		return quantity(float64(b.Turns), "turn")
	default:
		return ""
	}
}

func (a Account) estimate() string {
	if a.Usage.Dollars() >= a.Budget.USD {
		return ""
	}
	return " (where no cost was reported, " + Rate(a.Rates, a.Usage.UnpricedTokens > 0) + ")"
}

// TimeLeft is how long work can go on before time alone might use up the budget, and at most limit.
func (a Account) TimeLeft(limit time.Duration) time.Duration {
	seconds := limit.Seconds()
	if a.Budget.Minutes > 0 {
		seconds = min(seconds, a.Budget.Minutes*60-a.Usage.Seconds)
	}
	if a.Budget.USD > 0 {
		seconds = min(seconds, (a.Budget.USD-a.Dollars())*a.Rates.MinutesPerUSD*60)
	}
	return time.Duration(max(seconds, 0) * float64(time.Second))
}

// Rate says what stands in for a dollar: tokens if they are reported, and otherwise time.
func Rate(rates api.Unpriced, tokens bool) string {
	if tokens {
		return "$1 stands for " + quantity(rates.TokensPerUSD, "token")
	}
	return "$1 stands for " + quantity(rates.MinutesPerUSD, "minute")
}

func dollars(usd float64) string {
	if cents := usd * 100; math.Abs(cents-math.Round(cents)) > 1e-9 {
		return fmt.Sprintf("$%g", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

func quantity(n float64, unit string) string {
	if n != 1 {
		unit += "s"
	}
	if n != math.Trunc(n) {
		return fmt.Sprintf("%g %s", n, unit)
	}
	return message.NewPrinter(language.English).Sprintf("%.0f %s", n, unit)
}
