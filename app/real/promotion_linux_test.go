package real

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestDemoCanBePromotedAndItsConflictSettled(t *testing.T) {
	u := newUser(t)
	w := u.openDemo()

	list, err := u.daemon().Workspaces(t.Context())
	require.NoError(t, err)
	path := filepath.Join(list.Workspaces[0].Roots[0], "api", "routes.go")
	routes := func() string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	mine := strings.Replace(routes(), `"POST /api/checkout"`, `"POST /api/orders"`, 1)
	require.NoError(t, os.WriteFile(path, []byte(mine), 0o600))

	w.Click(window.Role("button", "Promote"))
	w.WaitFor(window.Text("will be parked"))
	w.Screenshot(filepath.Join(t.ArtifactDir(), "promote.png"))
	w.Click(window.Role("button", "Park my work and promote"))
	w.WaitFor(window.Role("region", "Promoted: Rate limit checkout"))
	assert.Contains(t, routes(), "perAccount.Wrap")
	assert.NotContains(t, routes(), "/api/orders")
	w.Screenshot(filepath.Join(t.ArtifactDir(), "promoted.png"))
	w.Click(window.Role("button", "Restore my work"))
	w.WaitForNo(window.Role("region", "Promoted:"))
	assert.Equal(t, mine, routes())

	w.Click(window.Role("button", "Apply"))
	assert.Contains(t, w.WaitFor(window.Role("group", "Yours, line")), "/api/orders")
	w.Click(window.Role("radio", "Agent’s"))
	w.Screenshot(filepath.Join(t.ArtifactDir(), "conflicts.png"))
	w.Click(window.Role("button", "Apply these sides"))
	w.WaitFor(window.Text("Applied 3 files"))
	assert.Contains(t, routes(), "perAccount.Wrap", "the side that was picked")
	assert.Contains(t, routes(), "your session has ended", "the user's edit that did not clash")
	logged := w.ConsoleErrors()
	require.Len(t, logged, 1, "only the apply that met the conflict")
	assert.Regexp(t, `409 .*/apply`, logged[0])
}
