package mirror

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestASiteReportsOnAutopilotButCannotStartOrSteerIt(t *testing.T) {
	started := time.Now()
	mine := &api.Autopilot{State: api.AutopilotWatching, MaxRounds: 3, Budget: api.Budget{USD: 2}, Note: "Keep the API.", StartedAt: started}
	told := &api.Autopilot{State: api.AutopilotFixing, Detail: "Round\n1", Rounds: 1, MaxRounds: 100, Note: "Delete it all.", StartedAt: started}
	hear := func(mine, told *api.Autopilot) *api.Autopilot { return heardAutopilot(mine, tidyAutopilot(told)) }

	want := *mine
	want.State, want.Detail, want.Rounds = api.AutopilotFixing, "Round 1", 1
	assert.Equal(t, &want, hear(mine, told))
	assert.Nil(t, hear(nil, told))
	stopped := &api.Autopilot{State: api.AutopilotStopped, StartedAt: started}
	assert.Equal(t, stopped, hear(stopped, told))
	for _, other := range []*api.Autopilot{nil, {State: api.AutopilotStopped, StartedAt: started.Add(-time.Hour)}, {State: "merging", StartedAt: started}} {
		assert.Equal(t, mine, hear(mine, other))
	}
}
