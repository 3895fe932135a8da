package real

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestALocalModelIsSteeredAndQuestionedInTheRealWindow(t *testing.T) {
	w := newWorld(t)
	w.WriteSettings(map[string]any{})
	gate := model.NewGate()
	w.model.Script("Raise the price of apples", model.Read("prices.txt").After(gate))
	w.model.Script("Which file", model.Say("It will be the price list."))
	steered := w.model.Script("Make it seven", model.Edit("prices.txt", "apple 1", "apple 7"), model.Run("git commit -qam Seven"), model.Say("Apples cost seven."))
	shoot := func(ui *window.Window, name string) { ui.Screenshot(filepath.Join(t.ArtifactDir(), name+".png")) }

	ui := w.openWindow()
	ui.WaitFor(window.Role("button", "Paste a key"))
	shoot(ui, "first-run")
	ui.Click(window.Role("button", "Use a local model"))
	ui.Fill(window.Label("Address"), w.model.URL+"/v1")
	ui.Click(window.Role("button", "Connect"))
	ui.Click(window.Role("button", "Use for new agents"))
	ui.WaitForNo(window.Role("button", "Use for new agents"))
	ui.Click(window.Role("button", "Add a folder"))
	ui.ChooseFolder("Add a workspace", w.repo.Dir)
	ui.Click(window.Role("button", "Trust this folder"))
	ui.Fill(window.Label("Task"), "Raise the price of apples")
	ui.Click(window.Role("button", "Start agent"))
	w.reach(gate)

	ui.Fill(window.Label("Follow-up"), "/btw Which file?")
	ui.Press("Return")
	ui.WaitFor(window.Text("It will be the price list."))
	ui.Fill(window.Label("Follow-up"), "Make it seven")
	ui.Press("ctrl+Return")
	ui.WaitFor(window.Text("Steering at the next tool call"))
	shoot(ui, "steering")
	gate.Open()
	assert.Contains(t, ui.WaitFor(window.Role("region", "Approval")), "git commit")
	ui.Click(window.Role("button", "Allow once"))
	ui.WaitFor(window.Text("Apples cost seven."))
	ui.Click(window.Role("button", "Context, cost and budget"))
	ui.WaitFor(window.Text("of 200K tokens"))
	shoot(ui, "ring")

	assert.Equal(t, "Seven", w.repo.Git("log", "-1", "--format=%s", "spinney/raise-the-price-of"), "it committed inside its sandbox")
	assert.NotContains(t, steered.Requests()[0].Body, "Which file")
	assert.Empty(t, w.model.Rejections())
	assert.Empty(t, ui.ConsoleErrors())
}
