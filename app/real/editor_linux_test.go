package real

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestTextTypedInTheEditorOutlastsTheWindowAndIsSaved(t *testing.T) {
	u := newUser(t)
	w := u.openDemo()
	var id string
	w.Eval(`location.hash.split("/")[2]`, &id)
	state, err := u.daemon().Agent(t.Context(), id)
	require.NoError(t, err)
	path := filepath.Join(state.Agent.Checkouts[0].Path, "api", "routes.go")
	before, err := os.ReadFile(path)
	require.NoError(t, err)

	w.Press("ctrl+p")
	w.WaitUntil(`document.activeElement.role === "combobox"`)
	w.Type("routes.go:1")
	w.Press("Return")
	w.WaitUntil(`document.activeElement.ariaLabel === "Text of api/routes.go"`)
	w.Type("// Typed by hand")
	w.Press("Return")
	w.WaitFor(window.Role("button", "Ln 2"))
	w.Screenshot(filepath.Join(t.ArtifactDir(), "editor.png"))
	assert.Empty(t, w.ConsoleErrors())

	w.Close()
	w = u.open(id)
	w.Click(window.Text("// Typed by hand"))
	w.WaitFor(window.Role("button", "(unsaved)"))
	w.Press("ctrl+s")
	w.WaitForNo(window.Role("button", "(unsaved)"))
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(slices.Concat([]byte("// Typed by hand\n"), before)), string(after))
}
