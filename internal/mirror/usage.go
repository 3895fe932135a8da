package mirror

import (
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// clockSlack allows for two machines' clocks.
const clockSlack = time.Minute

// credible holds a site's figures to what this daemon knows. An agent has spent no less than it brought, on no more turns than
// its conversation has, and for no longer than its tree has existed. Nothing here can show that a cost or a count of tokens is too high.
func credible(tx *store.Tx, heard api.Agent, brought api.Usage) (api.Usage, error) {
	u, turns := heard.Usage, 0
	last, err := tx.LastTurn(heard.ID)
	if err != nil {
		return u, err
	} else if last != nil {
		turns = last.Number
	}
	above, err := tx.Ancestors(heard)
	age := time.Since(append([]api.Agent{heard}, above...)[len(above)].CreatedAt.Add(-clockSlack)).Seconds()

	if brought.CostUSD != nil && (u.CostUSD == nil || *u.CostUSD < *brought.CostUSD) {
		u.CostUSD = brought.CostUSD
	}
	u.InputTokens, u.OutputTokens = max(u.InputTokens, brought.InputTokens), max(u.OutputTokens, brought.OutputTokens)
	u.Turns, u.UnpricedTokens = max(min(u.Turns, turns), brought.Turns), max(u.UnpricedTokens, brought.UnpricedTokens)
	u.Seconds, u.UnpricedSeconds = max(min(u.Seconds, age), brought.Seconds), max(min(u.UnpricedSeconds, age), brought.UnpricedSeconds)
	return u, err
}

// count adds what an agent has spent since it was last heard of to the day on which it did.
func (b *batch) count(heard api.Agent, before api.Usage, at time.Time) error {
	spent := heard.Usage.Minus(before)
	if spent.Dollars() == 0 && (heard.Usage.CostUSD == nil || before.CostUSD != nil) {
		spent.CostUSD = nil
	}
	if spent == (api.Usage{}) {
		return nil
	}
	day, err := b.tx.Day(at)
	if err != nil {
		return err
	}
	var counted api.Usage
	if i := slices.IndexFunc(day.Agents, func(share api.AgentUsage) bool { return share.Agent == heard.ID }); i >= 0 {
		counted = day.Agents[i].Usage
	}
	return b.tx.AddUsage(heard.ID, at, takingBackAtMost(spent, counted))
}

// takingBackAtMost keeps a correction from cancelling what other agents have spent of a day's budget.
func takingBackAtMost(spent, counted api.Usage) api.Usage {
	if spent.CostUSD != nil {
		spent.CostUSD = new(max(*spent.CostUSD, -counted.Dollars()))
	}
	spent.InputTokens, spent.OutputTokens = max(spent.InputTokens, -counted.InputTokens), max(spent.OutputTokens, -counted.OutputTokens)
	spent.Turns, spent.Seconds = max(spent.Turns, -counted.Turns), max(spent.Seconds, -counted.Seconds)
	spent.UnpricedTokens, spent.UnpricedSeconds = max(spent.UnpricedTokens, -counted.UnpricedTokens), max(spent.UnpricedSeconds, -counted.UnpricedSeconds)
	return spent
}
