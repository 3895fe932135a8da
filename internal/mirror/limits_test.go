package mirror

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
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
