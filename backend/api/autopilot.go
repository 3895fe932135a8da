package api

import "time"

// Autopilot keeps an agent's pull requests moving until they can be merged.
type Autopilot struct {
	State     AutopilotState `json:"state" enum:"watching,fixing,ready,stopped"`
	Detail    string         `json:"detail" doc:"What it is doing or waiting for, or why it stopped."`
	Rounds    int            `json:"rounds" doc:"The turns that it has given the agent."`
	MaxRounds int            `json:"maxRounds"`
	Budget    Budget         `json:"budget" doc:"For those turns together."`
	Spent     Usage          `json:"spent"`
	Error     *Error         `json:"error,omitempty" doc:"A fault that it is waiting out, or that stopped it."`
	StartedAt time.Time      `json:"startedAt"`
}

// AutopilotState says what autopilot is doing.
type AutopilotState string

// The states of autopilot.
const (
	AutopilotWatching AutopilotState = "watching" // it waits for CI, a review or the forge
	AutopilotFixing   AutopilotState = "fixing"
	AutopilotReady    AutopilotState = "ready" // all that is left is to merge, which is the user's to do
	AutopilotStopped  AutopilotState = "stopped"
)

// StartAutopilot turns it on. It pushes and opens the pull requests first, if that is still to do.
type StartAutopilot struct {
	MaxRounds int     `json:"maxRounds,omitempty" minimum:"0" maximum:"100" doc:"By default, the autopilotMaxRounds setting."`
	Budget    *Budget `json:"budget,omitempty" doc:"The agent's own budget applies as well."`
	Note      string  `json:"note,omitempty" doc:"The user's own instructions for each round."`
}
