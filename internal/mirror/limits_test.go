package mirror

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

func (f *fixture) amend(change func(*api.Agent)) {
	_, err := f.agents.Amend(f.ctx, f.mine.ID, func(a *api.Agent) error { change(a); return nil })
	require.NoError(f.t, err)
}

func TestASiteCannotLoosenWhatWillHoldHere(t *testing.T) {
	f := newFixture(t)
	f.amend(func(a *api.Agent) { a.Harness, a.Terminal = api.HarnessTerminal, true })
	f.sayAgent(func(a *api.Agent) { a.Harness = api.HarnessTerminal })
	assert.True(t, f.heard(f.mine.ID).Terminal, "or its queue would pass for messages, and run here as commands")

	child := f.mine
	child.ID, child.Parent, child.Permissions = api.NewID(), &f.local.ID, api.PermissionsReadOnly
	child.Subagent = &api.Subagent{Depth: 1, Permissions: api.PermissionsReadOnly}
	f.put(child)
	claimed := f.theirs
	claimed.Subagent, claimed.Discarded = &api.Subagent{Permissions: api.PermissionsEdits}, &api.Discarded{Operation: api.NewID()}
	f.site.emit(api.Event{Kind: api.EventAgentUpdated, AgentID: child.ID, Seq: 1, Agent: &claimed})
	now := f.heard(child.ID)
	assert.Equal(t, []any{child.Permissions, child.Subagent}, []any{now.Permissions, now.Subagent}, "though its parent has more")
	assert.Nil(t, now.Discarded)
	assert.Equal(t, api.UpdateAgent{Permissions: &child.Permissions}, *(<-f.site.deliveries).Update)
}

func TestASiteCannotChangeTheModeOrReportWhatCannotHaveBeenSpent(t *testing.T) {
	f := newFixture(t)
	brought := api.Usage{CostUSD: new(4.0), InputTokens: 400, OutputTokens: 40, Seconds: 30}
	f.amend(func(a *api.Agent) { a.Mode, a.Usage, a.CreatedAt = api.ModePlan, brought, time.Now().Add(-time.Hour) })
	f.sayAgent(func(*api.Agent) {})
	now := f.heard(f.mine.ID)
	assert.Equal(t, []any{api.ModePlan, brought}, []any{now.Mode, now.Usage})
	assert.Equal(t, api.UpdateAgent{Mode: new(api.ModePlan)}, *(<-f.site.deliveries).Update)

	f.say(api.Event{Kind: api.EventTurnUpdated, Turn: &api.Turn{Number: 1, Status: api.StatusWorking}})
	f.sayAgent(func(a *api.Agent) {
		a.Usage = api.Usage{CostUSD: new(4.5), Turns: 1000, Seconds: 1e9, UnpricedSeconds: 1e9}
	})
	f.heard(f.mine.ID)
	today := read(f, func(tx *store.Tx) (api.Day, error) { return tx.Day(time.Now()) }).Usage
	assert.Equal(t, []any{0.5, 1}, []any{today.Dollars(), today.Turns})
	assert.Less(t, max(today.Seconds, today.UnpricedSeconds), 2*time.Hour.Seconds())

	f.sayAgent(func(*api.Agent) {})
	assert.Equal(t, brought, f.heard(f.mine.ID).Usage, "only what it spent there can be corrected")
}

func TestAnAgentWhoseMoveWaitsForALostHostCanBeArchived(t *testing.T) {
	f := newFixture(t)
	archive := func() error {
		_, err := f.agents.Update(f.ctx, f.mine.ID, api.UpdateAgent{Archived: new(true)})
		return err
	}
	f.amend(func(a *api.Agent) { a.Moving = &api.Moving{ID: "move", To: pod.Host, Committed: true} })
	assert.True(t, api.HasCode(archive(), api.CodeBusy))
	f.amend(func(a *api.Agent) { a.MoveError = api.Errorf(api.CodeHostUnreachable, "It is gone.") })
	require.NoError(t, archive())
}

func TestAStopGetsThroughToASiteThatCanBeGivenNoWork(t *testing.T) {
	f := newFixture(t)
	f.sayAgent(func(a *api.Agent) { a.Status, a.Overseeing = api.StatusWaiting, true })
	f.heard(f.mine.ID)
	f.unequipped.Store(true)
	go func() { // as its daemon would
		d := <-f.site.deliveries
		f.sayAgent(func(a *api.Agent) { a.Delivered, a.Status = d.Number, api.StatusStopped })
	}()
	_, err := f.agents.Stop(f.ctx, f.mine.ID)
	require.NoError(t, err)
	f.until(f.mine.ID, func(a api.Agent) bool { return a.Status == api.StatusStopped })
}
