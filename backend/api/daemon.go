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
