package real

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/bus"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

const (
	fileMenu = iota
	editMenu
	viewMenu
)

// withAgents opens the window on the first of some scripted agents, each of which has finished a turn in its own worktree.
func (u *user) withAgents(titles ...string) (*window.Window, api.Agent) {
	t := u.t
	settings, err := json.Marshal(map[string]any{"defaultHarness": "scripted",
		"harnesses": map[string]any{"scripted": map[string]any{"command": scriptedagent.Command()}}})
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(u.home, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(u.home, "settings.json"), settings, 0o600))
	repo := gitrepo.New(t)
	repo.Write("windows.txt", "one\r\ntwo\r\n")
	repo.Commit("Add a file from Windows")

	w := u.open()
	w.WaitFor(welcome)
	c := u.daemon()
	workspace, err := c.AddWorkspace(t.Context(), api.AddWorkspace{Roots: []string{repo.Dir}, Trust: true})
	require.NoError(t, err)
	var state api.AgentState
	for _, title := range slices.Backward(titles) {
		state, err = c.StartAgent(t.Context(), api.StartAgent{Workspace: workspace.ID, Title: title, Prompt: "write notes.txt " + title})
		require.NoError(t, err)
		state, err = c.Wait(t.Context(), state, nil)
		require.NoError(t, err)
	}
	w.WaitFor(window.Text(fmt.Sprint("Ready for review · ", len(titles))))
	w.Click(window.Role("link", titles[0]))
	w.WaitFor(window.Role("textbox", "Follow-up"))
	return w, state.Agent
}

// focusedTerminalShows ignores where lines wrap, which depends on the prompt.
func focusedTerminalShows(word string) string {
	return fmt.Sprintf(`document.activeElement.closest("[data-terminal=attached]")?.innerText.replace(/\s/g, "").includes(%q)`, word)
}

func TestAShellAndTheTilesOutliveAKilledWindow(t *testing.T) {
	w, _ := newUser(t).withAgents("Rate limit checkout", "Cache product search")
	w.Press("ctrl+4")
	w.WaitUntil(`document.activeElement.closest("[data-terminal=attached]")`)
	w.Type("kept=$((6*7)); echo first-$kept; cat -v\n")
	w.WaitFor(window.Text("first-42"))
	// The menus show Ctrl+N and Ctrl+B as their keys, and GTK's own key for the bar is F10.
	w.Press("ctrl+n", "ctrl+b", "F10", "Return", "ctrl+d")
	w.WaitFor(window.Text("^N^B^[[21~"))
	w.Press("ctrl+f")
	w.WaitUntil(`document.activeElement.tagName === "INPUT"`)
	w.Type("first-42")
	w.WaitFor(window.Text("1 of 1"))
	w.Press("Escape", "ctrl+shift+c") // neither may reach the shell
	w.Type("echo pasted-")
	w.WaitUntil(focusedTerminalShows("pasted-"))
	w.Press("ctrl+shift+v")
	w.WaitUntil(focusedTerminalShows("pasted-first-42"))
	w.Press("Return")
	w.Screenshot(filepath.Join(t.ArtifactDir(), "terminal.png"))

	from := w.Centre(window.Role("link", "Cache product search"))
	w.Drag(from, image.Pt(1400, 450))
	second := window.Role("group", "Tile: Cache product search")
	w.WaitFor(second)
	splitter := window.Role("separator", "Width of column 1")
	before := w.Centre(splitter)
	w.Drag(before, before.Add(image.Pt(150, 0)))
	moved := w.Centre(splitter)
	assert.InDelta(t, before.X+150, moved.X, 10)
	w.Screenshot(filepath.Join(t.ArtifactDir(), "tiles.png"))
	assert.Empty(t, w.ConsoleErrors())

	// WebKit writes its storage a moment after each change, and at a clean exit.
	w.Close()
	w = w.Reopen()
	w.WaitFor(second)
	w.Kill()
	w = w.Reopen()
	w.WaitFor(second)
	assert.InDelta(t, moved.X, w.Centre(splitter).X, 2)
	w.Click(window.Role("heading", "Rate limit checkout"))
	w.Press("ctrl+4")
	w.WaitUntil(focusedTerminalShows("first-42"))
	w.Type("echo second-$kept\n")
	w.WaitFor(window.Text("second-42"))
	w.Resize(1024, 700)
	w.Screenshot(filepath.Join(t.ArtifactDir(), "tiles-small.png"))
}

