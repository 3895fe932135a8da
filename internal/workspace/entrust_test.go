package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/workspace"
)

func TestAHostFollowsTheTrustAndChecksOfAWorkspace(t *testing.T) {
	home, site, ctx := newProject(t), newProject(t), t.Context()
	home.Write("api/"+projectFile, `{"checks": {"test": "first"}}`)
	w := home.add(false, "api/docs", "notes")
	_, err := workspace.Export(ctx, home.st, w.ID)
	assert.True(t, api.HasCode(err, api.CodeUntrusted))

	entrust := func(id string, roots ...string) api.Workspace {
		_, err := workspace.Trust(ctx, home.st, id)
		require.NoError(t, err)
		given, err := workspace.Export(ctx, home.st, id)
		require.NoError(t, err)
		_, err = workspace.Accept(ctx, site.st, given, roots)
		require.NoError(t, err)
		accepted, err := workspace.Trusted(ctx, site.st, id)
		require.NoError(t, err)
		return accepted
	}
	there := entrust(w.ID, site.Path("api/docs"), "")
	assert.Equal(t, site.paths("api/docs"), there.Roots)
	checks := site.checks(there)
	assert.Equal(t, []api.CheckCommand{{Name: "test", Command: "first"}}, checks.Approved)
	assert.Equal(t, site.Path("api"), checks.Dir, "they run at the top of the repository there too")
	assert.Nil(t, checks.Proposed, "though the host's own checkout has no such file")

	same := entrust(home.add(false, "api/docs").ID, site.Path("api/docs"))
	assert.NotEqual(t, there.ID, same.ID, "two workspaces may come to the same folders")
	home.Remove("api/" + projectFile)
	assert.Empty(t, site.checks(entrust(w.ID, site.Path("api/docs"), "")).Approved)
}
