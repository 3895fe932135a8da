package agent

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/settings"
)

func TestAParentThatWaitsHoldsNoSlotAndNoCheckout(t *testing.T) {
	f := newFixture(t, func(s *settings.Settings) { s.MaxWorkingAgents = 1 })
	wait, open := f.gate()
	parent := f.expect(f.start(Birth{}, "wait"), api.StatusWorking)
	child := f.expect(f.start(Birth{Parent: parent.ID}, wait), api.StatusWaiting)
	stranger := f.start(Birth{}, "wait")

	require.NoError(t, f.Yield(f.ctx, parent.ID, func() error {
		f.expect(child, api.StatusWorking)
		assert.True(t, f.until(parent, func(a api.Agent) bool { return a.Status == api.StatusWaiting }).InTurn())
		release, err := f.Hold(f.ctx, topsOf(parent))
		require.NoError(t, err)
		release()
		go func() {
			f.until(parent, func(a api.Agent) bool { return a.Activity == "Waiting for its turn to carry on" })
			open()
		}()
		return nil
	}))
	f.expect(child, api.StatusDone)
	f.expect(parent, api.StatusWorking)
	assert.Equal(t, api.StatusWaiting, f.now(stranger).Status, "the parent went to the front")

	late, giveUp := context.WithCancel(f.ctx)
	require.NoError(t, f.Yield(late, parent.ID, func() error {
		f.expect(stranger, api.StatusWorking)
		require.NoError(t, f.Yield(f.ctx, parent.ID, func() error { return nil }), "a second wait needs no slot while the first goes on")
		giveUp()
		return nil
	}))
	f.until(parent, func(a api.Agent) bool {
		return a.Status == api.StatusWorking || strings.Contains(strings.Join(f.texts(parent, api.ItemNotice), ""), "maxWorkingAgents")
	})
	assert.Equal(t, api.StatusWaiting, f.now(parent).Status, "a wait that timed out does not take it over the limit")
	f.did(f.Stop(f.ctx, stranger.ID))
	assert.Equal(t, 1, f.expect(parent, api.StatusWorking).Turns)
}

func TestWaitingForSubagentsIsNoStall(t *testing.T) {
	f := newFixture(t, func(s *settings.Settings) { s.StallMinutes = 0.001 })
	parent := f.until(f.start(Birth{}, "wait"), func(a api.Agent) bool { return a.Stall != nil })
	require.NoError(t, f.Yield(f.ctx, parent.ID, func() error {
		f.until(f.start(Birth{Parent: parent.ID, Shared: true}, "wait"), func(a api.Agent) bool { return a.Stall != nil })
		assert.Nil(t, f.now(parent).Stall, "it has been silent for longer than its subagent")
		return nil
	}))
}

func TestAnAgentIsNotDoneWhileWorkIsOutstanding(t *testing.T) {
	f := newFixture(t)
	wait, open := f.gate()
	parent := f.outstanding(f.start(Birth{}, wait), api.Outstanding{Summary: "1 of 2"})
	assert.False(t, parent.Overseeing)
	open()
	parent = f.until(parent, func(a api.Agent) bool { return !a.InTurn() })
	assert.Equal(t, []any{api.StatusWaiting, "1 of 2", false}, []any{parent.Status, parent.Activity, parent.Unread})

	f.restart()
	assert.Equal(t, api.StatusWaiting, f.now(parent).Status, "it had no turn to interrupt")
	assert.Equal(t, api.StatusNeedsYou, f.outstanding(parent, api.Outstanding{Summary: "Held", NeedsYou: true}).Status)
	assert.Equal(t, "It broke", f.outstanding(parent, api.Outstanding{Summary: "It broke", Failed: true}).Error.Message)
	assert.Equal(t, 2, f.expect(f.send(parent, "say why"), api.StatusFailed).Turns)
	assert.Equal(t, api.StatusWaiting, f.outstanding(parent, api.Outstanding{Summary: "Again"}).Status)

	f.did(f.Stop(f.ctx, parent.ID))
	assert.Equal(t, api.StatusStopped, f.outstanding(parent, api.Outstanding{Summary: "Winding down"}).Status)
	assert.Equal(t, api.StatusStopped, f.outstanding(parent, api.Outstanding{}).Status, "work that was cut short is not done")
	assert.Equal(t, api.StatusWaiting, f.outstanding(parent, api.Outstanding{Summary: "Retried"}).Status)
	parent = f.outstanding(parent, api.Outstanding{})
	assert.Equal(t, []any{api.StatusDone, true, false}, []any{parent.Status, parent.Unread, parent.Overseeing})

	rows, err := f.opts.Store.Events(f.ctx, 0, parent.ID)
	require.NoError(t, err)
	for _, row := range rows {
		assert.NotRegexp(t, `"status":"done","harness".*"outstanding"`, row.Doc)
	}
}

