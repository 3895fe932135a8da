package api

import (
	"strings"
	"time"
	"unicode"
)

// Autopilot keeps an agent's pull requests moving until they can be merged.
type Autopilot struct {
	State     AutopilotState `json:"state" enum:"watching,fixing,ready,stopped"`
	Detail    string         `json:"detail" doc:"What it is doing or waiting for, or why it stopped."`
	Rounds    int            `json:"rounds" doc:"The turns that it has given the agent."`
	MaxRounds int            `json:"maxRounds"`
	Budget    Budget         `json:"budget" doc:"For those turns together."`
	Spent     Usage          `json:"spent"`
	Note      string         `json:"note,omitempty" doc:"The user's own instructions for each round."`
	Error     *Error         `json:"error,omitempty" doc:"A fault that it is waiting out, or what stopped it. Absent if the user did, or a merge."`
	StartedAt time.Time      `json:"startedAt"`
}

// On reports whether it has been started and has not stopped. It may be nil.
func (a *Autopilot) On() bool { return a != nil && a.State != AutopilotStopped }

// Working reports whether it is on, and its pull requests are not ready yet. It may be nil.
func (a *Autopilot) Working() bool { return a.On() && a.State != AutopilotReady }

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

// AutopilotCommand reads a message that is /autopilot, alone, with a note or with the word stop.
func AutopilotCommand(message string) (note string, stop, is bool) {
	rest, is := strings.CutPrefix(strings.TrimSpace(message), "/autopilot")
	if note = strings.TrimLeftFunc(rest, unicode.IsSpace); !is || (note == rest && rest != "") {
		return "", false, false
	}
	if strings.EqualFold(note, "stop") {
		return "", true, true
	}
	return note, false, true
}
