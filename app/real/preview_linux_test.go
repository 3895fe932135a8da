package real

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

// ourFrames counts the frames, at any depth, that have the UI's own origin.
const ourFrames = `(function count(parent) {
	return Array.from({length: parent.length}, (_, i) => parent[i]).reduce((sum, frame) => {
		try { return sum + count(frame) + Number(frame.location.protocol === location.protocol) } catch { return sum + count(frame) }
	}, 0)
})(window)`

func TestAPreviewedPageReachesNeitherTokenNorBridge(t *testing.T) {
	u := newUser(t)
	opener := filepath.Join(u.bin, "xdg-open")
	require.NoError(t, os.WriteFile(opener, []byte("#!/bin/sh\necho \"$@\" >> \"$0.log\"\n"), 0o700))
	w := u.open()
	w.WaitFor(welcome)
	c := u.daemon()
	daemon, err := c.Daemon(t.Context())
	require.NoError(t, err)
	demo, err := c.Demo(t.Context())
	require.NoError(t, err)
	agent := demo.Agents[0]

	server, err := filepath.Abs("../../internal/testkit/nosypage/server.mjs")
	require.NoError(t, err)
	project, err := json.Marshal(map[string]string{"run": fmt.Sprintf("node '%s' wails://wails/ %s", server, daemon.URL)})
	require.NoError(t, err)
	folder := filepath.Join(agent.Checkouts[0].Path, ".spinney")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "project.json"), project, 0o600))

	w.Eval(fmt.Sprintf(`(addEventListener("message", ({data}) => window.told = data), location.hash = "#/agents/%s")`, agent.ID), nil)
	w.Click(window.Role("tab", "Preview"))
	w.Click(window.Role("button", "Approve and run"))
	w.WaitUntil("window.told?.tried")
	var told struct {
		Tried   int
		Reached []string
		Works   map[string]bool
	}
	w.Eval("told", &told)
	assert.Equal(t, 19, told.Tried)
	assert.Empty(t, told.Reached)
	assert.Equal(t, map[string]bool{"cookie": true, "storage": true, "fetch": true, "srcdoc": true}, told.Works)
	w.Screenshot(filepath.Join(t.ArtifactDir(), "preview.png"))

	expectUIUnframed := func(after string) {
		// A refusal has no event. These requests come later, and take the road that the navigation would have.
		for range 3 {
			w.Eval(`fetch("/").then(() => go.main.Shell.InitialAgent())`, nil)
		}
		var count int
		w.Eval(ourFrames, &count)
		assert.Zero(t, count, after)
	}
	expectUIUnframed("frames inside the page")
	for _, path := range []string{"/to-ui", "/to-daemon", "/to-daemon-by-name"} {
		w.Eval("told = null", nil)
		w.Fill(window.Role("textbox", "Path"), path)
		w.Press("Return")
		w.WaitUntil("told?.left")
		expectUIUnframed(path)
	}

	// Frames may go to localhost, which the window itself still may not.
	scripts, err := c.Scripts(t.Context(), agent.ID)
	require.NoError(t, err)
	page := scripts.Scripts[0].Run.URL
	w.Eval(fmt.Sprintf("location.href = %q", page), nil)
	for range 3 {
		w.Eval(fmt.Sprintf(`fetch("http://127.0.0.1:%d/blank", {mode: "no-cors"}).catch(String)`, scripts.Scripts[0].Run.Port), nil)
	}
	w.WaitUntil("told.left && location.protocol === 'wails:'")

	w.Click(window.Role("button", "Open in browser"))
	w.Eval(`go.main.Shell.OpenLink("https://example.invalid/last")`, nil)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		opened, _ := os.ReadFile(opener + ".log")
		assert.ElementsMatch(t, []string{page + "to-daemon-by-name", "https://example.invalid/last"}, strings.Fields(string(opened)))
	}, 30*time.Second, 20*time.Millisecond, "only the UI opened links")
}
