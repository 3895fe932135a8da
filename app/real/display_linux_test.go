package real

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

// middleIsGreen tells that the button, which fills the middle of the display, has been drawn in the tab. It looks beside the pointer.
const middleIsGreen = `((canvas) => {
	const [red, green] = canvas?.width ? canvas.getContext("2d").getImageData(canvas.width / 2 - 50, canvas.height / 2, 1, 1).data : []
	return red < 40 && green > 215
})(document.querySelector("[aria-label=Desktop] canvas"))`

func TestAButtonOnAnAgentsDesktopIsClickedFromTheWindow(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	c := u.daemon()
	demo, err := c.Demo(t.Context())
	require.NoError(t, err)
	agent := demo.Agents[0]
	w.Eval(fmt.Sprintf(`location.hash = "#/agents/%s"`, agent.ID), nil)
	w.Click(window.Role("tab", "Desktop"))
	w.Click(window.Role("button", "Start desktop"))
	w.WaitFor(window.Text("Watching"))

	display, err := c.Desktop(t.Context(), agent.ID)
	require.NoError(t, err)
	require.Equal(t, api.DesktopRunning, display.State)
	var answer bytes.Buffer
	question := exec.CommandContext(t.Context(), "xmessage", "-print", "-center", "-timeout", "60", "-buttons", "Confirm:0",
		"-xrm", "*Confirm.background: #00ff00", "-xrm", "*Confirm.width: 500", "-xrm", "*Confirm.height: 300", "Order the apples?")
	question.Env, question.Stdout = []string{"DISPLAY=" + display.Display, "XAUTHORITY=" + display.Authority}, &answer
	require.NoError(t, question.Start())
	w.WaitUntil(middleIsGreen)
	w.Click(window.Role("button", "Take control"))
	w.WaitFor(window.Text("In control"))
	w.Screenshot(filepath.Join(t.ArtifactDir(), "desktop.png"))
	w.Click(window.Label("The agent’s screen, 1280 by 800"))
	require.NoError(t, question.Wait())
	assert.Equal(t, "Confirm\n", answer.String())

	w.Press("shift+Escape")
	w.WaitFor(window.Text("Watching"))
	assert.Empty(t, w.ConsoleErrors())
}
