package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func (w *world) startUnder(parent api.Agent, request api.StartSubagent) api.Agent {
	w.t.Helper()
	return must(w.c.StartSubagent(w.Ctx, parent.ID, request))(w.t).Agent
}

func TestATreeAtItsBudgetIsRaisedAndStoppedFromTheCommandLine(t *testing.T) {
	w := newWorld(t)
	waitEnds := func(id string, status int) string {
		t.Helper()
		output, err := w.Command("wait", id).CombinedOutput()
		var exit *exec.ExitError
		require.ErrorAs(t, err, &exit, string(output))
		require.Equal(t, status, exit.ExitCode(), string(output))
		return string(output)
	}
	parent := w.expect(w.startWith(api.StartAgent{Prompt: "cost 600", Title: "Top", Budget: &api.Budget{USD: 1000}}).ID, api.StatusDone)
	spender := w.startUnder(parent, api.StartSubagent{Title: "Spender", Prompt: script("say spending", "cost 600", "wait")})

	w.until(parent.ID, func(a api.Agent) bool { return a.Pause != nil })
	assert.Contains(t, waitEnds(parent.ID, 4), "spinney continue "+parent.ID+" --budget DOLLARS")
	assert.Contains(t, waitEnds(spender.ID, 4), "spinney budget "+parent.ID)
	assert.Regexp(t, `(?s)Top\n.*↳ Spender`, w.Run("list"))
	assert.Regexp(t, `With subagents +cost \$1200`, w.Run("show", parent.ID))
	assert.Regexp(t, `Parent +`+parent.ID, w.Run("show", spender.ID))

	w.Run("continue", parent.ID, "--budget", "5000")
	assert.Equal(t, 2, w.expect(spender.ID, api.StatusDone).Turns)

	asker := w.expect(w.startUnder(parent, api.StartSubagent{Prompt: "run echo hello"}).ID, api.StatusNeedsYou)
	assert.Contains(t, waitEnds(parent.ID, 4), "`spinney list` shows its subagents")
	w.Run("stop", parent.ID)
	w.expect(asker.ID, api.StatusStopped)
	parent = w.until(parent.ID, func(a api.Agent) bool { return len(a.Outstanding) == 0 })
	assert.Equal(t, api.StatusStopped, parent.Status, "hearing of its stopped subagent does not finish it")
}

func TestCleanupAndDiscardLeaveWhatAFamilyNeeds(t *testing.T) {
	w := newWorld(t)
	loner, parent := w.finish("say alone"), w.finish("say ready")
	finished := w.startUnder(parent, api.StartSubagent{Prompt: "write result.txt x"})
	sharer := w.startUnder(parent, api.StartSubagent{Prompt: "say here", Shared: new(true)})
	w.expect(parent.ID, api.StatusDone)
	running := w.startUnder(parent, api.StartSubagent{Prompt: "wait"})

	w.limit(map[string]any{"worktreeMaxCount": 1})
	w.gc()
	for id, kept := range map[string]bool{loner.ID: false, parent.ID: true, finished.ID: true, sharer.ID: true, running.ID: true} {
		assert.Equal(t, kept, must(w.c.Agent(w.Ctx, id))(t).Agent.Discarded == nil)
	}
	for _, command := range []string{"discard", "promote"} {
		output, _ := w.Command(command, sharer.ID).CombinedOutput()
		assert.Contains(t, string(output), "has none of its own", command)
	}
	output, _ := w.Command("rewind", parent.ID, "0").CombinedOutput()
	assert.Contains(t, string(output), "subagents are at work")
	assert.DirExists(t, parent.Checkouts[0].Path)

	w.Run("discard", parent.ID)
	w.expect(running.ID, api.StatusStopped)
	_, err := w.c.Send(w.Ctx, sharer.ID, api.SendMessage{Text: "cwd"})
	requireCode(t, api.CodeRefused, err)
	w.Run("restore", parent.ID)
	w.Run("send", sharer.ID, "cwd")
	assert.Equal(t, must(w.c.Agent(w.Ctx, parent.ID))(t).Agent.Checkouts[0].Path, w.lastSaid(sharer.ID))
}
