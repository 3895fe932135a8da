package real

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestTheParallelDemoIsPlannedPickedAndLanded(t *testing.T) {
	w := newUser(t).open()
	picture := func(name string) { w.Screenshot(filepath.Join(t.ArtifactDir(), name+".png")) }
	w.Click(window.Role("button", "Try the demo"))
	waitForDemo(w)
	w.Click(window.Role("button", "Show parallel work"))
	w.WaitFor(window.Text("Waits for your approval"))
	w.WaitFor(window.Role("link", "Its step is held"))
	picture("plan")
	w.Click(window.Role("button", "Approve and merge"))
	w.WaitFor(window.Text("Ready for review · 8")) // so that no row moves under the pointer

	w.Click(window.Role("link", "Make search faster"))
	w.WaitFor(window.Text("Fail, exit 1"))
	picture("best-of")
	w.Click(window.Role("button", "Pick: Scripted demo frugal"))
	w.WaitFor(window.Role("button", "Undo the pick"))

	w.Click(window.Role("link", "Round VAT down"))
	w.Click(window.Role("button", "Show conflicts"))
	w.WaitFor(window.Text("changed the same lines"))
	picture("forecast")
	w.Click(window.Role("button", "Done"))
	w.WaitForNo(window.Text("changed the same lines"))
	w.Click(window.Role("tab", "Checks"))
	w.WaitFor(window.Text("VAT is now rounded down."))
	w.WaitFor(window.Text("All pass"))
	picture("checks")

	w.Click(window.Role("tab", "Changes"))
	w.Click(window.Role("button", "Land…"))
	w.WaitFor(window.Role("radio", "Squash"))
	picture("land")
	w.Click(window.Role("button", "Land"))
	w.WaitFor(window.Text("Landed on main"))
	assert.Empty(t, w.ConsoleErrors())
}
