package api

import "time"

// Usage is what has been spent.
type Usage struct {
	CostUSD         *float64 `json:"costUsd,omitempty" doc:"Absent when no cost was reported."`
	InputTokens     int      `json:"inputTokens" doc:"Cached ones included."`
	OutputTokens    int      `json:"outputTokens"`
	Turns           int      `json:"turns"`
	Seconds         float64  `json:"seconds" doc:"Spent working. Waiting for you or for a slot does not count."`
	UnpricedTokens  int      `json:"unpricedTokens,omitempty" doc:"The tokens for which no cost was reported."`
	UnpricedSeconds float64  `json:"unpricedSeconds,omitempty" doc:"The time for which neither cost nor tokens were reported."`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(more Usage) Usage {
	if more.CostUSD != nil {
		u.CostUSD = new(u.Dollars() + *more.CostUSD)
	}
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.Turns += more.Turns
	u.Seconds += more.Seconds
	u.UnpricedTokens += more.UnpricedTokens
	u.UnpricedSeconds += more.UnpricedSeconds
	return u
}

// Minus returns what u has added to an earlier usage.
func (u Usage) Minus(earlier Usage) Usage {
	return u.Plus(Usage{
		CostUSD: new(-earlier.Dollars()), InputTokens: -earlier.InputTokens, OutputTokens: -earlier.OutputTokens, Turns: -earlier.Turns,
		Seconds: -earlier.Seconds, UnpricedTokens: -earlier.UnpricedTokens, UnpricedSeconds: -earlier.UnpricedSeconds,
	})
}

// Dollars is the reported cost, or 0 if there was none.
func (u Usage) Dollars() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}

// Budget bounds usage. A part that is absent or 0 has no bound.
type Budget struct {
	USD     float64 `json:"usd,omitempty" minimum:"0"`
	Tokens  int     `json:"tokens,omitempty" minimum:"0" doc:"Input and output together."`
	Turns   int     `json:"turns,omitempty" minimum:"0"`
	Minutes float64 `json:"minutes,omitempty" minimum:"0"`
}

// Unpriced is what a budget counts as one dollar where no cost is reported: tokens, or failing those, minutes.
type Unpriced struct {
	TokensPerUSD  float64 `json:"tokensPerUsd"`
	MinutesPerUSD float64 `json:"minutesPerUsd"`
}

// ContextUse says how full the model's context is.
type ContextUse struct {
	Used        int           `json:"used" doc:"Tokens. 0 when not reported."`
	Size        int           `json:"size" doc:"Tokens. 0 when not reported."`
	Parts       []ContextPart `json:"parts,omitempty" doc:"Estimates that add up to used, where the harness gives them."`
	Compactions int           `json:"compactions" doc:"How often the conversation was summarised to make room."`
}

// ContextPart is one thing that takes up context, such as the rules or the tools.
type ContextPart struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// Day is what all agents spent on one day.
type Day struct {
	Date   string       `json:"date" doc:"YYYY-MM-DD, on the daemon's clock."`
	Usage  Usage        `json:"usage"`
	Agents []AgentUsage `json:"agents,omitempty" doc:"Left out of events."`
}

// AgentUsage is one agent's share of a day.
type AgentUsage struct {
	Agent   string `json:"agent"`
	Title   string `json:"title"`
	Harness string `json:"harness"`
	Usage   Usage  `json:"usage"`
}

// DayList starts with today, followed by the earlier days on which anything was spent.
type DayList struct {
	Days []Day `json:"days"`
}

// PauseReason says what holds an agent.
type PauseReason string

// The reasons for a pause.
const (
	PauseUser        PauseReason = "user"         // its status is stopped
	PauseBudget      PauseReason = "budget"       // needs_you
	PauseDailyBudget PauseReason = "daily_budget" // needs_you
	PauseUsageLimit  PauseReason = "usage_limit"  // failed, or waiting once a resume is set
	PauseOutage      PauseReason = "outage"       // the same
)

// Pause holds an agent between turns. Its conversation, files and queue are kept, and continuing carries on.
type Pause struct {
	Reason   PauseReason `json:"reason" enum:"user,budget,daily_budget,usage_limit,outage"`
	ResumeAt *time.Time  `json:"resumeAt,omitempty" doc:"When it continues by itself. Stopping it calls that off."`
	BudgetOf string      `json:"budgetOf,omitempty" doc:"The agent above it whose budget is used up, if that is not its own."`
}

// ContinueLater sets when an agent with an unfinished turn continues by itself.
type ContinueLater struct {
	At *time.Time `json:"at,omitempty" doc:"By default, when its provider said that the limit lifts, or else in a few minutes."`
}

// OnLimit says what happens when a provider's usage limit or an outage ends a turn.
type OnLimit struct {
	Action  string `json:"action" enum:"ask,wait,switch"`
	Harness string `json:"harness,omitempty" doc:"To switch to. By default, the same."`
	Model   string `json:"model,omitempty" doc:"To switch to."`
}

// StallKind says how a turn seems to be stuck.
type StallKind string

// The kinds of stall.
const (
	StallSilent    StallKind = "silent"
	StallRepeating StallKind = "repeating"
)

// Stall says why a turn seems to be getting nowhere. It stops nothing.
type Stall struct {
	Kind   StallKind `json:"kind" enum:"silent,repeating"`
	Since  time.Time `json:"since"`
	Detail string    `json:"detail"`
}

// AgentsChanged is the result of pausing or continuing every agent.
type AgentsChanged struct {
	Agents  []Agent        `json:"agents"`
	Refused []AgentRefusal `json:"refused,omitempty"`
}

// AgentRefusal says why one agent was left as it was.
type AgentRefusal struct {
	Agent string `json:"agent"`
	Title string `json:"title"`
	Error Error  `json:"error"`
}
