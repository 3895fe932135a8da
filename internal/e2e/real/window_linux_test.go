package real

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func (w *world) openWindow(args ...string) *window.Window {
	return window.NewDesktop(w.t).Open(built(w.t, "spinney-desktop"), w.Env, args...)
}

func TestTheMainJobInTheRealWindow(t *testing.T) {
	w := newWorld(t)
	before := w.repo.Fingerprint()
	gate := model.NewGate()
	w.model.Script("Raise the price of apples", model.Read("prices.txt"), model.Edit("prices.txt", "apple 1", "apple 9"), model.Say("Apples cost nine."))
	w.model.Script("Now note it down", model.Write("NOTES.md", "Apples went up.\n").After(gate), model.Say("Finished while you were away."))

	ui := w.openWindow()
	ui.Click(window.Role("button", "Add a folder"))
	ui.ChooseFolder("Add a workspace", w.repo.Dir)
	ui.Click(window.Role("button", "Trust this folder"))
	ui.Click(window.Role("button", "Permissions:"))
	ui.Click(window.Role("menuitemradio", "Ask first"))
	ui.Fill(window.Label("Task"), "Raise the price of apples")
	ui.Click(window.Role("button", "Start agent"))

	assert.Contains(t, ui.WaitFor(window.Role("region", "Approval")), "apple 9")
	ui.Click(window.Role("button", "Allow once"))
	ui.WaitFor(window.Text("Apples cost nine."))
	ui.WaitUntil(`[...document.querySelectorAll("diffs-container")].some((diff) => diff.shadowRoot.textContent.includes("apple 9"))`)

	ui.Click(window.Role("button", "Apply"))
	ui.WaitFor(window.Text("Applied 1 file"))
	assert.Equal(t, "apple 9\nbread 2\ncheese 3\ndates 4\neggs 50\n", w.repo.Read("prices.txt"), "both the agent's edit and the user's")
	assert.Equal(t, before, w.repo.Fingerprint())

	ui.Click(window.Role("button", "Permissions:"))
	ui.Click(window.Role("menuitemradio", "Allow edits"))
	ui.Fill(window.Label("Follow-up"), "Now note it down")
	ui.Press("Return")
	w.reach(gate)
	assert.Empty(t, ui.ConsoleErrors())
	ui.Kill()

	c := w.Connect()
	agents, err := c.Agents(w.Ctx, false)
	require.NoError(t, err)
	require.Equal(t, "claude", agents[0].Harness)
	require.Equal(t, api.StatusWorking, agents[0].Status)
	gate.Open()
	w.Expect(c, agents[0].ID, api.StatusDone)

	ui = ui.Reopen()
	ui.WaitFor(window.Role("heading", "Ready for review"))
	ui.Click(window.Role("link", "Raise the price of apples"))
	ui.WaitFor(window.Text("Finished while you were away."))
	ui.WaitFor(window.Text("Apples cost nine."))
	ui.Click(window.Role("button", "Apply"))
	ui.WaitFor(window.Text("Applied 1 file"))
	assert.Equal(t, "Apples went up.\n", w.repo.Read("NOTES.md"))
}

func TestFiftyThousandChunksFromARealHarnessReachTheWindow(t *testing.T) {
	w := newWorld(t)
	c := w.Connect()
	gate := model.NewGate()
	w.model.Script("Say hello", model.Say("Hello from the other agent."))
	w.model.Script("Count far", model.Chunks(50_000).After(gate))
	other := w.Expect(c, w.start(c, "codex", "Say hello").ID, api.StatusDone)
	counter := w.start(c, "claude", "Count far")

	ui := w.openWindow(counter.ID)
	ui.WaitFor(window.Role("heading", counter.Title))
	gate.Open()
	ui.WaitFor(window.Text("1 2 3 4 5 "))
	ui.Click(window.Role("link", other.Title))
	ui.WaitFor(window.Text("Hello from the other agent."))
	ui.Click(window.Role("link", counter.Title))
	w.Expect(c, counter.ID, api.StatusDone)
	ui.WaitFor(window.Text("49999 50000"))

	var want strings.Builder
	for i := 1; i <= 50_000; i++ {
		want.WriteString(strconv.Itoa(i) + " ")
	}
	assert.True(t, strings.Contains(w.Run("log", counter.ID), want.String()), "the reply is not whole and in order")
}
