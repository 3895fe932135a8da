package e2e

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestEachPermissionModeHolds(t *testing.T) {
	w := newWorld(t)
	const edit, command, escape = "write made.txt x", "run echo x > made.txt", "write ../made.txt x"
	for _, c := range []struct {
		mode   api.Permissions
		step   string
		status api.Status
		made   bool
	}{
		{api.PermissionsReadOnly, edit, api.StatusDone, false},
		{api.PermissionsReadOnly, command, api.StatusDone, false},
		{api.PermissionsAsk, edit, api.StatusNeedsYou, false},
		{api.PermissionsEdits, edit, api.StatusDone, true},
		{api.PermissionsEdits, command, api.StatusNeedsYou, false},
		{api.PermissionsEdits, escape, api.StatusNeedsYou, false},
		{api.PermissionsAuto, command, api.StatusDone, true},
	} {
		agent := w.expect(w.startWith(api.StartAgent{Prompt: c.step, Permissions: c.mode}).ID, c.status)
		assert.Equal(t, c.made, w.checkout(agent).Exists("made.txt"), "%s: %s", c.mode, c.step)
		assert.False(t, w.checkout(agent).Exists("../made.txt"))
	}
}

func TestTheFirstAnswerWins(t *testing.T) {
	w := newWorld(t)
	agent := w.expect(w.start("run echo x > made.txt").ID, api.StatusNeedsYou)
	assert.Equal(t, "Wants to run echo x > made.txt", agent.Activity)
	request := must(w.c.Approvals(w.Ctx, agent.ID))(t).Items[0]

	won := make(chan api.Decision, 8)
	var all sync.WaitGroup
	for i := range cap(won) {
		all.Go(func() {
			decision := []api.Decision{api.DecisionApproved, api.DecisionDenied}[i%2]
			if _, err := w.c.Answer(w.Ctx, agent.ID, request.Number, decision); err == nil {
				won <- decision
			} else {
				assert.True(t, api.HasCode(err, api.CodeRefused), err)
			}
		})
	}
	all.Wait()
	require.Len(t, won, 1)
	decision := <-won

	w.expect(agent.ID, api.StatusDone)
	assert.Equal(t, decision, w.items(agent.ID, api.ItemApproval)[0].Approval.Decision)
	assert.Equal(t, decision == api.DecisionApproved, w.checkout(agent).Exists("made.txt"))
}

func TestAWiderModeAnswersOpenRequests(t *testing.T) {
	w := newWorld(t)
	agent := w.expect(w.startWith(api.StartAgent{Prompt: script("write a.txt x", "write b.txt y"), Permissions: api.PermissionsAsk}).ID, api.StatusNeedsYou)
	must(w.c.UpdateAgent(w.Ctx, agent.ID, api.UpdateAgent{Permissions: new(api.PermissionsEdits)}))(t)
	assert.Equal(t, 2, w.expect(agent.ID, api.StatusDone).Checkouts[0].Changes.Files)
}

func TestStopCancelsOpenRequests(t *testing.T) {
	w := newWorld(t)
	agent := w.expect(w.start("run echo x > made.txt").ID, api.StatusNeedsYou)
	assert.Equal(t, api.StatusStopped, must(w.c.Stop(w.Ctx, agent.ID))(t).Agent.Status)

	request := w.items(agent.ID, api.ItemApproval)[0]
	assert.Equal(t, api.DecisionCancelled, request.Approval.Decision)
	_, err := w.c.Answer(w.Ctx, agent.ID, request.Number, api.DecisionApproved)
	requireCode(t, api.CodeRefused, err)
	assert.False(t, w.checkout(agent).Exists("made.txt"))
}
