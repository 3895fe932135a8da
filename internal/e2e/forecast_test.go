package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func (w *world) untilClashes(id string, count int) []api.Clash {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return len(a.Clashes) == count }).Clashes
}

func TestAgentsAreWarnedWhileTheyWorkAndBothAreSteered(t *testing.T) {
	w := newWorld(t)
	wait, open := w.gate()
	busy := strings.Replace(wait, "wait", "busy", 1)
	older := w.start("write README.md the older one's line", busy)
	newer := w.start("write README.md the newer one's line", busy)
	assert.Equal(t, []api.Clash{{With: newer.ID, Root: w.repo.Dir, Paths: []string{"README.md"}}}, w.untilClashes(older.ID, 1))
	w.untilClashes(newer.ID, 1)

	told := must(w.c.TellOfConflict(w.Ctx, newer.ID, api.TellOfConflict{With: older.ID, Note: "Mind the heading"}))(t)
	assert.Equal(t, []string{older.ID, newer.ID}, []string{told.Keeps.ID, told.GivesWay.ID})
	open()
	for id, phrases := range map[string][]string{
		older.ID: {"keep yours", "```\nthe newer one's line\n```", "Mind the heading"},
		newer.ID: {"Rework yours", "```\nthe older one's line\n```", "Mind the heading"},
	} {
		assert.Equal(t, 1, w.expect(id, api.StatusDone).Turns, "it joined the running turn")
		prompts := w.texts(id, api.ItemPrompt)
		require.Len(t, prompts, 2)
		for _, phrase := range phrases {
			assert.Contains(t, prompts[1], phrase)
		}
	}

	w.send(newer.ID, "write README.md the older one's line")
	w.untilClashes(older.ID, 0)
	_, err := w.c.TellOfConflict(w.Ctx, newer.ID, api.TellOfConflict{With: older.ID})
	requireCode(t, api.CodeRefused, err)
}
