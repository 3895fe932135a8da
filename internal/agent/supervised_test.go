package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestASupervisedAgentWaitsOutItsDaemonsEndButNotAThirdRunning(t *testing.T) {
	f := newFixture(t)
	f.opts.Supervised = true
	wait, _ := f.gate()
	agent := f.start(Birth{}, wait)
	for _, want := range []api.Status{api.StatusWaiting, api.StatusWaiting, api.StatusInterrupted} {
		require.True(t, f.now(agent).InTurn())
		f.restart()
		require.Equal(t, want, f.now(agent).Status)
		require.NoError(t, f.CarryOn(f.ctx))
	}
	agent = f.now(agent)
	assert.Equal(t, []any{api.StatusInterrupted, 3}, []any{agent.Status, agent.Turns})
}

func TestOnlyRecentKillsInARowCountAgainstAnAgent(t *testing.T) {
	now := time.Now()
	cut := func(ago time.Duration) api.Turn {
		return api.Turn{Status: api.StatusInterrupted, EndedAt: new(now.Add(-ago))}
	}
	assert.True(t, keptBeingKilled([]api.Turn{cut(time.Minute), cut(time.Second)}, now))
	assert.False(t, keptBeingKilled([]api.Turn{cut(time.Second)}, now))
	assert.False(t, keptBeingKilled([]api.Turn{cut(2 * time.Hour), cut(time.Second)}, now))
	assert.False(t, keptBeingKilled([]api.Turn{cut(time.Minute), {Status: api.StatusDone, EndedAt: &now}}, now))
}
