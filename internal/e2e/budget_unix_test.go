//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestEachKindOfBudgetPausesItsAgentInMidTurn(t *testing.T) {
	w := newWorld(t)
	w.setSettings(map[string]any{"unpriced": map[string]any{"tokensPerUsd": 1000, "minutesPerUsd": 0.002}})
	cases := []struct {
		budget     api.Budget
		step, says string
		id         string
	}{
		{budget: api.Budget{USD: 1000}, step: "cost 1500", says: "budget of $1000.00."},
		{budget: api.Budget{Tokens: 500}, step: "tokens 600 10", says: "budget of 500 tokens."},
		{budget: api.Budget{Minutes: 0.002}, step: "say slow", says: "budget of 0.002 minutes."},
		{budget: api.Budget{USD: 1000}, step: "cost 0.01\ntokens 2000000 10", says: "$1 stands for 1,000 tokens"},
		{budget: api.Budget{USD: 1000}, step: "tokens 2000000 10", says: "$1 stands for 1,000 tokens"},
		{budget: api.Budget{USD: 1}, step: "say slow", says: "$1 stands for 0.002 minutes"},
	}
	for i, c := range cases {
		cases[i].id = w.startWith(api.StartAgent{Prompt: script("write kept.txt x", c.step, "wait"), Budget: &c.budget}).ID
	}
	for i, c := range cases {
		agent := w.expectPause(c.id, api.StatusNeedsYou, api.PauseBudget)
		assert.Contains(t, agent.Error.Message, c.says)
		assert.Equal(t, 1, agent.Turns, "it did not resume by itself")
		assert.Equal(t, i >= 4, strings.Contains(strings.Join(w.texts(c.id, api.ItemNotice), "\n"), "reports no cost"), c.says)
		_, err := w.c.Continue(w.Ctx, c.id)
		requireCode(t, api.CodeOverBudget, err)
	}

	id := cases[0].id
	assert.Len(t, w.send(id, "recall").Queue, 1)
	require.NoError(t, w.c.StopDaemon(w.Ctx))
	w.c = w.Connect()
	assert.True(t, w.checkout(w.expectPause(id, api.StatusNeedsYou, api.PauseBudget)).Exists("kept.txt"))
	w.Run("continue", id, "--budget", "2000")
	assert.Contains(t, w.lastSaid(id), "I remember: write kept.txt")
	assert.Equal(t, 2, w.expect(id, api.StatusDone).Usage.Turns, "carrying on is not a new turn")

	assert.Nil(t, must(w.c.Stop(w.Ctx, cases[1].id))(t).Agent.Pause)
}

func TestTurnsAndTheDayHaveBudgets(t *testing.T) {
	w := newWorld(t)
	w.setSettings(map[string]any{"agentBudget": map[string]any{"turns": 1}, "dailyBudget": map[string]any{"usd": 1}})
	wait, open := w.gate()
	first := w.start("cost 0.5", "context 900 1000", "compact", "compact", wait)
	queued := w.send(first.ID, "say second").Queue[0]
	open()
	first = w.expectPause(first.ID, api.StatusNeedsYou, api.PauseBudget)
	assert.Equal(t, []int{1, 1, 1000, 2}, []int{first.Turns, len(first.Queue), first.Context.Size, first.Context.Compactions})
	assert.Contains(t, w.texts(first.ID, api.ItemNotice)[1], "splitting")
	assert.Equal(t, api.StatusDone, must(w.c.Unqueue(w.Ctx, first.ID, queued.ID))(t).Agent.Status)

	w.finish("cost 0.75") // the report that uses up the day's budget is its last
	late := w.expectPause(w.start("say at last").ID, api.StatusNeedsYou, api.PauseDailyBudget)
	assert.Empty(t, w.texts(late.ID, api.ItemMessage))
	assert.Equal(t, late.ID, must(w.c.ContinueAll(w.Ctx))(t).Refused[0].Agent)
	today := must(w.c.Usage(w.Ctx, 7))(t).Days[0]
	assert.InDelta(t, 1.25, today.Usage.Dollars(), 1e-9)
	assert.Equal(t, 2, today.Usage.Turns)
	assert.Equal(t, "cost 0.75", today.Agents[0].Title)

	assert.Contains(t, w.Run("budget", "--daily", "--usd", "5"), "$1.25")
	w.Run("continue", "--all")
	w.expect(late.ID, api.StatusDone)
	assert.Equal(t, []string{"at last"}, w.texts(late.ID, api.ItemMessage))
}

func TestAnEstimateCountsForTheDayUntilACostReplacesIt(t *testing.T) {
	w := newWorld(t)
	w.setSettings(map[string]any{"unpriced": map[string]any{"tokensPerUsd": 1000, "minutesPerUsd": 100}, "dailyBudget": map[string]any{"usd": 1}})
	w.commitConfig(".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command",
		"command": "if [ -e unfinished ]; then rm unfinished; echo tokens 500 0 >&2; echo cost 0.01 >&2; exit 2; fi"}]}]}}`)
	priced := w.expect(w.startWith(api.StartAgent{TrustSetup: true, Prompt: script("write unfinished x", "tokens 700 0", "cost 0.01")}).ID, api.StatusDone)
	assert.InDelta(t, 0.02, priced.Usage.Dollars(), 1e-9)
	assert.Zero(t, priced.Usage.UnpricedTokens)

	first := w.until(w.start("tokens 900 0", "wait").ID, func(a api.Agent) bool { return a.Usage.InputTokens > 0 })
	assert.Equal(t, 900, first.Usage.UnpricedTokens, "it is stored, so a crash keeps it")
	second := w.expectPause(w.start("tokens 900 0", "wait").ID, api.StatusNeedsYou, api.PauseDailyBudget)
	assert.Equal(t, 900, second.Usage.InputTokens)
}