func TestADropIsAttachedAndANotificationReopensTheWindow(t *testing.T) {
	u := newUser(t)
	notifications := bus.ServeNotifications(t, u.desktop.Bus, "actions", "body-markup")
	w, agent := u.withAgents("Rate limit checkout")
	w.Eval("window.original = true", nil)

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	path := filepath.Join(t.TempDir(), "screen 画.png")
	require.NoError(t, os.WriteFile(path, picture.Bytes(), 0o600))
	composer := window.Role("textbox", "Follow-up")
	w.DropFrom([]string{(&url.URL{Scheme: "file", Path: path}).String()}, w.Centre(composer))
	w.WaitFor(window.Role("img", "screen 画.png"))
	var again []any
	w.Eval("go.main.Shell.TakeDrop()", &again)
	assert.Empty(t, again)
	w.DropFrom([]string{"http://localhost:1/"}, w.Centre(composer))
	w.WaitFor(window.Text("Only files can be dropped"))
	w.WaitUntil("window.original")
	assert.Empty(t, w.ConsoleErrors())

	// The window dies while it shows the agent, which must not keep the notification back.
	w.Kill()
	sent, err := u.daemon().Send(t.Context(), agent.ID, api.SendMessage{Text: "say Use <b> & go"})
	require.NoError(t, err)
	note := notifications.Next()
	for !strings.Contains(note.Body, "Use") { // the first turn may have raised one too
		note = notifications.Next()
	}
	assert.Equal(t, agent.Title, note.Summary)
	assert.Equal(t, "Finished, with 1 file changed\nUse &lt;b&gt; &amp; go", note.Body)
	notifications.Click(note.ID)
	// The daemon starts this window, so it has no inspector. It reads the agent by showing it.
	u.desktop.Focus(title)
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	for event, err := range u.daemon().Events(ctx, client.EventQuery{After: sent.Cursor, Agent: agent.ID, Follow: true}) {
		require.NoError(t, err)
		if event.Agent != nil && event.Agent.Status == api.StatusDone && !event.Agent.Unread {
			break
		}
	}
	u.desktop.ScreenshotAll(filepath.Join(t.ArtifactDir(), "opened.png"))
	u.desktop.Press("alt+F4")
}

func TestMenusChangeTheThemeSaveAFileAndEditText(t *testing.T) {
	w, agent := newUser(t).withAgents("Rate limit checkout")
	for _, theme := range []struct {
		name string
		keys []string
	}{{"dark", []string{"Up", "Return"}}, {"light", []string{"Up", "Up", "Return"}}} {
		w.OpenMenu(viewMenu)
		w.Press(theme.keys...)
		w.WaitUntil(`document.documentElement.dataset.theme === "` + theme.name + `"`)
		w.OpenMenu(viewMenu)
		w.ScreenshotAll(filepath.Join(t.ArtifactDir(), "menu-"+theme.name+".png"))
		w.Press("Escape")
	}

	w.Press("ctrl+p")
	w.WaitUntil(`document.activeElement.role === "combobox"`)
	w.Type("windows.txt:1")
	w.Press("Return")
	w.WaitUntil(`document.activeElement.ariaLabel === "Text of windows.txt"`)
	w.Type("zero")
	w.Press("Return")
	w.WaitFor(window.Role("button", "Ln 2"))
	w.OpenMenu(fileMenu)
	w.Press("Down", "Down", "Down", "Down", "Return") // Save the file
	w.WaitForNo(window.Role("button", "(unsaved)"))
	saved, err := os.ReadFile(filepath.Join(agent.Checkouts[0].Path, "windows.txt"))
	require.NoError(t, err)
	assert.Equal(t, "zero\r\none\r\ntwo\r\n", string(saved))

	w.Fill(window.Role("textbox", "Follow-up"), "select me")
	w.OpenMenu(editMenu)
	w.Press("Up", "Up", "Up", "Up", "Return") // Select all
	w.WaitUntil("document.activeElement.selectionStart === 0")
	assert.Empty(t, w.ConsoleErrors())
}
