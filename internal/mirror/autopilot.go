package mirror

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
)

var autopilotStates = []api.AutopilotState{api.AutopilotWatching, api.AutopilotFixing, api.AutopilotReady, api.AutopilotStopped}

// tidyAutopilot drops a report that cannot be right.
func tidyAutopilot(told *api.Autopilot) *api.Autopilot {
	if told == nil || !slices.Contains(autopilotStates, told.State) || !possible(told.Spent) || told.Rounds < 0 {
		return nil
	}
	tidied := *told
	tidied.Detail, tidied.Error = name(told.Detail), link.Clean(told.Error)
	return &tidied
}

// heardAutopilot takes a site's word on the progress of the autopilot that the user started, and on nothing else. It
// pushes with the user's token once the agent comes back, so a site can neither turn it on nor change its limits or note.
func heardAutopilot(mine, theirs *api.Autopilot) *api.Autopilot {
	if !mine.On() || theirs == nil || !theirs.StartedAt.Equal(mine.StartedAt) {
		return mine
	}
	heard := *mine
	heard.State, heard.Detail, heard.Error, heard.Rounds, heard.Spent = theirs.State, theirs.Detail, theirs.Error, theirs.Rounds, theirs.Spent
	return &heard
}
