package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestWhatEndsASnoozeEarly(t *testing.T) {
	in := func(status api.Status, turns, queued int) api.Agent {
		return api.Agent{Status: status, Turns: turns, Queue: make([]api.Message, queued)}
	}
	working := in(api.StatusWorking, 1, 0)
	for name, c := range map[string]struct {
		before, after api.Agent
		ends          bool
	}{
		"it finishes":                   {working, in(api.StatusDone, 1, 0), false},
		"it takes a queued message":     {in(api.StatusWorking, 1, 1), in(api.StatusStarting, 2, 0), false},
		"it resumes by itself":          {in(api.StatusWaiting, 1, 0), in(api.StatusStarting, 2, 0), false},
		"it was stuck before a restart": {in(api.StatusNeedsYou, 1, 0), in(api.StatusInterrupted, 1, 0), false},
		"it asks":                       {working, in(api.StatusNeedsYou, 1, 0), true},
		"it fails":                      {working, in(api.StatusFailed, 1, 0), true},
		"it stalls":                     {working, api.Agent{Status: api.StatusWorking, Turns: 1, Stall: &api.Stall{}}, true},
		"it is sent a message":          {in(api.StatusDone, 1, 0), in(api.StatusStarting, 2, 0), true},
		"a message is queued":           {working, in(api.StatusWorking, 1, 1), true},
	} {
		assert.Equal(t, c.ends, endsSnooze(c.before, c.after), name)
	}
}
