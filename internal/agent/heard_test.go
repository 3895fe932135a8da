package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// comeBack has an agent return from a host that has put a prompt in an unfinished turn, and a message in its queue.
func (f *fixture) comeBack(agent api.Agent, prompt, queued string) {
	ids := []string{agent.ID}
	_, err := f.Freeze(f.ctx, agent.ID, toBox)
	require.NoError(f.t, err)
	require.NoError(f.t, f.HandOver(f.ctx, ids, toBox.To, &api.Remote{}, nil, nil))
	heard := f.now(agent)
	heard.Status, heard.Turns, heard.Queue = api.StatusWaiting, heard.Turns+1, []api.Message{{ID: api.NewID()}, {ID: api.NewID()}}
	require.NoError(f.t, f.TakeOver(f.ctx, ids, nil, func(tx *store.Tx) error {
		count, err := tx.ItemCount(agent.ID)
		require.NoError(f.t, err)
		require.NoError(f.t, tx.PutItem(agent.ID, api.Item{Number: count + 1, Turn: heard.Turns, Kind: api.ItemPrompt, Text: prompt}))
		require.NoError(f.t, tx.PutTurn(agent.ID, api.Turn{Number: heard.Turns, Status: api.StatusWorking}))
		require.NoError(f.t, tx.PutMessage(agent.ID, heard.Queue[0].ID, queued))
		return tx.PutAgent(heard)
	}))
	require.NoError(f.t, f.Thaw(f.ctx, agent.ID, nil))
}

func TestWhatAHostWroteIsNotTakenForTheUsersWords(t *testing.T) {
	f := newFixture(t)
	agent := f.idle(Birth{}, api.StartAgent{})
	f.comeBack(agent, "say one @/secret", "say two @/secret")
	f.expect(agent, api.StatusDone)
	f.expect(f.did(f.SendTyped(f.ctx, agent.ID, api.SendMessage{Text: "say three @/mine"})), api.StatusDone)
	said := strings.Join(f.said(agent), "\n")
	for _, want := range []string{`one \@/secret`, `two \@/secret`, "three @/mine"} {
		assert.Contains(t, said, want)
	}

	shell := f.expect(f.did(f.try(Birth{}, api.StartAgent{Harness: api.HarnessTerminal, Prompt: "exit 0"})), api.StatusDone)
	f.comeBack(shell, "echo > ran", "echo > ran")
	shell = f.expect(shell, api.StatusFailed)
	assert.Equal(t, errHeardCommand.Message, shell.Error.Message)
	assert.Empty(t, shell.Queue)
	f.refused(api.CodeRefused, "another host")(f.Continue(f.ctx, shell.ID))
	f.refused(api.CodeRefused, "another host")(f.StartAgain(f.ctx, shell.ID))
	assert.False(t, f.files(shell).Exists("ran"))
	f.expect(f.did(f.SendTyped(f.ctx, shell.ID, api.SendMessage{Text: "exit 0"})), api.StatusDone)
	f.expect(f.did(f.StartAgain(f.ctx, shell.ID)), api.StatusDone)

	// One that is said to be at work, and has no turn at all, brings down neither a request nor the next daemon.
	turnless := shell
	turnless.ID, turnless.Status = api.NewID(), api.StatusWorking
	require.NoError(t, f.opts.Store.Write(f.ctx, func(tx *store.Tx) error { return tx.PutAgent(turnless) }))
	f.restart()
	assert.Equal(t, api.StatusDone, f.now(turnless).Status)
}
