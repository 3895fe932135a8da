package agent

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

var toBox = api.Moving{ID: "move", To: "box"}

func (f *fixture) seq(agent api.Agent) int64 {
	seq, err := store.Get(f.ctx, f.opts.Store, func(tx *store.Tx) (int64, error) { return tx.Seq(agent.ID) })
	require.NoError(f.t, err)
	return seq
}

// said leaves out the harness's echo of a retelling.
func (f *fixture) said(agent api.Agent) []string {
	return slices.DeleteFunc(f.texts(agent, api.ItemMessage), func(text string) bool { return strings.HasPrefix(text, "You said:") })
}

func TestAFrozenTreeStandsStillThroughARestartAndThenCarriesOn(t *testing.T) {
	f := newFixture(t)
	wait, open := f.gate()
	parent := f.idle(Birth{}, api.StartAgent{})
	child := f.expect(f.start(Birth{Parent: parent.ID}, wait, "say carried on"), api.StatusWorking)

	tree, err := f.Freeze(f.ctx, parent.ID, toBox)
	require.NoError(t, err)
	require.Equal(t, []string{parent.ID, child.ID}, idsOf(tree))
	assert.Equal(t, api.StatusDone, tree[0].Status)
	assert.Equal(t, api.StatusWaiting, tree[1].Status)
	still := []int64{f.seq(parent), f.seq(child)}

	_, err = f.Freeze(f.ctx, parent.ID, api.Moving{ID: "another"})
	assert.True(t, api.HasCode(err, api.CodeBusy), err)
	f.refused(api.CodeBusy, "is moving to box")(f.try(Birth{Parent: parent.ID}, api.StartAgent{Prompt: "say no"}))
	f.refused(api.CodeBusy, "is moving to box")(f.Continue(f.ctx, child.ID))
	f.refused(api.CodeBusy, "is moving to box")(f.Update(f.ctx, parent.ID, api.UpdateAgent{Model: new("other")}))
	require.NoError(t, f.Tell(f.ctx, parent.ID, "A notice", ""))
	f.send(parent, "say withdrawn")
	f.send(parent, "say second")
	waiting := f.send(parent, "say wrong")
	assert.Equal(t, []api.Status{api.StatusWaiting, api.StatusDone}, []api.Status{waiting.Status, waiting.LastStatus})
	require.Len(t, waiting.Queue, 3)
	assert.True(t, waiting.Queue[0].Undelivered)
	f.did(f.Unqueue(f.ctx, parent.ID, waiting.Queue[0].ID))
	f.did(f.UpdateMessage(f.ctx, parent.ID, waiting.Queue[2].ID, api.UpdateMessage{Text: new("say first"), Position: new(0)}))

	f.restart()
	assert.Equal(t, still, []int64{f.seq(parent), f.seq(child)})
	assert.Equal(t, api.StatusWaiting, f.now(child).Status)

	open()
	require.NoError(t, f.Thaw(f.ctx, parent.ID, api.Errorf(api.CodeHostUnreachable, "No way there.")))
	assert.Nil(t, f.expect(parent, api.StatusDone).MoveError, "a turn has gone well since")
	assert.Equal(t, []string{"first", "second"}, f.said(parent))
	assert.Contains(t, f.texts(parent, api.ItemNotice), "A notice")
	assert.Equal(t, 2, f.expect(child, api.StatusDone).Turns)
	assert.Contains(t, strings.Join(f.said(child), ""), "carried on")
}

func TestAHeldFirstTurnRunsOnlyOnAnotherHostOrWhenAsked(t *testing.T) {
	f := newFixture(t)
	f.refused(api.CodeInvalid, "meant for box")(f.try(Birth{}, api.StartAgent{Prompt: "say no", Host: "box"}))
	stays, goes := f.start(Birth{Moving: &toBox}, "say asked"), f.start(Birth{Moving: &toBox}, "say arrived")
	f.restart()

	require.NoError(t, f.Thaw(f.ctx, stays.ID, api.Errorf(api.CodeHostRefused, "The key was refused.")))
	assert.Equal(t, api.CodeHostRefused, f.expect(stays, api.StatusFailed).Error.Code)
	assert.Empty(t, f.said(stays))
	assert.Equal(t, "The key was refused.", f.now(stays).MoveError.Message)
	assert.Nil(t, f.expect(f.did(f.Continue(f.ctx, stays.ID)), api.StatusDone).MoveError)
	assert.Equal(t, []string{"asked"}, f.said(stays))

	ids := []string{goes.ID}
	require.NoError(t, f.HandOver(f.ctx, ids, api.HostHome, nil, nil, nil))
	f.refused(api.CodeBusy, "not on this machine")(f.Send(f.ctx, goes.ID, api.SendMessage{Text: "say no"}))
	f.restart()
	assert.Equal(t, api.StatusWaiting, f.now(goes).Status, "recovery leaves alone an agent that is not its own")
	for range 2 {
		require.NoError(t, f.TakeOver(f.ctx, ids, nil, nil))
		require.NoError(t, f.Thaw(f.ctx, goes.ID, nil))
	}
	goes = f.expect(goes, api.StatusDone)
	assert.Equal(t, []int{3, 1}, []int{goes.Epoch, goes.Turns})
	assert.Equal(t, []string{"arrived"}, f.said(goes))

	bound := f.start(Birth{Parent: goes.ID, Prepare: func(a *api.Agent) { a.Subagent.Bound = true }}, "say no")
	assert.Len(t, f.send(bound, "say later").Queue, 1)
	bound = f.did(f.Stop(f.ctx, bound.ID))
	assert.Equal(t, api.StatusStopped, bound.Status)
	assert.False(t, bound.IsBound())
	assert.Empty(t, f.said(bound))
}

func TestADeliveryIsTakenOnce(t *testing.T) {
	f := newFixture(t)
	agent := f.idle(Birth{}, api.StartAgent{})
	deliveries := []Delivery{
		{Number: 1, Note: &Note{Notice: "Once"}},
		{Number: 3, Letter: &Letter{ID: api.NewID(), Text: "say once"}},
	}
	for range 2 {
		for _, d := range deliveries {
			require.NoError(t, f.Deliver(f.ctx, agent.ID, d))
		}
		assert.EqualValues(t, 3, f.expect(agent, api.StatusDone).Delivered)
		f.restart()
	}
	assert.Equal(t, []string{"once"}, f.said(agent))
	assert.Equal(t, []string{"Once"}, f.texts(agent, api.ItemNotice))

	next := Delivery{Number: 4, Letter: &Letter{ID: api.NewID(), Text: "say never"}}
	_, err := f.Freeze(f.ctx, agent.ID, toBox)
	require.NoError(t, err)
	assert.True(t, api.HasCode(f.Deliver(f.ctx, agent.ID, next), api.CodeBusy), "it stays with its sender")
	require.NoError(t, f.Thaw(f.ctx, agent.ID, nil))

	f.did(f.Amend(f.ctx, agent.ID, func(a *api.Agent) error { a.Discarded = &api.Discarded{}; return nil }))
	require.NoError(t, f.Deliver(f.ctx, agent.ID, next))
	assert.EqualValues(t, 4, f.expect(agent, api.StatusFailed).Delivered)
	assert.Contains(t, f.texts(agent, api.ItemNotice)[1], "say never", "a refused message keeps its text, and holds up no other")
}