func TestPauseStopContinueAndArchiveReachTheWholeTree(t *testing.T) {
	f := newFixture(t)
	top := f.idle(Birth{}, api.StartAgent{})
	finished := f.idle(Birth{Parent: top.ID, Shared: true}, api.StartAgent{})
	f.outstanding(top, api.Outstanding{Summary: "Working"})
	// One that has said nothing is sent the same prompt when it is continued.
	child := f.start(Birth{Parent: top.ID}, "wait")
	grandchild := f.start(Birth{Parent: child.ID, Shared: true}, "wait")
	live := []api.Agent{child, grandchild}
	expectAll := func(status api.Status, paused bool) {
		t.Helper()
		for _, agent := range live {
			assert.Equal(t, paused, f.expect(agent, status).Pause != nil)
		}
	}
	expectAll(api.StatusWorking, false)

	assert.NotNil(t, f.did(f.Pause(f.ctx, top.ID)).Pause)
	live = append(live, f.start(asStep(top), "wait"))
	expectAll(api.StatusStopped, true)
	f.restart()
	assert.Equal(t, api.StatusWaiting, f.did(f.Continue(f.ctx, top.ID)).Status)
	expectAll(api.StatusWorking, false)

	paused, err := f.PauseAll(f.ctx)
	require.NoError(t, err)
	assert.Len(t, paused.Agents, 4)
	continued, err := f.ContinueAll(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, []int{4, 0}, []int{len(continued.Agents), len(continued.Refused)})

	f.OnStop(func(_ context.Context, agent api.Agent) error {
		if agent.ID == top.ID {
			assert.Equal(t, api.StatusStopped, agent.Status)
			_, err := f.try(Birth{Parent: child.ID}, api.StartAgent{Prompt: "too late"})
			assert.ErrorIs(t, err, errStoppedAbove)
		}
		return nil
	})
	f.did(f.Stop(f.ctx, top.ID))
	expectAll(api.StatusStopped, false)
	step, live := live[2], live[:2]
	assert.Equal(t, api.StatusWaiting, f.did(f.Continue(f.ctx, top.ID)).Status)
	expectAll(api.StatusWorking, false)
	assert.Equal(t, []api.Status{api.StatusStopped, api.StatusDone}, []api.Status{f.now(step).Status, f.now(finished).Status})

	f.did(f.Update(f.ctx, finished.ID, api.UpdateAgent{Archived: new(true)}))
	f.did(f.Update(f.ctx, top.ID, api.UpdateAgent{Archived: new(true)}))
	expectAll(api.StatusStopped, false)
	assert.True(t, f.now(grandchild).Archived)
	f.did(f.Update(f.ctx, top.ID, api.UpdateAgent{Archived: new(false)}))
	assert.Equal(t, []bool{false, true}, []bool{f.now(grandchild).Archived, f.now(finished).Archived})
}

func TestPauseAllHoldsAParentWhoseTurnEndsAtThatMoment(t *testing.T) {
	f := newFixture(t)
	answered := make(chan struct{})
	f.opts.Harnesses = watchedHarnesses{f.opts.Harnesses, func(ctx context.Context, message harness.Message) {
		if strings.HasSuffix(message.Text, "proposed") {
			close(answered)
			<-ctx.Done() // the pause comes too late to cut the turn short
		}
	}}
	parent := f.outstanding(f.start(Birth{}, "say proposed"), api.Outstanding{Summary: "0 of 2"})
	<-answered

	paused, err := f.PauseAll(f.ctx)
	require.NoError(t, err)
	require.Len(t, paused.Agents, 1)
	assert.Equal(t, &api.Pause{Reason: api.PauseUser}, f.now(parent).Pause)
	assert.NotNil(t, f.expect(f.start(asStep(parent), "wait"), api.StatusStopped).Pause, "no step gets to work under it")

	parent = f.did(f.Continue(f.ctx, parent.ID))
	assert.Equal(t, []any{api.StatusWaiting, 1}, []any{parent.Status, parent.Turns}, "its finished turn is not repeated")
}

func TestOneBudgetCoversTheTree(t *testing.T) {
	f := newFixture(t, func(s *settings.Settings) { s.AgentBudget = api.Budget{USD: 1000} })
	top := f.idle(Birth{}, api.StartAgent{})
	f.outstanding(top, api.Outstanding{Summary: "Working"})
	child := f.expect(f.start(Birth{Parent: top.ID}, "cost 600"), api.StatusDone)
	assert.Zero(t, child.Budget)
	sibling := f.expect(f.start(Birth{Parent: top.ID, Shared: true}, "wait"), api.StatusWorking)
	grandchild := f.start(Birth{Parent: child.ID, Shared: true}, "say spending", "cost 600", "wait")

	for _, agent := range []api.Agent{grandchild, sibling} {
		assert.Equal(t, &api.Pause{Reason: api.PauseBudget, BudgetOf: top.ID}, f.expect(agent, api.StatusNeedsYou).Pause)
	}
	top = f.expect(top, api.StatusNeedsYou)
	assert.Contains(t, top.Error.Message, "The agent and its subagents have used their budget of $1000.00")
	assert.InDelta(t, 1200, top.TreeUsage().Dollars(), 0.001)
	f.refused(api.CodeOverBudget, top.ID)(f.Continue(f.ctx, grandchild.ID))

	f.restart()
	f.refused(api.CodeOverBudget, "their budget")(f.Continue(f.ctx, top.ID))
	f.did(f.Update(f.ctx, top.ID, api.UpdateAgent{Budget: &api.Budget{USD: 5000}}))
	assert.Equal(t, api.StatusWaiting, f.did(f.Continue(f.ctx, top.ID)).Status)
	f.expect(sibling, api.StatusWorking)
	f.expect(grandchild, api.StatusDone)
}
