package real

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestAnImageIsShownAndAVideoPlaysAndIsSaved(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	c := u.daemon()
	workspace, err := c.AddWorkspace(t.Context(), api.AddWorkspace{Roots: []string{gitrepo.New(t).Dir}, Trust: true})
	require.NoError(t, err)
	const blue = "ffmpeg -nostdin -v error -f lavfi -i color=blue:size=320x200:rate=5:duration=1"
	state, err := c.StartAgent(t.Context(), api.StartAgent{
		Workspace: workspace.ID, Title: "Show it", Harness: api.HarnessTerminal,
		Prompt: `cd "$SPINNEY_ARTIFACTS" && ` + blue + " -frames:v 1 shot.png && " + blue + " -c:v libvpx clip.webm",
	})
	require.NoError(t, err)
	w.Eval(fmt.Sprintf(`location.hash = "#/agents/%s"`, state.Agent.ID), nil)

	w.WaitFor(window.Role("button", "2 artifacts"))
	w.Click(window.Text("Turns"))
	w.WaitUntil(`document.querySelector("figure canvas")?.getContext("2d").getImageData(9, 9, 1, 1).data[2] > 250`)
	w.WaitUntil(`document.querySelector("video")?.videoWidth === 320`)
	w.Click(window.Label("clip.webm"))
	w.WaitUntil(`document.querySelector("video").ended`)
	w.Screenshot(filepath.Join(t.ArtifactDir(), "artifacts.png"))

	w.Click(window.Role("button", "Enlarge shot.png"))
	w.WaitFor(window.Role("button", "Actual size, 320 × 200 pixels"))
	w.Press("Right")
	w.WaitFor(window.Text("2 of 2"))
	w.Click(window.Text("Save as…"))
	u.desktop.Focus("Save as")
	u.desktop.Press("Return")
	w.WaitFor(window.Text("Saved clip.webm"))
	saved, err := os.ReadFile(filepath.Join(filepath.Dir(u.home), "clip.webm"))
	made, other := os.ReadFile(filepath.Join(u.home, "outputs", state.Agent.ID, "artifacts", "clip.webm"))
	require.NoError(t, errors.Join(err, other))
	assert.Equal(t, made, saved)
	assert.Empty(t, w.ConsoleErrors())
}
