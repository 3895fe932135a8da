package api

import "time"

// Daemon describes the running daemon.
type Daemon struct {
	PID     int    `json:"pid"`
	URL     string `json:"url"`
	Version string `json:"version"`
	Home    string `json:"home"`
	Working int    `json:"working" doc:"Agents in a turn, which a restart would interrupt."`
}

// Settings is what clients need of settings.json. It leaves out harnesses' environments, which may hold secrets.
type Settings struct {
	Path                         string   `json:"path"`
	DefaultHarness               string   `json:"defaultHarness"`
	MaxWorkingAgents             int      `json:"maxWorkingAgents"`
	WorktreeMaxCount             int      `json:"worktreeMaxCount"`
	WorktreeCleanupIntervalHours float64  `json:"worktreeCleanupIntervalHours"`
	TrashRetentionDays           float64  `json:"trashRetentionDays"`
	SnapshotRetentionDays        float64  `json:"snapshotRetentionDays"`
	DefaultModel                 string   `json:"defaultModel" doc:"The built-in harness's, as PROVIDER/MODEL."`
	FallbackModel                string   `json:"fallbackModel" doc:"Takes over from the built-in harness's model in an outage."`
	AgentBudget                  Budget   `json:"agentBudget" doc:"What each new agent gets."`
	DailyBudget                  Budget   `json:"dailyBudget" doc:"For all agents together, from midnight to midnight on the daemon's clock."`
	Unpriced                     Unpriced `json:"unpriced"`
	OnLimit                      OnLimit  `json:"onLimit"`
	StallMinutes                 float64  `json:"stallMinutes"`
	Sandbox                      string   `json:"sandbox" enum:"auto,off"`
	Error                        *Error   `json:"error,omitempty" doc:"Set while the file is broken. No agent starts until it is mended."`
}

// UpdateSettings writes the fields that are set into settings.json, and keeps the rest of the file as it is.
type UpdateSettings struct {
	DefaultHarness *string  `json:"defaultHarness,omitempty"`
	DefaultModel   *string  `json:"defaultModel,omitempty"`
	FallbackModel  *string  `json:"fallbackModel,omitempty"`
	AgentBudget    *Budget  `json:"agentBudget,omitempty"`
	DailyBudget    *Budget  `json:"dailyBudget,omitempty"`
	OnLimit        *OnLimit `json:"onLimit,omitempty"`
	StallMinutes   *float64 `json:"stallMinutes,omitempty"`
	Sandbox        *string  `json:"sandbox,omitempty" enum:"auto,off"`
}

// LoginLink opens the UI in a browser, once.
type LoginLink struct {
	URL       string    `json:"url" doc:"The code is in the fragment, as #login=CODE."`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Login trades a login link's code for a token.
type Login struct {
	Code string `json:"code"`
}

// Token is a bearer token for one browser.
type Token struct {
	Token string `json:"token"`
}

// Diagnosis is what spinney doctor reports.
type Diagnosis struct {
	OK        bool      `json:"ok" doc:"No finding is an error."`
	Findings  []Finding `json:"findings"`
	Harnesses []Harness `json:"harnesses"`
}

// Finding is the state of one thing that Spinney depends on.
type Finding struct {
	Name   string `json:"name"`
	Level  Level  `json:"level" enum:"info,warning,error"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Demo is the demo's workspace and its scripted agents.
type Demo struct {
	Workspace Workspace `json:"workspace"`
	Agents    []Agent   `json:"agents"`
}
