package store

import (
	"database/sql"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

func dateOf(at time.Time) string { return at.Local().Format(time.DateOnly) }

// AddUsage counts what an agent has spent towards the day that at falls on.
func (tx *Tx) AddUsage(agentID string, at time.Time, usage api.Usage) error {
	err := tx.UpsertUsage(tx.ctx, db.UpsertUsageParams{
		Day: dateOf(at), AgentID: agentID, CostUsd: sql.NullFloat64{Float64: usage.Dollars(), Valid: usage.CostUSD != nil},
		InputTokens: int64(usage.InputTokens), OutputTokens: int64(usage.OutputTokens), Turns: int64(usage.Turns), Seconds: usage.Seconds,
		UnpricedTokens: int64(usage.UnpricedTokens), UnpricedSeconds: usage.UnpricedSeconds,
	})
	if err != nil {
		return err
	}
	day, err := tx.Day(at)
	if err != nil {
		return err
	}
	day.Agents = nil
	return tx.Emit(api.Event{Kind: api.EventUsageUpdated, Day: &day})
}

// Day returns what was spent on the day that at falls on.
func (tx *Tx) Day(at time.Time) (api.Day, error) {
	days, err := tx.Days(at, 1)
	return days[0], err
}

// Days returns the day that at falls on, and then those of the count-1 days before it on which anything was spent.
// Each agent's share has only its ID and usage, the dearest first.
func (tx *Tx) Days(at time.Time, count int) ([]api.Day, error) {
	rows, err := tx.UsageRows(tx.ctx, db.UsageRowsParams{First: dateOf(at.Local().AddDate(0, 0, 1-count)), Last: dateOf(at)})
	days := []api.Day{{Date: dateOf(at)}}
	for _, row := range rows {
		if row.Day != days[len(days)-1].Date {
			days = append(days, api.Day{Date: row.Day})
		}
		usage := api.Usage{
			InputTokens: int(row.InputTokens), OutputTokens: int(row.OutputTokens), Turns: int(row.Turns), Seconds: row.Seconds,
			UnpricedTokens: int(row.UnpricedTokens), UnpricedSeconds: row.UnpricedSeconds,
		}
		if row.CostUsd.Valid {
			usage.CostUSD = &row.CostUsd.Float64
		}
		day := &days[len(days)-1]
		day.Usage, day.Agents = day.Usage.Plus(usage), append(day.Agents, api.AgentUsage{Agent: row.AgentID, Usage: usage})
	}
	return days, err
}
