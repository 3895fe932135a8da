package real

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

// The browser tests run in Chromium. This one shows that the page's policy, requests, fonts and highlighter suit WebKit too.
func TestDemoCanBeReviewedAndApplied(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	w.Reload()
	w.Screenshot(filepath.Join(t.ArtifactDir(), "welcome.png"))

	w.Click(window.Role("button", "Try the demo"))
	waitForDemo(w)
	w.Click(window.Text("Remove the export script"))
	w.Click(window.Role("button", "Allow once"))
	w.WaitFor(window.Text("The script is gone"))
	w.WaitFor(window.Text("Ready for review · 5"))

	w.Click(window.Text("Rate limit checkout"))
	w.WaitFor(window.Text("merges this change around it"))
	w.WaitFor(window.Text("perAccount := limit.New"))
	// WebKit lays out a hunk's bar differently from the browser in the other tests, and its buttons must stay in sight.
	w.WaitUntil(`document.querySelector('[aria-label^="Hunk 1 of"]')?.getBoundingClientRect().right <= innerWidth`)
	w.Screenshot(filepath.Join(t.ArtifactDir(), "review.png"))
	w.Click(window.Role("button", "Apply"))
	w.WaitFor(window.Text("Applied 3 files"))

	list, err := u.daemon().Workspaces(t.Context())
	require.NoError(t, err)
	routes, err := os.ReadFile(filepath.Join(list.Workspaces[0].Roots[0], "api", "routes.go"))
	require.NoError(t, err)
	assert.Contains(t, string(routes), "perAccount.Wrap", "the agent's change")
	assert.Contains(t, string(routes), "your session has ended", "the user's edit")

	w.Fill(window.Role("textbox", ""), "Say <b>hello</b>")
	w.Press("Return")
	w.WaitFor(window.Text("I cannot act on that"))

	var fonts []string
	w.Eval(`[...document.fonts].filter((font) => font.status === "loaded").map((font) => font.family.replaceAll('"', ""))`, &fonts)
	assert.Subset(t, fonts, []string{"Inter Variable", "JetBrains Mono Variable"})
	assert.Empty(t, w.ConsoleErrors())
}
